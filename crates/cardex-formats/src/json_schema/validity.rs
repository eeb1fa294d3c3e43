//! Checks a schema against the meta-schema of its draft.

use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind;
use serde_json::Value;

use crate::Problem;
use crate::problem::MAX_PROBLEMS;

/// The library builds every error, each with its whole path, before it yields the first.
const MAX_ERROR_BYTES: usize = 64 << 20;
/// What an error is counted as, beside its path.
const ERROR_BYTES: usize = 256;

#[derive(Clone, Copy)]
pub(super) struct Draft {
    pub name: &'static str,
    pub is_declared: bool,
}

impl Draft {
    /// The draft that `$schema` names, however the address is spelled; else draft 7.
    pub(super) fn of(root: &Value) -> Self {
        let uri = root["$schema"].as_str().unwrap_or_default();
        let named =
            ["draft-04", "draft-06", "draft-07", "2019-09", "2020-12"].into_iter().find(|name| uri.contains(name));
        Self { name: named.unwrap_or("draft-07"), is_declared: named.is_some() }
    }

    pub(super) fn check(self, root: &Value) -> Vec<Problem> {
        let meta_schema = match self.name {
            "draft-04" => jsonschema::draft4::meta::validator(),
            "draft-06" => jsonschema::draft6::meta::validator(),
            "2019-09" => jsonschema::draft201909::meta::validator(),
            "2020-12" => jsonschema::draft202012::meta::validator(),
            _ => jsonschema::draft7::meta::validator(),
        };
        let mut problems = Vec::new();
        if meta_schema.is_valid(root) {
            return problems;
        }
        if error_bytes(root, 0) <= MAX_ERROR_BYTES {
            meta_schema.iter_errors(root).for_each(|error| explain(&error, &mut problems));
        } else if !meta_schema.is_valid(&with_plain_identifiers(root)) {
            problems.push(Problem::new("", "the schema is not valid, and is too large for its faults to be listed"));
        }
        problems
    }
}

/// What the errors would take if every value had one.
fn error_bytes(value: &Value, path: usize) -> usize {
    let below: usize = match value {
        Value::Array(items) => items.iter().map(|item| error_bytes(item, path + "/0".len())).sum(),
        Value::Object(members) => members.iter().map(|(key, member)| error_bytes(member, path + 1 + key.len())).sum(),
        _ => 0,
    };
    ERROR_BYTES + path + below
}

/// A copy without the spellings that [`explain`] forgives.
fn with_plain_identifiers(value: &Value) -> Value {
    let member = |(key, member): (&String, &Value)| match key.as_str() {
        "$schema" if member.is_string() => (key.clone(), Value::from("urn:a")),
        _ if member.is_string() && (key.starts_with('$') || key == "id") => (key.clone(), Value::from("a")),
        _ => (key.clone(), with_plain_identifiers(member)),
    };
    match value {
        Value::Array(items) => items.iter().map(with_plain_identifiers).collect(),
        Value::Object(members) => Value::Object(members.iter().map(member).collect()),
        scalar => scalar.clone(),
    }
}

fn explain(error: &ValidationError, problems: &mut Vec<Problem>) {
    let path = error.instance_path().as_str();
    match error.kind() {
        _ if problems.len() >= MAX_PROBLEMS => {}
        // These judge how identifiers are spelled. Generators write `Page<User>`; what counts is that it resolves.
        ValidationErrorKind::Pattern { .. } => {}
        ValidationErrorKind::Format { format } if format != "regex" => {}
        // All that a meta-schema requires is a bound beside draft 4's exclusive flag, which alone does nothing.
        ValidationErrorKind::Required { .. } => {}
        // "A schema or a list of them" fails as a whole; the cause is in the form that was meant.
        ValidationErrorKind::AnyOf { context }
            if let Some(meant) =
                context.iter().find(|errors| errors.iter().any(|inner| inner.instance_path().as_str() != path)) =>
        {
            meant.iter().for_each(|inner| explain(inner, problems));
        }
        kind => {
            let keyword = path.rsplit('/').next().filter(|last| !last.is_empty());
            let subject = keyword.map_or("the schema".into(), |keyword| format!("the value of '{keyword}'"));
            let message = match kind {
                ValidationErrorKind::AnyOf { .. } => format!("{subject} is not one that JSON Schema allows there"),
                _ => error.masked_with(subject).to_string(),
            };
            let problem = Problem::new(path, message);
            if !problems.contains(&problem) {
                problems.push(problem);
            }
        }
    }
}
