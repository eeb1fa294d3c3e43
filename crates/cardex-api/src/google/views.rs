//! An entry as a service, an agent, an MCP server or an endpoint. Empty members are left out: ADK cannot take a null.

use std::borrow::Cow;

use bytes::Bytes;
use cardex_catalog::{ArtifactEntry, Error, Reader, Result};
use cardex_formats::mcp_server::Server;
use cardex_formats::{ArtifactType, Description, Part, syntax};
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};

use super::names::{Collection, Parent, Place, uid};
use super::{errors, skills};
use crate::http::{Call, Response, reply};
use crate::listings::{self, Time};
use crate::written::{Form, Json};
use crate::{App, relay};

pub(super) const BINDINGS: [&str; 3] = ["JSONRPC", "GRPC", "HTTP_JSON"];
pub(super) const PROTOCOLS: [&str; 2] = ["A2A_AGENT", "CUSTOM"];
pub(super) const NO_SPEC: &str = "NO_SPEC";
pub(super) const CARD: &str = "A2A_AGENT_CARD";
pub(super) const TOOL_SPEC: &str = "TOOL_SPEC";

/// MCP's defaults, which are written out: to a Protobuf client, a missing flag is false.
const HINTS: [(&str, bool); 4] =
    [("readOnlyHint", false), ("destructiveHint", true), ("idempotentHint", false), ("openWorldHint", true)];

/// What every resource that is an artifact has, around its own members.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Resource<'a, T> {
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    display_name: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<&'a str>,
    #[serde(flatten)]
    own: T,
    create_time: Time,
    update_time: Time,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Service<'a> {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    interfaces: Vec<Interface<'a>>,
    #[serde(flatten)]
    spec: AnySpec<'a>,
    registry_resource: Option<String>,
}

#[derive(Serialize)]
enum AnySpec<'a> {
    #[serde(rename = "agentSpec")]
    Agent(Spec<&'a RawValue>),
    #[serde(rename = "mcpServerSpec")]
    McpServer(Spec<Value>),
    #[serde(rename = "endpointSpec")]
    Endpoint(Spec<()>),
}

#[derive(Serialize)]
struct Spec<T> {
    r#type: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    content: Option<T>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Agent<'a> {
    agent_id: String,
    uid: String,
    location: Cow<'a, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    version: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    protocols: Vec<Protocol<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    skills: Vec<Skill<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    card: Option<Spec<&'a RawValue>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Protocol<'a> {
    r#type: &'static str,
    #[serde(skip_serializing_if = "str::is_empty")]
    protocol_version: &'a str,
    interfaces: Vec<Interface<'a>>,
}

#[derive(Serialize)]
struct Skill<'a> {
    id: &'a str,
    name: &'a str,
    description: &'a str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tags: Vec<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    examples: Vec<&'a str>,
}

/// An MCP server or an endpoint.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Reachable<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    mcp_server_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    endpoint_id: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    interfaces: Vec<Interface<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Value>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Interface<'a> {
    url: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    protocol_binding: Option<&'static str>,
}

pub(super) async fn get(call: &Call<'_>) -> Result<Response> {
    let (collection, segment) = (Collection::of_route(call)?, call.text_param("id")?);
    if segment.ends_with(":getIamPolicy") {
        return errors::tied_to_google(call).await;
    }
    let entry = collection.find(call.reader(), &Place::of(call)?, &segment)?;
    if collection == Collection::Skills && skills::wants_archive(call) {
        return skills::revisions::archive(call, entry, call.reader().revisions(entry).next()).await;
    }
    reply::json(&resource_at(call.app, &call.base_url(), call.reader(), collection, entry).await?)
}

