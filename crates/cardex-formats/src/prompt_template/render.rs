//! Fills a template with values, and checks them against its variables.

use serde::Serialize;
use serde_json::{Map, Value};

use super::link;
use super::template::{Action, Piece, parse};
use super::variable::{Enums, TYPES, Variable, as_text};
use crate::manifest::edits::listing;
use crate::manifest::lenient::Lenient;
use crate::{Document, Problem, Unreadable};

const MAX_RENDERED_BYTES: usize = 16 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rendered {
    pub text: String,
    /// What is wrong with the values. It does not stop rendering.
    pub errors: Vec<VariableError>,
}

/// Serialises as an entry of Apicurio's `validationErrors`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct VariableError {
    pub variable_name: String,
    pub message: String,
    /// Set, like `actual_type`, only where the type is what is wrong.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected_type: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub actual_type: Option<String>,
}

/// Renders a prompt template. Values are copied in as text, and never read as template themselves.
pub fn render(document: &Document, variables: &Map<String, Value>) -> Result<Rendered, Unreadable> {
    let prompt = link(document)?;
    let Some(template) = prompt.root["template"].filled() else {
        return Err(Unreadable::Syntax(Problem::new("/template", "the prompt has no 'template' text to render")));
    };
    let (links, declared) = (prompt.links(), &prompt.root["variables"]);
    let (mut errors, mut enums) = (Vec::new(), Enums::default());
    for (name, written) in declared.members() {
        check(name, Variable::new(written, &links), variables.get(name), &mut enums, &mut errors);
    }
    let value_of =
        |name: &str| variables.get(name).unwrap_or_else(|| Variable::new(&declared[name], &links).setting("default"));
    let text = fill(&parse(template)?, value_of, value_of)?;
    Ok(Rendered { text, errors })
}

/// `tested` gives the values that blocks depend on, and `inserted` those of placeholders.
pub(crate) fn fill<'a>(
    pieces: &[Piece],
    tested: impl Fn(&str) -> &'a Value,
    inserted: impl Fn(&str) -> &'a Value,
) -> Result<String, Unreadable> {
    let (mut text, mut index) = (String::new(), 0);
    while let Some(piece) = pieces.get(index) {
        match piece.action {
            Action::Copy => append(&mut text, piece.source)?,
            Action::Insert(name) => match inserted(name) {
                Value::Null => append(&mut text, piece.source)?,
                value => append(&mut text, &as_text(value))?,
            },
            Action::Test { name, expected, .. } if is_true(tested(name)) == expected => {}
            Action::Test { otherwise: last_skipped, .. } | Action::SkipPast(last_skipped) => index = last_skipped,
        }
        index += 1;
    }
    Ok(text)
}

fn append(text: &mut String, more: &str) -> Result<(), Unreadable> {
    if text.len() + more.len() > MAX_RENDERED_BYTES {
        let limit = MAX_RENDERED_BYTES >> 20;
        return Err(Unreadable::Limit(format!("the rendered prompt is longer than the limit of {limit} MiB")));
    }
    text.push_str(more);
    Ok(())
}

fn is_true(value: &Value) -> bool {
    !(value.is_null() || value == false || value == "")
}

fn check<'a>(
    name: &str,
    variable: Variable<'a>,
    value: Option<&Value>,
    enums: &mut Enums<'a>,
    errors: &mut Vec<VariableError>,
) {
    let error = |predicate: String| VariableError {
        variable_name: name.into(),
        message: format!("the variable '{name:.100}' {predicate}"),
        expected_type: None,
        actual_type: None,
    };
    let Some(value) = value.filter(|value| !value.is_null()) else {
        return errors.extend(variable.is_required().then(|| error("is required, but has no value".into())));
    };
    let actual = type_of(value);
    if let Some(expected) = variable.type_name().filter(|expected| TYPES.contains(expected))
        && expected != actual
        && (expected, actual) != ("number", "integer")
    {
        let mismatch = error(format!("must be of type {expected}, but is of type {actual}"));
        errors.push(VariableError {
            expected_type: Some(expected.into()),
            actual_type: Some(actual.into()),
            ..mismatch
        });
    }
    if let Some(choices) = enums.of(variable).filter(|choices| !choices.contains(&*as_text(value))) {
        let choices = listing(choices.iter()).unwrap_or_else(|| "an empty enum".into());
        errors.push(error(format!("must be one of {choices}")));
    }
    let (number, minimum, maximum) = (value.as_f64(), variable.setting("minimum"), variable.setting("maximum"));
    if number.zip(minimum.as_f64()).is_some_and(|(number, minimum)| number < minimum) {
        errors.push(error(format!("must be at least {minimum}, but is {value}")));
    }
    if number.zip(maximum.as_f64()).is_some_and(|(number, maximum)| number > maximum) {
        errors.push(error(format!("must be at most {maximum}, but is {value}")));
    }
}

fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.as_f64().is_some_and(|number| number.fract() == 0.0) => "integer",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}
