//! An artifact as a catalog entry.

use std::borrow::Cow;

use cardex_catalog::escaping::{escape, unescape};
use cardex_catalog::{ArtifactEntry, ArtifactId, Error, GroupId, Reader, Result, Thing};
use cardex_formats::ArtifactType::{self, AgentCard, AgentSkill, McpServer, McpTool};
use cardex_formats::KeyKind;
use cardex_formats::mcp_server::{Listing, Server};
use serde::Serialize;

use crate::Settings;
use crate::http::{Call, Detached, Response, reply};
use crate::listings::{self, Time, segment};
use crate::written::{Form, Json};

/// Clients refuse an identifier whose publisher is an address or a single word.
const LOCAL_PUBLISHER: &str = "cardex.localhost";
pub(super) const REGISTRY: &str = "application/ai-registry+json";
const SERVER_CARD: &str = "application/mcp-server-card+json";
pub(super) const CAPABILITIES: [KeyKind; 2] = [KeyKind::Skill, KeyKind::Tool];

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Entry<'a> {
    pub identifier: String,
    pub display_name: Cow<'a, str>,
    pub r#type: &'static str,
    pub url: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub updated_at: Option<Time>,
    pub tags: Vec<String>,
    pub capabilities: Vec<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub representative_queries: Vec<&'a str>,
}

/// This registry, as it names itself to one client.
pub(super) struct Site<'a> {
    pub base_url: &'a str,
    pub publisher: String,
    /// The types that have a route to fetch them from, in the order of a manifest.
    pub types: Vec<ArtifactType>,
    reader: Reader<'a>,
    /// Whether any entry goes by the identifier that another publisher gave it.
    pub has_imports: bool,
}

impl<'a> Site<'a> {
    pub fn of(call: &'a Detached) -> Self {
        let settings = &call.app.settings;
        let types = [AgentCard, McpServer, McpTool, AgentSkill].into_iter().filter(|kind| is_served(*kind, settings));
        let (publisher, reader) = (publisher(settings, &call.base_url), call.reader());
        let has_imports = reader.has_imported_identifiers();
        Self { base_url: &call.base_url, publisher, types: types.collect(), reader, has_imports }
    }

    pub fn identifier(&self, group: &str, id: &str) -> String {
        format!("urn:air:{}:{}:{}", self.publisher, escape(group, b"._"), escape(id, b"._"))
    }

    /// The entry that goes by an identifier.
    pub fn named(&self, identifier: &str) -> Option<&'a ArtifactEntry> {
        let own = self.coordinates(identifier).and_then(|(group, id)| self.reader.artifact(&group, &id).ok());
        own.map(|entry| &**entry).or_else(|| self.reader.imported_as(identifier))
    }

    /// The domain in the entry's identifier.
    pub fn publisher_of(&self, entry: &ArtifactEntry) -> &str {
        self.imported(entry).and_then(|identifier| identifier.split(':').nth(2)).unwrap_or(&self.publisher)
    }

    fn imported(&self, entry: &ArtifactEntry) -> Option<&'a str> {
        self.has_imports.then(|| self.reader.origin(entry))??.item.identifier.as_deref()
    }

    fn coordinates(&self, identifier: &str) -> Option<(GroupId, ArtifactId)> {
        let own = identifier.strip_prefix("urn:air:")?.strip_prefix(&self.publisher)?.strip_prefix(':')?;
        let (group, id) = own.split_once(':')?;
        unescape(group)?.parse().ok().zip(unescape(id)?.parse().ok())
    }

    /// Without its representative queries. `None` if it has no version to serve.
    pub fn brief<'e>(&self, entry: &'e ArtifactEntry) -> Option<Entry<'e>> {
        let (scope, latest) = (&entry.scope, entry.latest.as_ref()?);
        let (base, group, id) = (self.base_url, segment(&scope.group), segment(&scope.id));
        let url = match scope.artifact_type {
            AgentSkill => format!("{base}{}", listings::skill_archive(latest)),
            McpServer => format!("{base}/.well-known/mcp-servers/{group}/{id}"),
            McpTool => format!("{base}/.well-known/mcp-tools/{group}/{id}"),
            _ => format!("{base}/.well-known/agents/{group}/{id}"),
        };
        Some(Entry {
            identifier: self.imported(entry).map_or_else(|| self.identifier(&scope.group, &scope.id), Into::into),
            display_name: entry.own_title().into(),
            r#type: media_type(scope.artifact_type),
            url,
            description: entry.display_description(),
            version: entry.description().and_then(|own| own.version.as_deref()),
            updated_at: Some(Time(entry.artifact.stamps.modified_on)),
            tags: tags(entry).collect(),
            capabilities: capabilities(entry).collect(),
            representative_queries: Vec::new(),
        })
    }

    /// As JSON, those that have a version to serve.
    pub fn written(&self, entries: &[&ArtifactEntry]) -> Result<Vec<Json>> {
        let usual = Form::new("ard", (self.base_url, &self.publisher));
        let write = |entry: &&ArtifactEntry| {
            let form = self.imported(entry).map_or(usual, |identifier| Form::new("imported", (usual, identifier)));
            form.of(entry).get_or_write(|| self.entry(entry))
        };
        entries.iter().filter(|entry| entry.latest.is_some()).map(write).collect()
    }

    pub fn entry<'e>(&self, entry: &'e ArtifactEntry) -> Option<Entry<'e>> {
        let examples: Vec<_> = entry.description()?.parts.iter().flat_map(|part| part.examples).take(5).collect();
        // The schema wants two to five, or none.
        Some(Entry {
            representative_queries: if examples.len() < 2 { Vec::new() } else { examples },
            ..self.brief(entry)?
        })
    }
}