/// Like [`resource`], and for workflows too, whose address is this server's.
pub(super) async fn resource_at(
    app: &App,
    base_url: &str,
    reader: Reader<'_>,
    collection: Collection,
    entry: &ArtifactEntry,
) -> Result<Json> {
    let Some(latest) = entry.latest.as_ref().filter(|_| entry.scope.artifact_type == ArtifactType::Workflow) else {
        return resource(app, reader, collection, entry).await;
    };
    let card = to_raw_value(&relay::workflow_card(app, base_url, entry.scope.name(), &latest.version));
    let card = card.map_err(Error::internal)?;
    let reached = Description { interfaces: relay::interfaces(base_url, entry.scope.name()), ..Description::default() };
    let agent =
        Agent { protocols: protocols(&reached, protocol(entry.scope.artifact_type)), ..agent(entry, Some(&card)) };
    Resource::write(collection, entry, agent).map(Json::from)
}

pub(super) async fn resource(
    app: &App,
    reader: Reader<'_>,
    collection: Collection,
    entry: &ArtifactEntry,
) -> Result<Json> {
    // A skill shows more than its own records: its rules, and its other revisions.
    if entry.scope.artifact_type == ArtifactType::AgentSkill {
        return skills::resource(app, reader, entry).await.map(Json::from);
    }
    Form::new("google", collection.name()).of(entry).get_or_make(|| write(app, collection, entry)).await
}

async fn write(app: &App, collection: Collection, entry: &ArtifactEntry) -> Result<Box<RawValue>> {
    let (scope, latest) = (&entry.scope, entry.latest.as_deref());
    let (mut card, mut server) = (Bytes::new(), Server::default());
    match (scope.artifact_type, latest) {
        (ArtifactType::AgentCard, Some(latest)) => card = app.catalog.content(latest).await?,
        (ArtifactType::McpServer, Some(latest)) => server = listings::server(app, latest).await?,
        _ => {}
    }
    // The validity level NONE lets in what cannot be read, and that must not fail a whole page.
    let card = syntax::text(&card).unwrap_or_default();
    let card = serde_json::from_str::<&RawValue>(&card).ok().filter(|card| card.get().starts_with('{'));
    let interfaces = || interfaces_of(collection, entry).iter().map(Interface::of).collect();
    let urn_if = |own| (collection == own).then(|| collection.urn(scope));
    match collection {
        Collection::Services => {
            let (spec, registry_resource) = (spec(entry, card, &server), registry_resource(entry));
            Resource::write(collection, entry, Service { interfaces: interfaces(), spec, registry_resource })
        }
        Collection::Agents => Resource::write(collection, entry, agent(entry, card)),
        _ => {
            let (mcp_server_id, endpoint_id) = (urn_if(Collection::McpServers), urn_if(Collection::Endpoints));
            let tools = server.tools().map(tool).collect();
            Resource::write(
                collection,
                entry,
                Reachable { mcp_server_id, endpoint_id, interfaces: interfaces(), tools },
            )
        }
    }
}

impl<'a, T: Serialize> Resource<'a, T> {
    pub fn write(collection: Collection, entry: &'a ArtifactEntry, own: T) -> Result<Box<RawValue>> {
        let ((display_name, description), stamps) = (texts(collection, entry), &entry.artifact.stamps);
        let name = collection.resource_name(&entry.scope.group, &entry.scope.id);
        let (create_time, update_time) = (Time(stamps.created_on), Time(stamps.modified_on));
        to_raw_value(&Self { name, display_name, description, own, create_time, update_time }).map_err(Error::internal)
    }
}

/// The display name and the description. The service of a card has only what was set on it.
pub(super) fn texts(collection: Collection, entry: &ArtifactEntry) -> (Option<&str>, Option<&str>) {
    let set = &entry.artifact.metadata;
    if collection == Collection::Services && entry.scope.artifact_type == ArtifactType::AgentCard {
        return (set.name.as_deref(), set.description.as_deref());
    }
    let description =
        if collection == Collection::Skills { skills::description(entry) } else { entry.display_description() };
    (entry.title(), description)
}

/// The service of a card has none of its own.
pub(super) fn interfaces_of(collection: Collection, entry: &ArtifactEntry) -> &[cardex_formats::Interface] {
    let are_in_spec = collection == Collection::Services && entry.scope.artifact_type == ArtifactType::AgentCard;
    entry.description().filter(|_| !are_in_spec).map_or(&[], |own| &own.interfaces)
}

