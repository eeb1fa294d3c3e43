//! Turns bytes into text and trees, within the limits that hold for every type.

mod json;
mod locate;
mod yaml;
mod yaml_scalar;
mod yaml_tokens;

use std::borrow::Cow;

use serde_json::Value;

pub(crate) use self::json::repeats_a_name;
pub use self::json::{indented, json, json_too_deep};
pub use self::locate::locate;
pub use self::yaml::yaml;
use crate::Unreadable;

/// The deepest nesting that any document may have.
pub const MAX_DEPTH: usize = 128;

/// Decodes UTF-8, or whatever a byte-order mark announces.
pub fn text(bytes: &[u8]) -> Result<Cow<'_, str>, Unreadable> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text),
        (_, encoding, true) => {
            Err(Unreadable::syntax(format!("the content is not valid {} text; save it as UTF-8", encoding.name())))
        }
    }
}

/// Reads JSON or YAML, whichever the text is.
///
/// Text that opens as JSON does, with `{"`, has to be JSON: YAML would forgive slips that its readers will not.
pub fn json_or_yaml(text: &str) -> Result<Value, Unreadable> {
    if !opens_with_bracket(text) {
        return yaml(text);
    }
    json(text).or_else(|error| {
        let first_token = text.trim_start_matches(|letter: char| letter.is_whitespace() || "{[".contains(letter));
        if first_token.starts_with('"') || matches!(error, Unreadable::Limit(_)) { Err(error) } else { yaml(text) }
    })
}

/// Compact JSON with sorted keys.
pub fn canonical_json(mut value: Value) -> Vec<u8> {
    value.sort_all_objects();
    let mut bytes = Vec::with_capacity(2048);
    serde_json::to_writer(&mut bytes, &value).expect("a value can be written to memory");
    bytes
}

/// A key as a segment of a JSON pointer.
pub(crate) fn escape(key: &str) -> Cow<'_, str> {
    if key.contains(['~', '/']) { key.replace('~', "~0").replace('/', "~1").into() } else { key.into() }
}

fn opens_with_bracket(text: &str) -> bool {
    text.trim_start().starts_with(['{', '['])
}

pub(crate) fn too_deep() -> Unreadable {
    Unreadable::Limit(format!("the content is nested deeper than the limit of {MAX_DEPTH} levels"))
}
