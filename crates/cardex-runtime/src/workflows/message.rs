//! Between the parts of A2A messages and the values of a run's context.

use cardex_a2a::{Part, Role, Task, restore_integers};
use cardex_formats::workflow::{read_output, text_of};
use serde_json::Value;

/// A string is text, and anything else data.
pub(super) fn part_of(value: Value) -> Part {
    match value {
        Value::Object(_) | Value::Array(_) => Part::data(value),
        other => Part::text(text_of(&other)),
    }
}

pub(super) fn text_in(parts: &[Part]) -> String {
    Vec::from_iter(parts.iter().filter_map(|part| part.text.as_deref())).join("\n")
}

/// Its data, or a list if it has several. Null if it has none.
pub(super) fn data_in(parts: &[Part]) -> Value {
    one_or_all(parts.iter().filter_map(|part| part.data.clone()).collect())
}

/// Its data if it has any, or else its text, or else its files.
pub(super) fn value_of(parts: &[Part]) -> Value {
    match (data_in(parts), text_in(parts)) {
        (Value::Null, text) if text.is_empty() && parts.iter().any(|part| part.text.is_none()) => {
            one_or_all(parts.iter().map(|part| serde_json::json!(part)).collect())
        }
        (Value::Null, text) => read_output(text),
        (data, _) => data,
    }
}

/// What a task that has completed gave: its artifacts, or else what it said last.
pub(super) fn result_of(task: Task) -> Value {
    let mut parts: Vec<Part> = Vec::new();
    for artifact in task.artifacts {
        let start = parts.len();
        for part in artifact.parts {
            // The texts of one artifact are chunks, often of a few letters each.
            match (parts[start..].last_mut().and_then(|last| last.text.as_mut()), &part.text) {
                (Some(text), Some(more)) => text.push_str(more),
                _ => parts.push(part),
            }
        }
    }
    if parts.is_empty() {
        let said = task.history.into_iter().rfind(|message| message.role == Role::Agent);
        parts = task.status.message.map(|message| *message).or(said).unwrap_or_default().parts;
    }
    value_of(&parts)
}

fn one_or_all(mut values: Vec<Value>) -> Value {
    let mut value = if values.len() > 1 { values.into() } else { values.pop().unwrap_or_default() };
    restore_integers(&mut value);
    value
}
