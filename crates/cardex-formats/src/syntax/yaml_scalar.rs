//! Gives an unquoted YAML scalar its type, by YAML 1.2, in which `no`, `on` and `off` are strings.

use serde_json::{Number, Value};

/// Keys whose value names a version, so that `1.10` is not the number 1.1.
const VERSION_KEYS: [&str; 8] =
    ["version", "protocolVersion", "apiVersion", "bindingVersion", "openapi", "swagger", "asyncapi", "openrpc"];

/// What a value's place says about its type.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    /// The document itself, or a block in which it describes itself.
    Header,
    /// A version in a header: any number is text.
    OwnVersion,
    /// A version elsewhere, as in an example: a whole number may well be a counter.
    OtherVersion,
    Body,
}

impl Place {
    pub(super) fn member(self, key: &str) -> Self {
        match (self == Self::Header, VERSION_KEYS.contains(&key)) {
            (true, true) => Self::OwnVersion,
            (false, true) => Self::OtherVersion,
            (true, false) if matches!(key, "info" | "x-agent-card") => Self::Header,
            _ => Self::Body,
        }
    }
}

pub(super) fn typed(text: &str, place: Place) -> Value {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => Value::Bool(true),
        "false" | "False" | "FALSE" => Value::Bool(false),
        _ if place == Place::OwnVersion || (place == Place::OtherVersion && text.contains('.')) => text.into(),
        _ => number(text).map_or_else(|| text.into(), Value::Number),
    }
}

/// `None` also for what JSON cannot hold (`.inf`) and for leading zeros (`007`), which a number would lose.
fn number(text: &str) -> Option<Number> {
    for (prefix, radix) in [("0x", 16), ("0o", 8)] {
        if let Some(digits) = text.strip_prefix(prefix).filter(|digits| !digits.starts_with('+')) {
            return u64::from_str_radix(digits, radix).ok().map(Number::from);
        }
    }
    match text.strip_prefix(['-', '+']).unwrap_or(text).as_bytes() {
        [b'0', b'0'..=b'9', ..] => None,
        [b'0'..=b'9' | b'.', ..] => (text.parse::<u64>().ok().map(Number::from))
            .or_else(|| text.parse::<i64>().ok().map(Number::from))
            .or_else(|| text.parse().ok().and_then(Number::from_f64)),
        _ => None,
    }
}
