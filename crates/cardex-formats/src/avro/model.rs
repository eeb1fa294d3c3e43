//! An Avro schema, borrowed from its JSON.

use std::collections::HashMap;
use std::fmt;

use serde_json::Value;

use crate::manifest::lenient::Lenient;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Name<'a> {
    pub namespace: &'a str,
    pub simple: &'a str,
}

impl<'a> Name<'a> {
    /// A name without dots is in the enclosing namespace.
    pub(super) fn new(written: &'a str, enclosing: &'a str) -> Self {
        let (namespace, simple) = written.rsplit_once('.').unwrap_or((enclosing, written));
        Self { namespace, simple }
    }

    /// The name that this object defines, if it is a record, an enum or a fixed.
    pub(super) fn defined_by(json: &'a Value, enclosing: &'a str) -> Option<Self> {
        matches!(json["type"].as_str()?, "record" | "error" | "enum" | "fixed").then_some(())?;
        Some(Self::new(json["name"].as_str()?, json["namespace"].as_str().unwrap_or(enclosing)))
    }
}

impl fmt::Display for Name<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}{}{}", self.namespace, if self.namespace.is_empty() { "" } else { "." }, self.simple)
    }
}

pub(super) struct Type<'a> {
    pub kind: Kind<'a>,
    pub json: &'a Value,
}

pub(super) enum Kind<'a> {
    Primitive(&'a str),
    Array(Box<Type<'a>>),
    Map(Box<Type<'a>>),
    Union(Vec<Type<'a>>),
    /// A named type, whether it is defined here or elsewhere.
    Named(Name<'a>),
}

impl<'a> Type<'a> {
    /// What tells this from the other branches of a union.
    pub(super) fn branch_name(&self) -> Name<'a> {
        let unnamed = |simple| Name { namespace: ".", simple };
        match self.kind {
            Kind::Primitive(name) => unnamed(name),
            Kind::Array(_) => unnamed("array"),
            Kind::Map(_) => unnamed("map"),
            Kind::Union(_) => unnamed("union"),
            Kind::Named(name) => name,
        }
    }

    /// The branches of a union, or else the type itself.
    pub(super) fn branches(&self) -> &[Self] {
        if let Kind::Union(branches) = &self.kind { branches } else { std::slice::from_ref(self) }
    }
}

impl fmt::Display for Type<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.kind {
            Kind::Named(name) => name.fmt(formatter),
            _ => formatter.write_str(self.branch_name().simple),
        }
    }
}

pub(super) struct Definition<'a> {
    pub name: Name<'a>,
    pub body: Body<'a>,
    pub json: &'a Value,
}

pub(super) enum Body<'a> {
    Record(Vec<Field<'a>>),
    Enum(Vec<&'a str>),
    Fixed(u64),
}

impl<'a> Definition<'a> {
    pub(super) fn fields(&self) -> &[Field<'a>] {
        if let Body::Record(fields) = &self.body { fields } else { &[] }
    }

    pub(super) fn aliases(&self) -> impl Iterator<Item = Name<'a>> {
        aliases(self.json).map(|alias| Name::new(alias, self.name.namespace))
    }
}

pub(super) struct Field<'a> {
    pub name: &'a str,
    pub value_type: Type<'a>,
    pub default: Option<&'a Value>,
    pub json: &'a Value,
}

pub(super) fn aliases(json: &Value) -> impl Iterator<Item = &str> {
    json["aliases"].items().iter().filter_map(Value::as_str)
}

/// The named types of a document and of those that it refers to.
#[derive(Default)]
pub(super) struct Definitions<'a> {
    /// In the order in which they open; the document's own come first.
    pub all: Vec<Definition<'a>>,
    pub positions: HashMap<Name<'a>, usize>,
}

impl<'a> Definitions<'a> {
    /// As in Java, a name that its namespace lacks may be one without a namespace.
    pub(super) fn position(&self, name: Name<'a>) -> Option<usize> {
        self.positions.get(&name).or_else(|| self.positions.get(&Name { namespace: "", ..name })).copied()
    }

    pub(super) fn get(&self, name: Name<'a>) -> Option<&Definition<'a>> {
        self.position(name).map(|position| &self.all[position])
    }
}

pub(super) struct Schema<'a> {
    pub root: Type<'a>,
    pub definitions: Definitions<'a>,
    /// How many of the definitions are the document's own.
    pub own: usize,
    /// Each name that was used before any definition of it, with the value that first used it.
    pub undefined: Vec<(Name<'a>, &'a Value)>,
}
