//! Sets of JSON types.

use std::fmt;
use std::ops::{BitAnd, BitOr, Not};

use serde_json::Value;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Kinds(u8);

impl Kinds {
    pub const NONE: Self = Self(0);
    pub const NULL: Self = Self(1);
    pub const BOOLEAN: Self = Self(2);
    pub const INTEGER: Self = Self(4);
    /// Includes the integers.
    pub const NUMBER: Self = Self(4 | 8);
    pub const STRING: Self = Self(16);
    pub const ARRAY: Self = Self(32);
    pub const OBJECT: Self = Self(64);
    pub const ALL: Self = Self(127);

    const NAMED: [(&str, Self); 7] = [
        ("string", Self::STRING),
        ("number", Self::NUMBER),
        ("integer", Self::INTEGER),
        ("boolean", Self::BOOLEAN),
        ("array", Self::ARRAY),
        ("object", Self::OBJECT),
        ("null", Self::NULL),
    ];

    /// What a `type` keyword allows. A name that is not JSON Schema's rules nothing out.
    pub(super) fn allowed_by(keyword: &Value) -> Self {
        let named = |name: &Value| Self::NAMED.iter().find(|known| name == known.0).map_or(Self::ALL, |known| known.1);
        match keyword {
            Value::Array(names) => names.iter().map(named).fold(Self::NONE, Self::bitor),
            name => named(name),
        }
    }

    pub(super) fn of(value: &Value) -> Self {
        match value {
            Value::Null => Self::NULL,
            Value::Bool(_) => Self::BOOLEAN,
            Value::Number(number) if number.as_f64().is_some_and(|number| number.fract() == 0.0) => Self::INTEGER,
            Value::Number(_) => Self::NUMBER,
            Value::String(_) => Self::STRING,
            Value::Array(_) => Self::ARRAY,
            Value::Object(_) => Self::OBJECT,
        }
    }

    pub(super) fn overlaps(self, other: Self) -> bool {
        self & other != Self::NONE
    }

    pub(super) fn is_within(self, other: Self) -> bool {
        self & other == self
    }

    /// The types in the set, by name; `integer` is left out beside `number`.
    pub(super) fn each(self) -> impl Iterator<Item = (&'static str, Self)> {
        let is_implied = move |kind| kind == Self::INTEGER && Self::NUMBER.is_within(self);
        Self::NAMED.into_iter().filter(move |&(_, kind)| kind.is_within(self) && !is_implied(kind))
    }
}

impl BitAnd for Kinds {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Kinds {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Not for Kinds {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0) & Self::ALL
    }
}

impl fmt::Display for Kinds {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::NONE => formatter.write_str("nothing"),
            Self::ALL => formatter.write_str("any"),
            _ => formatter.write_str(&self.each().map(|(name, _)| name).collect::<Vec<_>>().join(" or ")),
        }
    }
}
