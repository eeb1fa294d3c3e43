//! Discovery of MCP tools, and the published schemas of the AI types.

use cardex_catalog::query::{Discovery, Page, Paging};
use cardex_catalog::records::Millis;
use cardex_catalog::{ArtifactEntry, Error, GroupId, Result, Thing};
use cardex_formats::mcp_tool::ToolOutput;
use cardex_formats::{ArtifactType, Document, KeyKind, published_schema};
use http::HeaderValue;
use http::header::CONTENT_TYPE;
use serde::Serialize;

use super::{agents, replies};
use crate::http::{Access, Call, Face, Response, reply};

pub(super) fn routes(face: &mut Face) {
    face.get("/mcp-tools", Access::Visible, search);
    face.get("/mcp-tools/{groupId}/{artifactId}", Access::Visible, tool);
    face.get("/mcp-tools/{groupId}/{artifactId}/compatible", Access::Visible, compatible);
}

pub(super) fn schema_routes(face: &mut Face) {
    face.get("/schemas/{schemaType}/{version}", Access::Open, schema);
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ToolJson<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    group_id: Option<&'a GroupId>,
    artifact_id: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    title: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<&'a str>,
    owner: &'a str,
    created_on: Millis,
    parameters: Vec<&'a str>,
}

async fn search(call: &Call<'_>) -> Result<Response> {
    let query = call.query();
    let discovery = agents::filtered(&query, taking(query.all("parameter")))?;
    replies::list(&query, "tools", call.reader().discover(&discovery, &agents::paging(&query)?), ToolJson::of)
}

async fn tool(call: &Call<'_>) -> Result<Response> {
    agents::discovered(call, ArtifactType::McpTool).await
}

/// The other tools that can take this one's output. The index narrows them by name, so only likely ones are read.
async fn compatible(call: &Call<'_>) -> Result<Response> {
    let (query, reader) = (call.query(), call.reader());
    let paging = agents::paging(&query)?;
    let source = reader.discovered(ArtifactType::McpTool, &call.queried_version()?)?;
    let output = call.catalog().with_document(reader, source, ToolOutput::of).await??;
    let mut fed = Vec::new();
    if output.property_names().next().is_some() {
        let candidates = reader.discover(&taking(output.property_names()), &Paging::newest_first(0, usize::MAX)).items;
        for candidate in candidates.into_iter().filter(|other| other.artifact.number != source.version.artifact) {
            let (Some(latest), output) = (&candidate.latest, output.clone()) else { continue };
            let feeds = call.catalog().with_document(reader, latest, move |tool: &Document| output.feeds(tool)).await?;
            fed.extend(feeds.then_some(candidate));
        }
    }
    let page = Page { count: fed.len(), items: fed.into_iter().skip(paging.offset).take(paging.limit).collect() };
    replies::list(&query, "tools", page, ToolJson::of)
}

async fn schema(call: &Call<'_>) -> Result<Response> {
    let missing = || {
        Error::not_found(
            Thing::Other,
            "such schema; there are prompt-template, model-schema, mcp-tool and workflow, at v1",
        )
    };
    let schema = published_schema(&call.text_param("schemaType")?, &call.text_param("version")?).ok_or_else(missing)?;
    let mut response = reply::cacheable(call, "public, max-age=86400", schema.into());
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/schema+json"));
    Ok(response)
}

fn taking<'a>(parameters: impl Iterator<Item = &'a str>) -> Discovery<'a> {
    let with = parameters.map(|name| (KeyKind::Parameter, name)).collect();
    Discovery { artifact_type: Some(ArtifactType::McpTool), with, ..Discovery::default() }
}

impl<'a> ToolJson<'a> {
    fn of(entry: &'a ArtifactEntry) -> Self {
        let (artifact, tool) = (&entry.artifact, entry.description());
        Self {
            group_id: artifact.group.named(),
            artifact_id: &artifact.id,
            name: entry.display_name(),
            title: tool.and_then(|tool| tool.title.as_deref()),
            description: entry.display_description(),
            owner: &artifact.stamps.owner,
            created_on: artifact.stamps.created_on,
            parameters: tool.into_iter().flat_map(|tool| tool.values(KeyKind::Parameter)).collect(),
        }
    }
}
