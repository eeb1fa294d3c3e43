//! What a model takes and returns, in JSON or YAML.

use serde_json::Value;

use crate::format::Format;
use crate::manifest::index::{Keys, links};
use crate::manifest::lenient::Lenient;
use crate::manifest::references::{self, Linked};
use crate::manifest::schemas::Slot;
use crate::manifest::shape::{ANY_OBJECT, Member, Path, Report, Shape, optional, required};
use crate::manifest::{self, edits};
use crate::{Analysis, Comparison, Description, Document, KeyKind, Problem, Unreadable, syntax};

const INPUT: Slot = Slot { member: "input", is_input: true, pins_property_types: true, pins_required: false };
const OUTPUT: Slot = Slot { member: "output", is_input: false, pins_property_types: true, pins_required: false };

const MODEL: &[Member] = &[
    required("modelId", Shape::Filled),
    optional("input", ANY_OBJECT),
    optional("output", ANY_OBJECT),
    optional("metadata", ANY_OBJECT),
];

pub(crate) struct ModelSchema;

impl Format for ModelSchema {
    fn detects(&self, document: &Document) -> bool {
        manifest::detects(document, &["modelId", "model-schema"], manifest::json_or_yaml(document), |root| {
            let has = |name| root.get(name).is_some();
            root["$schema"].as_str().is_some_and(|uri| uri.contains("model-schema"))
                || (has("modelId") && (has("input") || has("output")))
        })
    }

    fn analyze(&self, document: &Document) -> Result<Analysis, Unreadable> {
        let model = link(document)?;
        let links = model.links();
        links.check_chains()?;
        let (description, problems, reference_names) =
            (describe(&model), problems(&model.root), links.external_names());
        Ok(Analysis { description, problems, reference_names, canonical: Some(syntax::canonical_json(model.root)) })
    }

    fn compare(&self, older: &Document, newer: &Document) -> Option<Result<Comparison, Unreadable>> {
        Some(manifest::compare(link(older), link(newer), |older, newer, into| {
            INPUT.compare(older, newer, into);
            OUTPUT.compare(older, newer, into);
            edits::list_unreported(&older.root, &newer.root, into);
        }))
    }

    fn dereference(&self, document: &Document) -> Option<Result<Vec<u8>, Unreadable>> {
        Some(read(document).and_then(|root| references::dereference(&root, document)))
    }

    fn rewrite(&self, document: &Document, addresses: &[(&str, &str)]) -> Option<Result<Vec<u8>, Unreadable>> {
        Some(read(document).map(|root| references::rewrite(&root, document, addresses)))
    }
}

fn read(document: &Document) -> Result<Value, Unreadable> {
    manifest::read(document, manifest::json_or_yaml(document), "a model schema")
}

fn link<'a>(document: &Document<'a>) -> Result<Linked<'a>, Unreadable> {
    Ok(Linked::new(read(document)?, document))
}

fn describe(model: &Linked) -> Description {
    let root = &model.root;
    let keys = Keys::new()
        .with(KeyKind::ModelId, root["modelId"].filled())
        .with(KeyKind::Provider, root["provider"].filled())
        .with(KeyKind::InputProperty, model.property_names(INPUT.member))
        .with(KeyKind::OutputProperty, model.property_names(OUTPUT.member));
    Description {
        name: root["modelId"].label(),
        title: root["name"].label(),
        text: root["description"].filled().map(Into::into),
        version: root["version"].label(),
        keys: keys.finish(),
        links: links(root),
        ..Description::default()
    }
}

fn problems(root: &Value) -> Vec<Problem> {
    let mut report = Report::default();
    report.check_members(root, MODEL, &Path::Root);
    if root[INPUT.member].is_null() && root[OUTPUT.member].is_null() {
        report.fault(&Path::Root, "needs an 'input' schema, an 'output' schema, or both");
    }
    report.finish()
}
