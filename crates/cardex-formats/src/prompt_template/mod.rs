//! Prompt templates, in JSON or YAML, and their rendering.

mod compare;
mod parameters;
mod render;
pub(crate) mod template;
mod validate;
mod variable;

use serde_json::{Value, json};

pub use self::parameters::{Parameter, parameters};
pub use self::render::{Rendered, VariableError, render};
pub(crate) use self::{render::fill, variable::as_text};
use crate::format::Format;
use crate::json_schema::references::external_names;
use crate::manifest::index::{Keys, links};
use crate::manifest::lenient::Lenient;
use crate::manifest::references::{self, Linked};
use crate::{Analysis, Comparison, Description, Document, KeyKind, Unreadable, manifest, syntax};

pub(crate) struct PromptTemplate;

impl Format for PromptTemplate {
    fn detects(&self, document: &Document) -> bool {
        document.media_type.starts_with("text/x-prompt-template")
            || manifest::detects(
                document,
                &["templateId", "prompt-template"],
                manifest::json_or_yaml(document),
                |root| {
                    root["$schema"].as_str().is_some_and(|uri| uri.contains("prompt-template"))
                        || (root.get("templateId").is_some() && root.get("template").is_some())
                },
            )
    }

    fn analyze(&self, document: &Document) -> Result<Analysis, Unreadable> {
        let prompt = link(document)?;
        prompt.links().check_chains()?;
        let (description, problems) = (describe(&prompt), validate::problems(&prompt.root)?);
        let schemas = json!({"variables": prompt.root["variables"], "outputSchema": prompt.root["outputSchema"]});
        let reference_names = external_names(&schemas);
        Ok(Analysis { description, problems, reference_names, canonical: Some(syntax::canonical_json(prompt.root)) })
    }

    fn compare(&self, older: &Document, newer: &Document) -> Option<Result<Comparison, Unreadable>> {
        Some(manifest::compare(link(older), link(newer), compare::prompts))
    }

    fn dereference(&self, document: &Document) -> Option<Result<Vec<u8>, Unreadable>> {
        Some(read(document).and_then(|root| references::dereference(&root, document)))
    }

    fn rewrite(&self, document: &Document, addresses: &[(&str, &str)]) -> Option<Result<Vec<u8>, Unreadable>> {
        Some(read(document).map(|root| references::rewrite(&root, document, addresses)))
    }
}

fn read(document: &Document) -> Result<Value, Unreadable> {
    manifest::read(document, manifest::json_or_yaml(document), "a prompt template")
}

fn link<'a>(document: &Document<'a>) -> Result<Linked<'a>, Unreadable> {
    Ok(Linked::new(read(document)?, document))
}

fn describe(prompt: &Linked) -> Description {
    let root = &prompt.root;
    let keys = Keys::new()
        .with(KeyKind::TemplateId, root["templateId"].filled())
        .with(KeyKind::Variable, root["variables"].members().map(|(name, _)| name))
        .with(KeyKind::OutputProperty, prompt.property_names("outputSchema"));
    Description {
        name: root["templateId"].label(),
        title: root["name"].label(),
        text: root["description"].filled().map(Into::into),
        version: root["version"].label(),
        keys: keys.finish(),
        links: links(root),
        ..Description::default()
    }
}