/// `None` for one that Google has no name for.
pub(super) fn binding(spelled: &str) -> Option<&'static str> {
    let spelled = if spelled.eq_ignore_ascii_case("HTTP+JSON") { "HTTP_JSON" } else { spelled };
    BINDINGS.into_iter().find(|known| known.eq_ignore_ascii_case(spelled))
}

pub(super) fn protocol(artifact_type: ArtifactType) -> &'static str {
    PROTOCOLS[usize::from(artifact_type.found_as() != ArtifactType::AgentCard)]
}

pub(super) fn registry_resource(entry: &ArtifactEntry) -> Option<String> {
    Collection::of(entry).map(|view| view.resource_name(&entry.scope.group, &entry.scope.id))
}

fn spec<'a>(entry: &ArtifactEntry, card: Option<&'a RawValue>, server: &Server) -> AnySpec<'a> {
    let tools = server.document().get("tools").map(|tools| json!({"tools": tools}));
    match Collection::of(entry) {
        _ if entry.scope.artifact_type == ArtifactType::AgentCard => {
            AnySpec::Agent(Spec { r#type: CARD, content: card })
        }
        Some(Collection::Agents) => AnySpec::Agent(Spec { r#type: NO_SPEC, content: None }),
        Some(Collection::McpServers) => {
            AnySpec::McpServer(Spec { r#type: if tools.is_some() { TOOL_SPEC } else { NO_SPEC }, content: tools })
        }
        _ => AnySpec::Endpoint(Spec { r#type: NO_SPEC, content: None }),
    }
}

fn agent<'a>(entry: &'a ArtifactEntry, card: Option<&'a RawValue>) -> Agent<'a> {
    let (own, agent_id) = (entry.description(), Collection::Agents.urn(&entry.scope));
    let skill = |Part { id, name, description, tags, examples }| Skill { id, name, description, tags, examples };
    Agent {
        uid: uid(&agent_id, entry.artifact.stamps.created_on).to_string(),
        agent_id,
        location: Parent::of(&entry.scope.group).location,
        version: own.and_then(|own| own.version.as_deref()),
        protocols: own.map(|own| protocols(own, protocol(entry.scope.artifact_type))).unwrap_or_default(),
        skills: own.iter().flat_map(|own| own.parts.iter()).map(skill).collect(),
        card: card.map(|card| Spec { r#type: CARD, content: Some(card) }),
    }
}

/// One for each run of interfaces with one version, which keeps the card's order of preference.
fn protocols<'a>(own: &'a Description, r#type: &'static str) -> Vec<Protocol<'a>> {
    let runs = own.interfaces.chunk_by(|left, right| left.protocol_version == right.protocol_version);
    let protocol = |run: &'a [cardex_formats::Interface]| Protocol {
        r#type,
        protocol_version: &run[0].protocol_version,
        interfaces: run.iter().map(Interface::of).collect(),
    };
    runs.map(protocol).collect()
}

fn tool((name, own): (&str, &Value)) -> Value {
    let hint = |(hint, usual): (&'static str, bool)| (hint, own["annotations"][hint].as_bool().unwrap_or(usual));
    let mut tool = json!({"name": name, "annotations": HINTS.map(hint).into_iter().collect::<Value>()});
    if let Some(title) = own["annotations"]["title"].as_str().or(own["title"].as_str()) {
        tool["annotations"]["title"] = title.into();
    }
    for (member, fits) in [("description", own["description"].is_string()), ("_meta", own["_meta"].is_object())] {
        if fits {
            tool[member] = own[member].clone();
        }
    }
    tool
}

impl<'a> Interface<'a> {
    fn of(own: &'a cardex_formats::Interface) -> Self {
        Self { url: &own.url, protocol_binding: binding(&own.protocol_binding) }
    }
}
