//! What a step returns: reading it, and holding it to the schema that a card or the step names.

use jsonschema::{PatternOptions, Validator};
use serde_json::Value;

use super::values::Entry;
use crate::json_schema::references::{Links, Parsed};
use crate::manifest::edits::listing;
use crate::manifest::lenient::Lenient;
use crate::{ArtifactType, Document, syntax};

const PATTERN_BYTES: usize = 1 << 18;

/// What a workflow needs of a card beyond its description.
#[derive(Default)]
pub struct CardFacts {
    pub provider: Option<String>,
    skills: Vec<(String, Option<Promise>)>,
}

/// What a skill says of its output.
pub enum Promise {
    Linked(Entry),
    Inline(Result<std::sync::Arc<OutputSchema>, String>),
}

pub struct OutputSchema {
    root: Value,
    validator: Validator,
}

/// The object or list that a text is, also within the code fence that models like to add; or else the text.
pub fn read_output(text: String) -> Value {
    let fenced = text.trim().strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    let inner = fenced.map_or(&*text, |inner| inner.trim_start_matches("json")).trim();
    inner.starts_with(['{', '[']).then(|| syntax::json(inner).ok()).flatten().unwrap_or_else(|| text.into())
}

impl CardFacts {
    pub fn of(card: &[u8]) -> Self {
        let root = syntax::text(card).and_then(|text| syntax::json(&text)).unwrap_or_default();
        let promise = |skill: &Value| match skill.field("outputSchema") {
            schema @ Value::Object(_) => Some(Promise::Inline(OutputSchema::new(schema.clone()).map(Into::into))),
            Value::String(urn) if urn.starts_with("urn:apicurio:") => {
                Entry::try_from(Value::from(&**urn)).ok().map(Promise::Linked)
            }
            _ => None,
        };
        let skills = root.field("skills").items().iter();
        let provider = root.field("provider");
        Self {
            provider: provider.field("organization").filled().or(provider.filled()).map(Into::into),
            skills: skills.filter_map(|skill| Some((skill.field("id").filled()?.into(), promise(skill)))).collect(),
        }
    }

    /// That of the first of these skills to have one. With none asked for, that of the card's only skill.
    pub fn promise(&self, asked: &[String]) -> Option<&Promise> {
        match (asked, &self.skills[..]) {
            ([], [(_, only)]) => only.as_ref(),
            _ => asked.iter().find_map(|id| self.skills.iter().find(|(own, _)| own == id)?.1.as_ref()),
        }
    }
}

impl OutputSchema {
    /// The schema that a stored document is or holds.
    pub fn within(artifact_type: ArtifactType, document: &Document) -> Result<Self, String> {
        let pointer = match artifact_type {
            ArtifactType::JsonSchema => "",
            ArtifactType::ModelSchema => "/output",
            ArtifactType::PromptTemplate | ArtifactType::McpTool => "/outputSchema",
            other => return Err(format!("its type is {other}")),
        };
        let bytes = artifact_type.dereference(document).unwrap_or_else(|| Ok(document.bytes.into()));
        let root =
            bytes.and_then(|bytes| syntax::json_or_yaml(&syntax::text(&bytes)?)).map_err(|why| why.to_string())?;
        let mut schema = root.pointer(pointer).ok_or("it describes no output")?.clone();
        // Authors mean by `#` either the schema or the whole document.
        for name in ["definitions", "$defs"] {
            if let (Some(schema), Some(shared)) = (schema.as_object_mut(), root.get(name)) {
                schema.entry(name).or_insert_with(|| shared.clone());
            }
        }
        Self::new(schema)
    }

    fn new(root: Value) -> Result<Self, String> {
        let options = jsonschema::options().with_pattern_options(PatternOptions::regex().size_limit(PATTERN_BYTES));
        let validator = options.build(&root).map_err(|error| format!("{:.200}", error.to_string()))?;
        Ok(Self { root, validator })
    }

    pub fn check(&self, output: &Value) -> Result<(), String> {
        self.validator.validate(output).map_err(|error| match error.instance_path().to_string() {
            path if path.is_empty() => format!("{:.200}", error.masked().to_string()),
            path => format!("{:.200} at {path:.100}", error.masked().to_string()),
        })
    }

    /// Why no output has this field, where the schema lists its properties and leaves no doubt.
    pub fn lacks(&self, fields: &[String]) -> Option<String> {
        let nothing = Parsed::new(&[]);
        let (links, mut schema) = (Links::new(&self.root, &nothing), &self.root);
        for field in fields {
            schema = links.follow(schema)?;
            let is_open =
                ["allOf", "anyOf", "oneOf", "if", "patternProperties"].iter().any(|word| schema.get(word).is_some())
                    || schema.get("additionalProperties").is_some_and(|more| *more != false);
            schema = match (schema["properties"].as_object(), schema["type"].as_str()) {
                (Some(properties), _) if properties.contains_key(field) => &properties[field],
                (Some(properties), _) if !is_open => {
                    let known = listing(properties.keys()).unwrap_or_else(|| "none".into());
                    return Some(format!("has no field '{field:.64}'; it has {known}"));
                }
                (_, Some("array")) if field.parse::<usize>().is_ok() => schema.get("items")?,
                (_, Some(kind)) if kind != "object" => {
                    return Some(format!("has the type {kind:.20} there, and so no field '{field:.64}'"));
                }
                _ => return None,
            };
        }
        None
    }
}
