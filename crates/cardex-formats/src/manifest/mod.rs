//! What Agent Cards, tools, models and prompts share: each is one object, read leniently and judged apart.

pub(crate) mod edits;
pub(crate) mod index;
pub(crate) mod lenient;
pub(crate) mod references;
pub(crate) mod schemas;
pub(crate) mod shape;

use serde_json::Value;

use crate::{Comparison, Document, Problem, Unreadable, syntax};

pub(crate) type Parser = fn(&str) -> Result<Value, Unreadable>;

/// For the types that come in JSON and YAML. Only a YAML label lets text that opens as JSON does stray from it.
pub(crate) fn json_or_yaml(document: &Document) -> Parser {
    match document.media_type.contains("yaml") {
        true => |text| syntax::json(text).or_else(|_| syntax::yaml(text)),
        false => syntax::json_or_yaml,
    }
}

/// Reads a document that has to be an object. `noun` names it in the error.
pub(crate) fn read(document: &Document, parse: Parser, noun: &str) -> Result<Value, Unreadable> {
    match parse(&syntax::text(document.bytes)?)? {
        object @ Value::Object(_) => Ok(object),
        other => {
            let message = format!("{noun} must be an object, but the content is {}", shape::kind_of(&other));
            Err(Unreadable::Syntax(Problem::new("", message).at(1, 1)))
        }
    }
}

/// Applies `test` to a document, which is parsed only if it holds one of the `clues`.
pub(crate) fn detects(document: &Document, clues: &[&str], parse: Parser, test: fn(&Value) -> bool) -> bool {
    let Ok(text) = syntax::text(document.bytes) else { return false };
    if !clues.iter().any(|clue| memchr::memmem::find(text.as_bytes(), clue.as_bytes()).is_some()) {
        return false;
    }
    match parse(&text) {
        Ok(root) => test(&root),
        // Claiming it gets the publisher an error that names the limit, instead of "unknown type".
        Err(Unreadable::Limit(_)) => true,
        Err(Unreadable::Syntax(_)) => false,
    }
}

/// Compares two readings. A side that could not be read is itself a breaking difference.
pub(crate) fn compare<T>(
    older: Result<T, Unreadable>,
    newer: Result<T, Unreadable>,
    differences: impl FnOnce(&T, &T, &mut Comparison),
) -> Result<Comparison, Unreadable> {
    let mut comparison = Comparison::default();
    match (older, newer) {
        (Ok(older), Ok(newer)) => differences(&older, &newer, &mut comparison),
        (Err(limit @ Unreadable::Limit(_)), _) | (_, Err(limit @ Unreadable::Limit(_))) => return Err(limit),
        (Err(cause), _) | (_, Err(cause)) => {
            comparison.broke("/document", format!("the versions cannot be compared, as one is unreadable: {cause}"));
        }
    }
    Ok(comparison)
}
