//! Reads JSON within the depth limit.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::{MAX_DEPTH, too_deep};
use crate::{Problem, Unreadable};

/// Reads JSON. Of two members with one name, the later counts.
pub fn json(text: &str) -> Result<Value, Unreadable> {
    let mut reader = serde_json::Deserializer::from_str(text);
    reader.disable_recursion_limit();
    let read = Tree { depth: 0 }.deserialize(&mut reader).and_then(|value| reader.end().map(|()| value));
    // `Tree` accepts all data, so depth is the only complaint that can come from it.
    read.map_err(|error| if error.is_data() { too_deep() } else { syntax_error(text, &error) })
}

/// Whether JSON nests deeper than [`MAX_DEPTH`]. It only counts brackets outside strings, and builds nothing.
pub fn json_too_deep(bytes: &[u8]) -> bool {
    let (mut depth, mut at) = (0_usize, 0);
    while let Some(byte) = bytes.get(at) {
        match byte {
            b'"' => at = closing_quote(bytes, at),
            b'{' | b'[' if depth == MAX_DEPTH => return true,
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        at += 1;
    }
    false
}

/// Whether an object in `text`, which was read as `value`, has two members of one name. Readers differ on which counts.
pub(crate) fn repeats_a_name(text: &str, value: &Value) -> bool {
    fn members(value: &Value) -> usize {
        match value {
            Value::Object(object) => object.len() + object.values().map(members).sum::<usize>(),
            Value::Array(items) => items.iter().map(members).sum(),
            _ => 0,
        }
    }
    let (bytes, mut colons, mut at) = (text.as_bytes(), 0, 0);
    while let Some(byte) = bytes.get(at) {
        colons += usize::from(*byte == b':');
        at = if *byte == b'"' { closing_quote(bytes, at) } else { at } + 1;
    }
    colons != members(value)
}

/// JSON for people to read. It stays on one line where deep nesting would make it many times as large.
pub fn indented(value: &Value) -> String {
    let compact = value.to_string();
    let mut room = std::io::Cursor::new(vec![0; 4 * compact.len() + 4096].into_boxed_slice());
    match serde_json::to_writer_pretty(&mut room, value) {
        Ok(()) => [&String::from_utf8_lossy(&room.get_ref()[..room.position() as usize]), "\n"].concat(),
        Err(_) => compact + "\n",
    }
}

/// Where the string that opens at `opening` closes, or the end of the bytes if it never does.
pub(super) fn closing_quote(bytes: &[u8], opening: usize) -> usize {
    let mut at = opening + 1;
    while let Some(distance) = bytes.get(at..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest)) {
        at += distance;
        if bytes[at] == b'"' {
            return at;
        }
        at += 2;
    }
    bytes.len()
}

fn syntax_error(text: &str, error: &serde_json::Error) -> Unreadable {
    // serde_json counts columns in bytes.
    let line = error.line().max(1);
    let row = text.split('\n').nth(line - 1).unwrap_or_default();
    let column = row.char_indices().take_while(|(at, _)| *at < error.column()).count().max(1);
    let report = error.to_string();
    let cause = report.rsplit_once(" at line ").map_or(report.as_str(), |(cause, _)| cause);
    let message = format!("the content is not valid JSON: {cause} at line {line}, column {column}");
    Unreadable::Syntax(Problem::new("", message).at(line, column))
}

/// Builds a value that lies inside `depth` others.
///
/// `Value`'s own reader will not do: it parses the text under a key that is private to serde_json as more JSON,
/// with a fresh depth count.
#[derive(Clone, Copy)]
struct Tree {
    depth: usize,
}

impl Tree {
    fn inner<E: Error>(self) -> Result<Self, E> {
        if self.depth == MAX_DEPTH { Err(E::custom("too deep")) } else { Ok(Self { depth: self.depth + 1 }) }
    }
}

impl<'de> DeserializeSeed<'de> for Tree {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Tree {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut source: A) -> Result<Value, A::Error> {
        let (inner, mut items) = (self.inner()?, Vec::new());
        while let Some(item) = source.next_element_seed(inner)? {
            items.push(item);
        }
        Ok(Value::Array(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut source: A) -> Result<Value, A::Error> {
        let (inner, mut members) = (self.inner()?, Map::new());
        while let Some(name) = source.next_key()? {
            members.insert(name, source.next_value_seed(inner)?);
        }
        Ok(Value::Object(members))
    }
}
