//! The FULL level for a prompt template.

use std::collections::HashSet;

use serde_json::Value;

use super::template::{Action, parse};
use super::variable::TYPES;
use crate::manifest::shape::Shape::{Any, Custom, Filled, List, MapOf, Number, Object};
use crate::manifest::shape::{ANY_OBJECT, Member, Path, Report, optional, required};
use crate::{Problem, Unreadable};

const PROMPT: &[Member] = &[
    required("templateId", Filled),
    required("template", Filled),
    optional("variables", MapOf(&Object(VARIABLE))),
    optional("outputSchema", ANY_OBJECT),
    optional("metadata", ANY_OBJECT),
];

const VARIABLE: &[Member] = &[
    optional("type", Custom("the name of a type", |name, path, report| report.one_of(name, &TYPES, path))),
    optional("minimum", Number),
    optional("maximum", Number),
    optional("enum", List(&Any)),
];

pub(super) fn problems(root: &Value) -> Result<Vec<Problem>, Unreadable> {
    let mut report = Report::default();
    report.check_members(root, PROMPT, &Path::Root);
    let mut seen = HashSet::new();
    for piece in parse(root["template"].as_str().unwrap_or_default())? {
        if let Action::Insert(name) = piece.action
            && root["variables"].get(name).is_none()
            && seen.insert(name)
        {
            let template = Path::Member(&Path::Root, "template");
            report.fault(&template, format_args!("uses '{name:.100}', which is not declared: add it to 'variables'"));
        }
    }
    Ok(report.finish())
}
