//! What a step returns: reading it, and holding it to the schema that a card or the step names.

use jsonschema::{Keyword, PatternOptions, ValidationError, ValidationOptions, Validator};
use serde_json::Value;

use super::values::Entry;
use crate::json_schema::references::{Links, Parsed};
use crate::manifest::edits::listing;
use crate::manifest::lenient::Lenient;
use crate::{ArtifactType, Document, syntax};

const PATTERN_BYTES: usize = 1 << 18;
/// A check cannot be stopped, and may apply each part of a schema to each part of an output. So the product of their
/// sizes is limited, here in KiB each.
const WORK_LIMIT: usize = 128 * 1024;
/// The error of a choice lists those of all its branches, which doubles with each level. So a fault is explained
/// without choices, and without the keywords whose meaning would change for that.
const BRANCHING: [&str; 7] = ["anyOf", "oneOf", "not", "if", "contains", "unevaluatedProperties", "unevaluatedItems"];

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

/// A keyword that everything meets.
struct Waived;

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
        let validator = options().build(&root).map_err(|error| format!("{:.200}", error.to_string()))?;
        Ok(Self { root, validator })
    }

    pub fn check(&self, output: &Value) -> Result<(), String> {
        let [ours, theirs] = [&self.root, output].map(|value| super::weight(value).div_ceil(1024));
        if ours * theirs > WORK_LIMIT {
            return Err(format!("{theirs} KiB cannot be checked against {ours} KiB; the product is over {WORK_LIMIT}"));
        }
        match self.validator.is_valid(output) {
            true => Ok(()),
            false => {
                Err(self.plain_fault(output).unwrap_or_else(|| format!("it fails one of {}", BRANCHING.join(", "))))
            }
        }
    }

    /// The first fault that takes none of [`BRANCHING`] to find.
    fn plain_fault(&self, output: &Value) -> Option<String> {
        let plain = BRANCHING
            .iter()
            .fold(options(), |options, word| options.with_keyword(*word, |_, _, _| Ok(Box::new(Waived))));
        let validator = plain.build(&self.root).ok()?;
        let error = validator.validate(output).err()?;
        Some(match error.instance_path().to_string() {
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

impl<'i> Keyword<'i> for Waived {
    fn validate(&self, _: &'i Value) -> Result<(), ValidationError<'i>> {
        Ok(())
    }

    fn is_valid(&self, _: &'i Value) -> bool {
        true
    }
}

fn options() -> ValidationOptions<'static> {
    jsonschema::options().with_pattern_options(PatternOptions::regex().size_limit(PATTERN_BYTES))
}
