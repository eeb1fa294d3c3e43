//! The FULL level for a tool.

use serde_json::Value;

use crate::Problem;
use crate::manifest::lenient::Lenient;
use crate::manifest::shape::Shape::{Custom, Filled, Flag, Object, Text};
use crate::manifest::shape::{ANY_OBJECT, Member, Path, Report, STRINGS, optional, required};

const HINTS: [&str; 4] = ["readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"];

pub(crate) const TOOL: &[Member] = &[
    required("name", Filled),
    optional("title", Text),
    optional("description", Text),
    required("inputSchema", Object(INPUT_SCHEMA)),
    optional("outputSchema", ANY_OBJECT),
    optional("annotations", Custom("an object", annotations)),
];

const INPUT_SCHEMA: &[Member] = &[
    required("type", Custom("the string 'object'", object_type)),
    optional("properties", ANY_OBJECT),
    optional("required", STRINGS),
];

pub(super) fn problems(root: &Value) -> Vec<Problem> {
    let mut report = Report::default();
    report.check_members(root, TOOL, &Path::Root);
    report.finish()
}

fn object_type(value: &Value, path: &Path, report: &mut Report) {
    if value != "object" {
        report.fault(path, "must be 'object', since a tool takes named arguments");
    }
}

fn annotations(annotations: &Value, path: &Path, report: &mut Report) {
    report.check(annotations, &ANY_OBJECT, path);
    for (name, value) in annotations.members().filter(|(_, value)| !value.is_null()) {
        let path = Path::Member(path, name);
        match name {
            "title" => report.check(value, &Text, &path),
            _ if HINTS.contains(&name) => report.check(value, &Flag, &path),
            _ => report.fault(&path, format_args!("is not a tool annotation; those are title, {}", HINTS.join(", "))),
        }
    }
}
