//! A template's variables, for those who ask for their values as text.

use serde_json::Value;

use super::link;
use super::variable::Variable;
use crate::manifest::lenient::Lenient;
use crate::{Document, Unreadable, syntax};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub name: String,
    pub description: Option<String>,
    pub required: bool,
    /// `None` where a referenced schema leaves it open.
    pub type_name: Option<String>,
}

/// The declared variables, in the document's order.
pub fn parameters(document: &Document) -> Result<Vec<Parameter>, Unreadable> {
    let prompt = link(document)?;
    let links = prompt.links();
    let parameters = prompt.root["variables"].members().map(|(name, written)| {
        let variable = Variable::new(written, &links);
        Parameter {
            name: name.into(),
            description: variable.setting("description").filled().map(Into::into),
            required: variable.is_required(),
            type_name: variable.type_name().map(Into::into),
        }
    });
    Ok(parameters.collect())
}

impl Parameter {
    /// What a text means as a value: JSON unless the variable is a string, and null where that is left blank.
    /// A text that is no JSON stays as it is, for rendering to object to.
    pub fn value_of(&self, text: &str) -> Value {
        match self.type_name.as_deref() {
            None | Some("string") => text.into(),
            Some(_) if text.trim().is_empty() => Value::Null,
            Some(_) => syntax::json(text).unwrap_or_else(|_| text.into()),
        }
    }
}
