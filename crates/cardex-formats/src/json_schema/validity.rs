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
/// Meta-schemas allow these in two forms, and the error for each form holds a copy of all that lies below.
const OF_TWO_FORMS: [&str; 5] = ["items", "additionalItems", "additionalProperties", "dependencies", "type"];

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
        if error_bytes(root, 0, 0) <= MAX_ERROR_BYTES {
            meta_schema.iter_errors(root).for_each(|error| explain(&error, &mut problems));
        } else if !meta_schema.is_valid(&self.without_forgiven(root)) {
            problems.push(Problem::new("", "the schema is not valid, and is too large for its faults to be listed"));
        }
        problems
    }

    /// A copy without what [`explain`] forgives.
    fn without_forgiven(self, value: &Value) -> Value {
        let member = |(key, member): (&String, &Value)| {
            let plain = match (key.as_str(), member) {
                ("exclusiveMinimum" | "exclusiveMaximum", Value::Bool(_)) if self.name == "draft-04" => return None,
                ("enum", Value::Array(_)) => member.clone(),
                ("$schema", Value::String(_)) => "urn:a".into(),
                (_, Value::String(_)) if key.starts_with('$') || key == "id" => "a".into(),
                _ => self.without_forgiven(member),
            };
            Some((key.clone(), plain))
        };
        match value {
            Value::Array(items) => items.iter().map(|item| self.without_forgiven(item)).collect(),
            Value::Object(members) => Value::Object(members.iter().filter_map(member).collect()),
            scalar => scalar.clone(),
        }
    }
}

/// What the errors would take if every value had one.
fn error_bytes(value: &Value, path: usize, copies: usize) -> usize {
    let of_member = |(key, member): (&String, &Value)| {
        let more = if OF_TWO_FORMS.contains(&key.as_str()) { 2 } else { 0 };
        copies * key.len() + error_bytes(member, path + 1 + key.len(), copies + more)
    };
    let below = match value {
        Value::Array(items) => items.iter().map(|item| error_bytes(item, path + "/0".len(), copies)).sum(),
        Value::Object(members) => members.iter().map(of_member).sum(),
        Value::String(text) => copies * text.len(),
        _ => 0,
    };
    ERROR_BYTES + path + copies * size_of::<Value>() + below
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
