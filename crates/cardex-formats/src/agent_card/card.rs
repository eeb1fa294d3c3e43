//! One view of a card, whatever its dialect.

use serde_json::Value;

use super::interfaces::{interfaces, major_minor};
use super::security;
use crate::manifest::index::{Keys, links};
use crate::manifest::lenient::{Lenient, is_snake_case_of};
use crate::{Description, KeyKind, Part};

const CAMEL_CASE_CAPABILITIES: [&str; 3] = ["pushNotifications", "extendedAgentCard", "stateTransitionHistory"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    V1,
    V03,
    /// 0.1, 0.2, and cards that do not say.
    Legacy,
}

pub(super) struct Card<'a> {
    pub(super) root: &'a Value,
    pub(super) dialect: Dialect,
}

impl<'a> Card<'a> {
    pub(super) fn new(root: &'a Value) -> Self {
        let dialect = match root.field("protocolVersion").label() {
            _ if !root.field("supportedInterfaces").is_null() => Dialect::V1,
            Some(version) if !matches!(major_minor(&version), "0.1" | "0.2") => Dialect::V03,
            _ => Dialect::Legacy,
        };
        Self { root, dialect }
    }

    pub(super) fn describe(&self) -> Description {
        let interfaces = interfaces(self.root);
        let skills = self.root.field("skills").items();
        let keys = Keys::new()
            .with(KeyKind::Skill, self.skills().map(|(id, _)| id))
            .with(KeyKind::Capability, self.capabilities())
            .with(KeyKind::InputMode, self.root.field("defaultInputModes").strings())
            .with(KeyKind::OutputMode, self.root.field("defaultOutputModes").strings())
            .with(KeyKind::ProtocolBinding, interfaces.iter().map(|interface| &*interface.protocol_binding))
            .with(KeyKind::ProtocolVersion, interfaces.iter().map(|interface| &*interface.protocol_version))
            .with(KeyKind::Url, interfaces.iter().map(|interface| &*interface.url))
            .with(KeyKind::SecurityScheme, security::schemes(self.root).map(|(name, _)| name))
            .with(KeyKind::Tag, skills.iter().flat_map(|skill| skill.field("tags").strings()))
            .finish();
        let dialect = match self.dialect {
            Dialect::V1 => "1.0",
            Dialect::V03 => "0.3",
            Dialect::Legacy => "legacy",
        };
        Description {
            dialect: Some(dialect.into()),
            name: self.root.field("name").label(),
            text: self.root.field("description").filled().map(Into::into),
            version: self.root.field("version").label(),
            parts: skills.iter().map(part).collect(),
            links: links(self.root),
            interfaces,
            keys,
            ..Description::default()
        }
    }

    /// The skills that have an id.
    pub(super) fn skills(&self) -> impl Iterator<Item = (&'a str, &'a Value)> {
        self.root.field("skills").items().iter().filter_map(|skill| Some((skill.field("id").filled()?, skill)))
    }

    /// The capabilities that are on, those of A2A under their 1.0 names. Some cards just list names.
    pub(super) fn capabilities(&self) -> impl Iterator<Item = &'a str> {
        let capabilities = self.root.field("capabilities");
        let switched_on = capabilities.members().filter(|(_, value)| **value == true).map(|(name, _)| name);
        let respell = |name| CAMEL_CASE_CAPABILITIES.into_iter().find(|known| is_snake_case_of(name, known));
        let extended = (self.root.field("supportsAuthenticatedExtendedCard") == true).then_some("extendedAgentCard");
        switched_on.chain(capabilities.strings()).map(move |name| respell(name).unwrap_or(name)).chain(extended)
    }

    /// Each extension's URI, and whether callers have to support it.
    pub(super) fn extensions(&self) -> impl Iterator<Item = (&'a str, bool)> {
        self.root.field("capabilities").field("extensions").items().iter().filter_map(|extension| {
            Some((extension.field("uri").filled().or(extension.filled())?, extension.field("required") == true))
        })
    }
}

/// Some cards just list the names of their skills.
fn part(skill: &Value) -> Part<'_> {
    let text = |name| skill.field(name).filled().unwrap_or_default();
    Part {
        id: text("id"),
        name: skill.filled().unwrap_or(text("name")),
        description: text("description"),
        tags: skill.field("tags").strings().collect(),
        examples: skill.field("examples").strings().collect(),
    }
}
