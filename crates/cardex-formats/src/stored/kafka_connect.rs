//! Kafka Connect schemas, in the JSON form of its converter. They have no mark to detect them by.

use serde_json::Value;

use crate::format::Format;
use crate::{Analysis, Document, Problem, Unreadable, manifest, syntax};

const PRIMITIVES: [&str; 9] = ["boolean", "int8", "int16", "int32", "int64", "float", "double", "bytes", "string"];

pub(crate) struct KafkaConnect;

impl Format for KafkaConnect {
    fn analyze(&self, document: &Document) -> Result<Analysis, Unreadable> {
        let root = manifest::read(document, syntax::json, "a Kafka Connect schema")?;
        check(&root).map_err(Unreadable::Syntax)?;
        Ok(super::analysis(root))
    }
}

fn check(schema: &Value) -> Result<(), Problem> {
    let nested = |name: &str| check(&schema[name]).map_err(|problem| below(name, problem));
    match schema["type"].as_str() {
        None => Err(Problem::new("/type", "a schema needs a string 'type'")),
        Some("array") => nested("items"),
        Some("map") => nested("keys").and_then(|()| nested("values")),
        Some("struct") => {
            let fields =
                schema["fields"].as_array().ok_or_else(|| Problem::new("/fields", "a struct needs a list 'fields'"))?;
            let each =
                |(index, field)| check_field(field).map_err(|problem| below(&format!("fields/{index}"), problem));
            fields.iter().enumerate().try_for_each(each)
        }
        Some(name) if PRIMITIVES.contains(&name) => Ok(()),
        Some(name) => Err(Problem::new("/type", format!("'{name}' is not a type of Kafka Connect"))),
    }
}

fn check_field(field: &Value) -> Result<(), Problem> {
    if field["field"].is_string() {
        check(field)
    } else {
        Err(Problem::new("/field", "a field needs a string 'field'"))
    }
}

fn below(parent: &str, problem: Problem) -> Problem {
    Problem { path: format!("/{parent}{}", problem.path), ..problem }
}
