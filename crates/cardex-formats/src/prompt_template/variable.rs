//! A variable's definition, part of which may come through a `$ref`.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use serde_json::Value;

use crate::json_schema::references::Links;
use crate::manifest::references::resolve;

pub(super) const TYPES: [&str; 6] = ["string", "integer", "number", "boolean", "array", "object"];

#[derive(Clone, Copy)]
pub(super) struct Variable<'a> {
    pub(super) written: &'a Value,
    resolved: &'a Value,
}

impl<'a> Variable<'a> {
    pub(super) fn new(written: &'a Value, links: &Links<'a>) -> Self {
        Self { written, resolved: resolve(links, written) }
    }

    /// What is written beside a `$ref` wins over what it leads to.
    pub(super) fn setting(self, name: &str) -> &'a Value {
        self.written.get(name).unwrap_or(&self.resolved[name])
    }

    pub(super) fn is_required(self) -> bool {
        self.setting("required") == true
    }

    /// A string unless stated. `None` where a referenced schema leaves it open, or cannot be found.
    pub(super) fn type_name(self) -> Option<&'a str> {
        self.setting("type").as_str().or(self.written.get("$ref").is_none().then_some("string"))
    }
}

pub(super) type Choices<'a> = Rc<BTreeSet<Cow<'a, str>>>;

/// The values of each `enum` as text. Many variables can refer to one long list, which is then read once.
#[derive(Default)]
pub(super) struct Enums<'a>(HashMap<*const Value, Choices<'a>>);

impl<'a> Enums<'a> {
    pub(super) fn of(&mut self, variable: Variable<'a>) -> Option<Choices<'a>> {
        let list = variable.setting("enum");
        let values = list.as_array()?;
        Some(self.0.entry(list).or_insert_with(|| Rc::new(values.iter().map(as_text).collect())).clone())
    }
}

/// A string as it is, and anything else as compact JSON.
pub(crate) fn as_text(value: &Value) -> Cow<'_, str> {
    value.as_str().map_or_else(|| value.to_string().into(), Cow::Borrowed)
}