/// The domain in the identifiers that are given to a client which uses `base_url`.
pub(crate) fn publisher(settings: &Settings, base_url: &str) -> String {
    let host = || url::Url::parse(base_url).ok()?.domain().filter(|host| host.contains('.')).map(Into::into);
    let publisher = settings.ard.publisher_domain.clone().or_else(host).unwrap_or_else(|| LOCAL_PUBLISHER.into());
    publisher.replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '.', "-")
}

/// What the entry of an MCP server points to.
pub(super) async fn server_card(call: &Call<'_>) -> Result<Response> {
    let (reader, path) = (call.reader(), call.queried_version()?);
    let server = reader.named(reader.artifact(&path.group, &path.artifact)?);
    let entry = reader.discovered(McpServer, &path)?;
    let release = server.releases.iter().find(|each| each.entry.version.number == entry.version.number);
    let release =
        release.ok_or_else(|| Error::not_found(Thing::Version, format_args!("card for the draft {}", entry.name())))?;
    let metadata = &server.entry.artifact.metadata;
    let (title, description) = (metadata.name.as_deref(), metadata.description.as_deref());
    let listing = Listing { name: &server.name, version: &release.version, title, description };
    reply::json(&listings::server_document(call.app, entry, listing, Server::into_server_card).await?)
}

pub(super) fn media_type(artifact_type: ArtifactType) -> &'static str {
    match artifact_type {
        AgentSkill => "application/agent-skills+zip",
        // Apicurio gives a single tool this type too.
        McpServer | McpTool => SERVER_CARD,
        _ => "application/a2a-agent-card+json",
    }
}

pub(super) fn tags(entry: &ArtifactEntry) -> impl Iterator<Item = String> {
    let labels = entry.artifact.metadata.labels.iter();
    labels.map(|(key, value)| if value.is_empty() { key.clone() } else { format!("{key}={value}") })
}

pub(super) fn capabilities(entry: &ArtifactEntry) -> impl Iterator<Item = &str> {
    let keys = entry.description().into_iter().flat_map(|description| description.keys.iter());
    keys.filter(|key| CAPABILITIES.contains(&key.0)).map(|key| key.1)
}

fn is_served(artifact_type: ArtifactType, settings: &Settings) -> bool {
    match artifact_type {
        AgentCard => settings.agent.enabled,
        McpTool => settings.apicurio.mcp_tools,
        _ => true,
    }
}
