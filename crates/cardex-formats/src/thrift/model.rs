//! A Thrift file, borrowed from its text.

use std::fmt;

use crate::idl::Token;

#[derive(Default)]
pub(super) struct File<'a> {
    /// The paths, without quotes.
    pub includes: Vec<Token<'a>>,
    pub namespaces: Vec<&'a str>,
    pub definitions: Vec<Definition<'a>>,
}

pub(super) struct Definition<'a> {
    /// `struct`, `enum`, `service` and so on.
    pub keyword: &'a str,
    pub name: Token<'a>,
    pub body: Body<'a>,
}

pub(super) enum Body<'a> {
    Constant(Type<'a>),
    Alias(Type<'a>),
    Enum(Vec<(Token<'a>, i64)>),
    Fields(Vec<Field<'a>>),
    Service { extends: Option<Token<'a>>, methods: Vec<Method<'a>> },
}

impl<'a> Definition<'a> {
    pub(super) fn fields(&self) -> &[Field<'a>] {
        if let Body::Fields(fields) = &self.body { fields } else { &[] }
    }

    pub(super) fn methods(&self) -> &[Method<'a>] {
        if let Body::Service { methods, .. } = &self.body { methods } else { &[] }
    }
}

pub(super) struct Field<'a> {
    /// Fields without one are numbered from -1 downwards.
    pub id: i64,
    pub is_required: bool,
    pub value_type: Type<'a>,
    pub name: Token<'a>,
}

pub(super) struct Method<'a> {
    pub is_oneway: bool,
    pub result: Type<'a>,
    pub name: Token<'a>,
    pub parameters: Vec<Field<'a>>,
    pub throws: Vec<Field<'a>>,
}

pub(super) struct Type<'a> {
    pub name: Token<'a>,
    /// What a list, set or map holds.
    pub arguments: Vec<Type<'a>>,
}

impl Type<'_> {
    pub(super) fn is_built_in(&self) -> bool {
        !self.arguments.is_empty()
            || matches!(
                self.name.text,
                "bool" | "byte" | "i8" | "i16" | "i32" | "i64" | "double" | "string" | "binary" | "uuid"
            )
    }
}

impl fmt::Display for Type<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match &self.arguments[..] {
            [item] => write!(formatter, "{}<{item}>", self.name.text),
            [key, value] => write!(formatter, "{}<{key}, {value}>", self.name.text),
            _ => formatter.write_str(self.name.text),
        }
    }
}
