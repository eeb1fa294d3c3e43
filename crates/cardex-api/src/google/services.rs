//! Creates, updates and deletes services. Each is an Agent Card, an MCP server or an endpoint in the catalog.

use std::sync::Arc;

use cardex_catalog::commands::{NewVersion, Revise};
use cardex_catalog::rules::Upload;
use cardex_catalog::{ArtifactEntry, ArtifactId, Error, Reader, Result};
use cardex_formats::{ArtifactType, syntax};
use serde::Deserialize;
use serde_json::{Value, json};

use super::input::{self, Fields, Patch};
use super::names::Collection::Services;
use super::names::{Place, check_new_id};
use super::views::{self, BINDINGS, CARD, NO_SPEC, TOOL_SPEC};
use super::writes::{Done, Target, Writer, operate};
use crate::http::{Call, Response, reply};
use crate::{App, listings};

const NAME_CHARACTERS: usize = 512;
const SPECS: [&str; 3] = ["agentSpec", "mcpServerSpec", "endpointSpec"];
pub(super) const FIELDS: Fields = Fields {
    writable: &[
        "displayName",
        "description",
        "interfaces",
        "agentSpec",
        "agentSpec.type",
        "agentSpec.content",
        "mcpServerSpec",
        "mcpServerSpec.type",
        "mcpServerSpec.content",
        "endpointSpec",
        "endpointSpec.type",
    ],
    output: &["name", "registryResource", "createTime", "updateTime"],
};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Input {
    display_name: String,
    description: String,
    interfaces: Vec<Interface>,
    agent_spec: Option<Spec>,
    mcp_server_spec: Option<Spec>,
    endpoint_spec: Option<Spec>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Interface {
    url: String,
    protocol_binding: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Spec {
    r#type: Value,
    content: Value,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Card,
    BareAgent,
    Tools,
    BareServer,
    Endpoint,
}

/// What of a service goes into its document.
#[derive(PartialEq)]
struct Substance {
    kind: Kind,
    /// Null if there is none.
    content: Value,
    interfaces: Vec<Value>,
}

pub(super) async fn create(call: &Call<'_>) -> Result<Response> {
    let (group, query) = (Place::group_of(call)?, call.query());
    let id: ArtifactId = check_new_id("serviceId", input::parameter(&query, "serviceId"))?.parse()?;
    let mut input: Input = input::typed(FIELDS.body(call).await?)?;
    let substance = input.substance()?;
    let version = substance.version(json!({}))?;
    operate(call, "create", Services.resource_name(&group, &id), |Writer { app, caller }| async move {
        let new = || Revise::create(group.clone(), id.clone(), substance.kind.artifact_type());
        let plan = |_| std::future::ready(input.revise(new(), Some(version.clone())));
        app.catalog.revise(&caller, plan).await.map(Done::from)
    })
    .await
}

pub(super) async fn delete(call: &Call<'_>) -> Result<Response> {
    let target = Target::of(call)?;
    operate(call, "delete", target.name(), |writer| async move { writer.delete(&target, |_, _| Ok(())).await }).await
}

/// Only a change of the spec or the interfaces makes a version, so a flawed document can still be renamed.
pub(super) async fn updated(
    app: &App,
    reader: Reader<'_>,
    entry: &Arc<ArtifactEntry>,
    patch: &Patch,
) -> Result<Revise> {
    let shown = views::resource(app, reader, Services, entry).await?;
    let old = FIELDS.writable_part(serde_json::from_str(shown.get()).map_err(Error::internal)?);
    let mut new = patch.applied_to(old.clone());
    for spec in SPECS {
        if let Some(members) = new.get_mut(spec).and_then(Value::as_object_mut) {
            members.entry("type").or_insert_with(|| old[spec]["type"].clone());
        }
    }
    let (mut old, mut new): (Input, Input) = (input::typed(old)?, input::typed(new)?);
    let (before, after) = (old.substance()?, new.substance()?);
    if before.kind != after.kind {
        return Err(Error::bad_request("the spec of a service, and its type, never change; create another service"));
    }
    let version = if before == after { None } else { Some(after.version(document(app, entry).await?)?) };
    let (kept, mut revise) = (&entry.artifact.metadata, new.revise(Revise::update(entry), version)?);
    // What was shown may have been the document's own, which is not to be pinned.
    if !patch.writes("displayName") {
        revise.name.clone_from(&kept.name);
    }
    if !patch.writes("description") {
        revise.description.clone_from(&kept.description);
    }
    Ok(revise)
}

/// What is stored. It may hold more than a service shows, such as a server's packages.
async fn document(app: &App, entry: &ArtifactEntry) -> Result<Value> {
    let stored = match (&entry.latest, entry.scope.artifact_type) {
        (Some(latest), ArtifactType::McpServer) => listings::server(app, latest).await?.document().clone(),
        (Some(latest), ArtifactType::Endpoint) => {
            let bytes = app.catalog.content(latest).await?;
            syntax::text(&bytes).and_then(|text| syntax::json(&text)).unwrap_or_default()
        }
        _ => Value::Null,
    };
    Ok(if stored.is_object() { stored } else { json!({}) })
}

impl Input {
    fn substance(&mut self) -> Result<Substance> {
        use Kind::*;
        let specs = (self.agent_spec.take(), self.mcp_server_spec.take(), self.endpoint_spec.take());
        let (field, spec, names, kinds): (_, _, &[_], &[_]) = match specs {
            (Some(spec), None, None) => ("agentSpec.type", spec, &[NO_SPEC, CARD], &[BareAgent, Card]),
            (None, Some(spec), None) => ("mcpServerSpec.type", spec, &[NO_SPEC, TOOL_SPEC], &[BareServer, Tools]),
            (None, None, Some(spec)) => ("endpointSpec.type", spec, &[NO_SPEC], &[Endpoint]),
            _ => return Err(Error::bad_request(format!("a service has exactly one of {}", SPECS.join(", ")))),
        };
        let unspecified = || Error::bad_request(format!("{field} is required: {}", names.join(" or ")));
        let kind = kinds[input::choice(field, &spec.r#type, names)?.ok_or_else(unspecified)?];
        let mut content = Some(spec.content).filter(|content| *content != json!({})).unwrap_or_default();
        input::restore_integers(&mut content);
        let interfaces = self.interfaces.iter().map(Interface::document).collect::<Result<_>>()?;
        Ok(Substance { kind, content, interfaces })
    }

    fn revise(&self, base: Revise, version: Option<NewVersion>) -> Result<Revise> {
        input::check_length("displayName", &self.display_name, NAME_CHARACTERS)?;
        let strict_at = match base.artifact_type {
            ArtifactType::AgentCard => Some(""),
            // ADK takes a model's resource name for an endpoint's URL.
            ArtifactType::Endpoint if self.interfaces.iter().any(|each| each.url.starts_with("projects/")) => None,
            _ => Some("/interfaces/"),
        };
        let (name, description) = (input::filled(&self.display_name), input::filled(&self.description));
        Ok(Revise { name, description, version, strict_at, ..base })
    }
}

impl Interface {
    fn document(&self) -> Result<Value> {
        Ok(match input::choice("interfaces.protocolBinding", &self.protocol_binding, &BINDINGS)? {
            Some(place) => json!({"url": self.url, "protocolBinding": BINDINGS[place]}),
            None => json!({"url": self.url}),
        })
    }
}

impl Kind {
    fn artifact_type(self) -> ArtifactType {
        match self {
            Self::Card => ArtifactType::AgentCard,
            Self::Tools | Self::BareServer => ArtifactType::McpServer,
            Self::BareAgent | Self::Endpoint => ArtifactType::Endpoint,
        }
    }
}

impl Substance {
    /// `stored` is an object, whose other members stay.
    fn version(&self, mut stored: Value) -> Result<NewVersion> {
        self.check()?;
        match self.kind {
            Kind::Card => stored = self.content.clone(),
            Kind::Tools => stored["tools"] = self.content["tools"].clone(),
            Kind::BareAgent => stored["kind"] = "agent".into(),
            Kind::Endpoint => stored["kind"] = "endpoint".into(),
            Kind::BareServer => {}
        }
        if self.kind != Kind::Card {
            self.write_interfaces(&mut stored);
        }
        let bytes = serde_json::to_vec(&stored).map_err(Error::internal)?.into();
        Ok(NewVersion::of(Upload { bytes, media_type: reply::JSON.into(), references: Vec::new() }))
    }

    fn check(&self) -> Result<()> {
        let is_named = |tool: &Value| tool["name"].as_str().is_some_and(|name| !name.trim().is_empty());
        let lists_tools = || self.content["tools"].as_array().is_some_and(|tools| tools.iter().all(is_named));
        let fault = match self.kind {
            Kind::Card if !self.content.is_object() => "agentSpec.content must be an Agent Card",
            Kind::Card if !self.interfaces.is_empty() => {
                "with an Agent Card, interfaces must be empty: the card has them"
            }
            Kind::Tools if !lists_tools() => {
                "mcpServerSpec.content must be {\"tools\": […]}, and each tool needs a name"
            }
            Kind::Card | Kind::Tools => return Ok(()),
            _ if self.content.is_null() => return Ok(()),
            _ => "with NO_SPEC, content must be empty",
        };
        Err(Error::bad_request(fault))
    }

    /// A remote of a `server.json` that is still among the interfaces keeps its headers and variables.
    fn write_interfaces(&self, stored: &mut Value) {
        let mut others = self.interfaces.clone();
        if let Some(remotes) = stored.get_mut("remotes").and_then(Value::as_array_mut) {
            remotes.retain(|remote| self.interfaces.iter().any(|each| each["url"] == remote["url"]));
            others.retain(|each| remotes.iter().all(|remote| remote["url"] != each["url"]));
        }
        stored["interfaces"] = others.into();
    }
}
