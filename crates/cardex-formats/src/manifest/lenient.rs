//! Takes from a tree what its author meant, whatever the spelling or shape. What is absent reads as null.

use compact_str::{CompactString, ToCompactString};
use serde_json::Value;

pub(crate) trait Lenient {
    /// The member with this camelCase name, or else with its snake_case spelling.
    fn field(&self, name: &str) -> &Value;

    /// A string that is not blank.
    fn filled(&self) -> Option<&str>;

    /// A string that is not blank, or a number as text.
    fn label(&self) -> Option<CompactString>;

    /// The items of a list. A lone value is a list of one.
    fn items(&self) -> &[Value];

    fn strings(&self) -> impl Iterator<Item = &str> {
        self.items().iter().filter_map(Value::filled)
    }

    /// The members of an object.
    fn members(&self) -> impl Iterator<Item = (&str, &Value)>;
}

impl Lenient for Value {
    fn field(&self, name: &str) -> &Value {
        // These objects are small, so a scan is quicker than hashing the name.
        let mut respelled = &Value::Null;
        for (key, value) in self.members() {
            if key == name && !value.is_null() {
                return value;
            }
            if is_snake_case_of(key, name) {
                respelled = value;
            }
        }
        respelled
    }

    fn filled(&self) -> Option<&str> {
        self.as_str().filter(|text| !text.trim_start().is_empty())
    }

    fn label(&self) -> Option<CompactString> {
        self.filled().map(CompactString::from).or_else(|| self.as_number().map(|number| number.to_compact_string()))
    }

    fn items(&self) -> &[Value] {
        match self {
            Value::Array(items) => items,
            Value::Null => &[],
            lone => std::slice::from_ref(lone),
        }
    }

    fn members(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.as_object().into_iter().flatten().map(|(name, value)| (name.as_str(), value))
    }
}

pub(crate) fn is_snake_case_of(key: &str, camel_case: &str) -> bool {
    let mut rest = key.bytes();
    key.len() > camel_case.len()
        && camel_case.bytes().all(|letter| {
            (!letter.is_ascii_uppercase() || rest.next() == Some(b'_'))
                && rest.next() == Some(letter.to_ascii_lowercase())
        })
        && rest.next().is_none()
}
