//! The terms in which the objects of a language are described.

use serde_json::Value;

use super::{Edition, Walk};

#[derive(Clone, Copy)]
pub(crate) enum Shape {
    Any,
    Text,
    Flag,
    Number,
    /// A whole number that is not negative.
    Count,
    /// One of these strings.
    Word(&'static [&'static str]),
    List(&'static Shape),
    Map(&'static Shape),
    /// A map whose keys are limited to letters, digits, `.`, `-` and `_`.
    Named(&'static Shape),
    Object(&'static Kind),
    /// An object, or a `$ref` to one.
    Referable(&'static Kind),
    /// The first shape if the value has its JSON type, and else the second.
    Either(&'static Shape, &'static Shape),
    /// The first shape if the value has this member, and else the second.
    IfHas(&'static str, &'static Shape, &'static Shape),
    /// The first shape before this edition, and the second from it on.
    Changed(Edition, &'static Shape, &'static Shape),
}

/// One kind of object. Members that start with `x-` are allowed in all of them.
pub(crate) struct Kind {
    /// With its article, for messages.
    pub name: &'static str,
    pub fields: &'static [&'static [Field]],
    pub others: Others,
    /// What the fields alone cannot say.
    pub rule: Option<Rule>,
}

pub(crate) type Rule = for<'a> fn(&mut Walk<'a>, &'a Value);

/// What becomes of members that are not among the fields.
pub(crate) enum Others {
    Refused,
    Ignored,
    Keyed { accepts: fn(&str) -> bool, expected: &'static str, shape: Shape },
}

pub(crate) struct Field {
    pub name: &'static str,
    pub shape: Shape,
    pub required: bool,
    since: Edition,
    until: Edition,
}

pub(crate) const fn kind(name: &'static str, fields: &'static [&'static [Field]]) -> Kind {
    Kind { name, fields, others: Others::Refused, rule: None }
}

pub(crate) const fn may(name: &'static str, shape: Shape) -> Field {
    Field { name, shape, required: false, since: 0, until: Edition::MAX }
}

pub(crate) const fn must(name: &'static str, shape: Shape) -> Field {
    Field { required: true, ..may(name, shape) }
}

impl Kind {
    pub const fn with(self, rule: Rule) -> Self {
        Self { rule: Some(rule), ..self }
    }

    pub const fn open(self) -> Self {
        Self { others: Others::Ignored, ..self }
    }

    pub const fn keyed(self, accepts: fn(&str) -> bool, expected: &'static str, shape: Shape) -> Self {
        Self { others: Others::Keyed { accepts, expected, shape }, ..self }
    }

    pub fn fields_in(&self, edition: Edition) -> impl Iterator<Item = &'static Field> {
        self.fields.iter().copied().flatten().filter(move |field| field.since <= edition && edition <= field.until)
    }
}

impl Field {
    pub const fn since(self, since: Edition) -> Self {
        Self { since, ..self }
    }

    /// The last edition that has the field.
    pub const fn until(self, until: Edition) -> Self {
        Self { until, ..self }
    }
}

impl Shape {
    /// What the shape calls for, if the value is of another JSON type.
    pub fn misfit(self, value: &Value) -> Option<&'static str> {
        let (fits, expected) = match self {
            Self::Any | Self::Either(..) | Self::IfHas(..) | Self::Changed(..) => return None,
            Self::Text | Self::Word(_) => (value.is_string(), "a string"),
            Self::Flag => (value.is_boolean(), "true or false"),
            Self::Number => (value.is_number(), "a number"),
            Self::Count => (value.as_f64().is_some_and(|n| n >= 0.0 && n.fract() == 0.0), "a whole number from 0 up"),
            Self::List(_) => (value.is_array(), "a list"),
            Self::Map(_) | Self::Named(_) | Self::Object(_) | Self::Referable(_) => (value.is_object(), "an object"),
        };
        (!fits).then_some(expected)
    }
}
