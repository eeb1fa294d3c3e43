//! A workflow as an agent: its description, and the card that is made from that.

use serde_json::{Value, json};

use super::file::{File, Skill};
use crate::distinct::distinct;
use crate::manifest::index::Keys;
use crate::manifest::lenient::Lenient;
use crate::{Description, KeyKind, Part};

/// A tag of each skill, and an index key that tells workflows from other agents.
pub const KIND: &str = "workflow";
const CAPABILITIES: [&str; 2] = ["streaming", "pushNotifications"];
const MODES: [&str; 2] = ["text/plain", "application/json"];

pub(super) fn describe(file: &File) -> Description {
    let skills = skills(file);
    let keys = Keys::new()
        .with(KeyKind::Kind, [KIND])
        .with(KeyKind::Skill, skills.iter().map(|skill| skill.id.as_str()))
        .with(KeyKind::Capability, CAPABILITIES)
        .with(KeyKind::InputMode, MODES)
        .with(KeyKind::OutputMode, MODES)
        .with(KeyKind::Tag, skills.iter().flat_map(|skill| &skill.tags).map(String::as_str));
    let entries = file.steps.iter().flat_map(|step| {
        step.agent.iter().chain(&step.fallback).chain(&step.prompt).chain(&step.output_schema).map(|entry| &entry.0)
    });
    Description {
        name: Some(file.name.as_str().into()),
        text: file.description.as_deref().map(Into::into),
        version: file.version.as_ref().and_then(Value::label),
        parts: skills.iter().map(part).collect(),
        keys: keys.finish(),
        links: distinct(entries.cloned()),
        ..Description::default()
    }
}

/// The A2A 1.0 card of a published workflow. `version` stands in if it states none. The gateway adds the interfaces.
pub fn card(workflow: &Description, version: &str) -> Value {
    let name = workflow.name.as_deref().unwrap_or_default();
    let text = workflow.text.as_deref().unwrap_or(name);
    let skills = workflow.parts.iter().map(|Part { id, name, description, tags, examples }| {
        let description = if description.is_empty() { text } else { description };
        json!({"id": id, "name": name, "description": description, "tags": tags, "examples": examples})
    });
    json!({
        "name": name,
        "description": text,
        "version": workflow.version.as_deref().unwrap_or(version),
        "supportedInterfaces": [],
        "capabilities": Value::from_iter(CAPABILITIES.map(|capability| (capability, true))),
        "defaultInputModes": MODES,
        "defaultOutputModes": MODES,
        "skills": Value::from_iter(skills),
    })
}

pub(super) fn skills(file: &File) -> Vec<Skill> {
    let words = file.name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    let id = Some(Vec::from_iter(words).join("-").to_lowercase()).filter(|id| !id.is_empty());
    let (id, name) = (id.unwrap_or_else(|| "run".into()), Some(file.name.clone()));
    let own = Skill { id, name, description: None, tags: Vec::new(), examples: Vec::new() };
    let mut skills = if file.skills.is_empty() { vec![own] } else { file.skills.clone() };
    skills.iter_mut().for_each(|skill| skill.tags.push(KIND.into()));
    skills
}

fn part(skill: &Skill) -> Part<'_> {
    Part {
        id: &skill.id,
        name: skill.name.as_deref().unwrap_or(&skill.id),
        description: skill.description.as_deref().unwrap_or_default(),
        tags: distinct(skill.tags.iter().map(String::as_str)),
        examples: skill.examples.iter().map(String::as_str).collect(),
    }
}
