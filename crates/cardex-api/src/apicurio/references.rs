//! The references of a version: outbound, inbound, and as a graph.

use cardex_catalog::records::Reference;
use cardex_catalog::references::{Direction, Node};
use cardex_catalog::{Result, VersionEntry};
use serde::Serialize;
use serde_json::{Value, json};

use super::content::{BY_KEY, content_key};
use super::{VERSION, params};
use crate::http::{Access, Call, Face, Response, reply};

const DIRECTIONS: &[(&str, &[Direction])] = &[
    ("OUTBOUND", &[Direction::Outbound]),
    ("INBOUND", &[Direction::Inbound]),
    ("BOTH", &[Direction::Outbound, Direction::Inbound]),
];

pub(super) fn routes(face: &mut Face) {
    face.get(&format!("{VERSION}/references"), Access::Visible, by_version);
    face.get(&format!("{VERSION}/references/graph"), Access::Visible, graph);
    for path in BY_KEY {
        face.get(&format!("{path}/references"), Access::Visible, by_key);
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ReferenceJson<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group_id: Option<&'a str>,
    pub artifact_id: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<&'a str>,
    pub name: &'a str,
}

impl<'a> ReferenceJson<'a> {
    pub fn of(Reference { group_id, artifact_id, version, name }: &'a Reference) -> Self {
        Self { group_id: group_id.as_deref(), artifact_id, version: version.as_deref(), name }
    }
}

async fn by_version(call: &Call<'_>) -> Result<Response> {
    list(call, call.reader().version(&params::version_path(call)?)?)
}

async fn by_key(call: &Call<'_>) -> Result<Response> {
    list(call, call.reader().holder(content_key(call)?)?)
}

fn list(call: &Call, entry: &VersionEntry) -> Result<Response> {
    if call.query().choice("refType", &[("OUTBOUND", false), ("INBOUND", true)])? == Some(true) {
        let users = call.reader().inbound(entry).into_iter().map(|one| ReferenceJson {
            group_id: one.user.scope.group.named().map(|id| &**id),
            artifact_id: &one.user.scope.id,
            version: Some(&one.user.version.id),
            name: one.name.unwrap_or_default(),
        });
        return reply::json(&users.collect::<Vec<_>>());
    }
    reply::json(&entry.version.content.references.iter().map(ReferenceJson::of).collect::<Vec<_>>())
}

async fn graph(call: &Call<'_>) -> Result<Response> {
    let (query, path) = (call.query(), params::version_path(call)?);
    let directions = query.choice("direction", DIRECTIONS)?.unwrap_or(&[Direction::Outbound]);
    let depth = Some(query.amount("depth", 3, 0..=usize::MAX)?).filter(|depth| *depth > 0).unwrap_or(usize::MAX);
    call.read_off_thread(move |reader| {
        let graph = reader.graph(reader.version(&path)?, directions, depth)?;
        let nodes: Vec<_> = graph.nodes.iter().enumerate().map(|(place, one)| node(one, place == 0)).collect();
        let edge = |(from, to, name): &(usize, usize, &str)| {
            json!({"sourceNodeId": nodes[*from]["id"], "targetNodeId": nodes[*to]["id"], "name": name})
        };
        let metadata = json!({
            "totalNodes": nodes.len(),
            "totalEdges": graph.edges.len(),
            "maxDepth": graph.depth,
            "hasCycles": graph.nodes.iter().any(|node| node.on_cycle),
        });
        let edges: Vec<_> = graph.edges.iter().map(edge).collect();
        reply::json(&json!({"root": nodes[0], "nodes": nodes, "edges": edges, "metadata": metadata}))
    })
    .await
}

fn node(node: &Node, is_root: bool) -> Value {
    let (group, artifact, version) = &node.coordinates;
    let mut json = json!({
        "id": format!("{group}:{artifact}:{version}"),
        "groupId": group,
        "artifactId": artifact,
        "version": version,
        "isRoot": is_root,
        "isCycleNode": node.on_cycle,
    });
    if let Some(entry) = node.entry {
        json["artifactType"] = entry.scope.artifact_type.name().into();
        entry.version.metadata.name.iter().for_each(|name| json["name"] = name.as_str().into());
    }
    json
}
