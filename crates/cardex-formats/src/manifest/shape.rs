//! Holds a tree against a table of what it should look like. Text is built only for what is wrong.

use std::fmt::{self, Display};

use serde_json::Value;

use super::lenient::{Lenient, is_snake_case_of};
use crate::Problem;
use crate::shorten::shorten;

/// A megabyte of `{}` would otherwise make a report of hundreds of megabytes.
const MAX_PROBLEMS: usize = 1000;

pub(crate) enum Shape {
    Any,
    Text,
    /// A string that is not blank.
    Filled,
    Flag,
    Number,
    List(&'static Shape),
    /// A list with at least one item.
    FilledList(&'static Shape),
    /// An object whose members all have one shape.
    MapOf(&'static Shape),
    /// An object with these members, and any others.
    Object(&'static [Member]),
    /// What is expected, in words, and the check for it.
    Custom(&'static str, fn(&Value, &Path, &mut Report)),
}

pub(crate) const ANY_OBJECT: Shape = Shape::Object(&[]);
pub(crate) const STRINGS: Shape = Shape::List(&Shape::Text);

pub(crate) struct Member {
    name: &'static str,
    shape: Shape,
    required: bool,
}

pub(crate) const fn required(name: &'static str, shape: Shape) -> Member {
    Member { name, shape, required: true }
}

/// A member that may be absent or null.
pub(crate) const fn optional(name: &'static str, shape: Shape) -> Member {
    Member { name, shape, required: false }
}

/// The way from the root to a value. It displays as the subject of a sentence.
pub(crate) enum Path<'a> {
    Root,
    Member(&'a Path<'a>, &'a str),
    Item(&'a Path<'a>, usize),
}

#[derive(Default)]
pub(crate) struct Report {
    problems: Vec<Problem>,
    unlisted: usize,
}

impl Report {
    pub(crate) fn check(&mut self, value: &Value, shape: &Shape, path: &Path) {
        match (shape, value) {
            (Shape::Custom(_, check), _) => check(value, path, self),
            (Shape::Filled, Value::String(_)) if value.filled().is_none() => self.fault(path, "must not be blank"),
            (Shape::Any, _)
            | (Shape::Text | Shape::Filled, Value::String(_))
            | (Shape::Flag, Value::Bool(_))
            | (Shape::Number, Value::Number(_)) => {}
            (Shape::FilledList(_), Value::Array(items)) if items.is_empty() => {
                self.fault(path, "must have at least one item");
            }
            (Shape::List(each) | Shape::FilledList(each), Value::Array(items)) => {
                items.iter().enumerate().for_each(|(index, item)| self.check(item, each, &Path::Item(path, index)));
            }
            (Shape::MapOf(each), Value::Object(members)) => {
                members.iter().for_each(|(name, member)| self.check(member, each, &Path::Member(path, name)));
            }
            (Shape::Object(members), Value::Object(_)) => self.check_members(value, members, path),
            _ => self.fault(path, format_args!("must be {}, but is {}", shape.expectation(), kind_of(value))),
        }
    }

    pub(crate) fn check_members(&mut self, object: &Value, members: &[Member], path: &Path) {
        for Member { name, shape, required } in members {
            let path = Path::Member(path, name);
            match object.members().find(|(key, _)| key == name) {
                Some((_, value)) if *required || !value.is_null() => self.check(value, shape, &path),
                None if *required => match object.members().find(|(key, _)| is_snake_case_of(key, name)) {
                    Some((key, _)) => self.fault(&path, format_args!("is required: rename '{key}' to it")),
                    None => self.fault(&path, format_args!("is required: add it as {}", shape.expectation())),
                },
                _ => {}
            }
        }
    }

    pub(crate) fn one_of(&mut self, value: &Value, allowed: &[&str], path: &Path) {
        if !allowed.iter().any(|word| value == word) {
            self.fault(path, format_args!("must be one of '{}'", allowed.join("', '")));
        }
    }

    /// Records a problem. `predicate` finishes a sentence whose subject is the path.
    pub(crate) fn fault(&mut self, path: &Path, predicate: impl Display) {
        if self.problems.len() < MAX_PROBLEMS {
            self.problems.push(Problem::new(path.pointer(), format!("{path} {predicate}")));
        } else {
            self.unlisted += 1;
        }
    }

    pub(crate) fn finish(mut self) -> Vec<Problem> {
        if self.unlisted > 0 {
            let message = format!("{} more problems are not listed, as the limit is {MAX_PROBLEMS}", self.unlisted);
            self.problems.push(Problem::new("", message));
        }
        self.problems
    }
}

impl Shape {
    fn expectation(&self) -> &'static str {
        match self {
            Self::Any => "a value",
            Self::Custom(expectation, _) => expectation,
            Self::Text | Self::Filled => "a string",
            Self::Flag => "true or false",
            Self::Number => "a number",
            Self::List(Self::Text) | Self::FilledList(Self::Text) => "a list of strings",
            Self::List(Self::Any) => "a list",
            Self::List(_) | Self::FilledList(_) => "a list of objects",
            Self::MapOf(_) | Self::Object(_) => "an object",
        }
    }
}

impl Path<'_> {
    pub(crate) fn pointer(&self) -> String {
        match self {
            Self::Root => String::new(),
            Self::Member(parent, name) => {
                format!("{}/{}", parent.pointer(), crate::syntax::escape(&shorten(name)))
            }
            Self::Item(parent, index) => format!("{}/{index}", parent.pointer()),
        }
    }

    fn dotted(&self) -> String {
        match self {
            Self::Root => String::new(),
            Self::Member(Self::Root, name) => format!("{name:.100}"),
            Self::Member(parent, name) => format!("{}.{name:.100}", parent.dotted()),
            Self::Item(parent, index) => format!("{}[{index}]", parent.dotted()),
        }
    }
}

impl Display for Path<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Root => formatter.write_str("the document"),
            _ => write!(formatter, "'{}'", self.dotted()),
        }
    }
}

pub(crate) fn kind_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "a boolean",
        Value::Number(_) => "a number",
        Value::String(_) => "a string",
        Value::Array(_) => "a list",
        Value::Object(_) => "an object",
    }
}
