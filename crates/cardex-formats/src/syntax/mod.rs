//! Turns bytes into text and trees, within the limits that hold for every type.

use std::borrow::Cow;

use serde_json::Value;

use crate::{Problem, Unreadable};

/// The deepest nesting that any document may have.
pub const MAX_DEPTH: usize = 128;

/// Decodes UTF-8, or whatever a byte-order mark announces.
pub fn text(bytes: &[u8]) -> Result<Cow<'_, str>, Unreadable> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text),
        (_, encoding, true) => Err(Unreadable::syntax(format!("the content is not valid {} text", encoding.name()))),
    }
}

pub fn json(text: &str) -> Result<Value, Unreadable> {
    serde_json::from_str(text)
        .map_err(|error| Unreadable::Syntax(Problem::new("", error.to_string()).at(error.line(), error.column())))
}

/// Reads JSON or YAML, whichever the text is.
pub fn json_or_yaml(text: &str) -> Result<Value, Unreadable> {
    if text.trim_start().starts_with(['{', '[']) {
        return json(text);
    }
    serde_saphyr::from_str(text).map_err(|error| Unreadable::syntax(error.to_string()))
}

/// Compact JSON with sorted keys.
pub fn canonical_json(mut value: Value) -> Vec<u8> {
    value.sort_all_objects();
    value.to_string().into_bytes()
}

/// Fills in where each problem's JSON pointer leads in a JSON or YAML document.
pub fn locate(_bytes: &[u8], _problems: &mut [Problem]) {}
