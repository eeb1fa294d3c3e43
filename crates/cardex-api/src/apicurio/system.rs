//! What the registry says of itself and of the caller.

use cardex_catalog::{Result, Role};
use cardex_formats::ArtifactType;
use serde_json::json;

use crate::http::{Access, Call, Face, Response, reply};

pub(super) fn routes(face: &mut Face) {
    face.get("/system/info", Access::Open, info);
    face.get("/users/me", Access::Open, me);
    face.get("/admin/config/artifactTypes", Access::Read, artifact_types);
}

async fn info(_: &Call<'_>) -> Result<Response> {
    let description = "A registry of AI agents, with their schemas and prompts";
    reply::json(&json!({"name": "Cardex", "description": description, "version": env!("CARGO_PKG_VERSION")}))
}

async fn me(call: &Call<'_>) -> Result<Response> {
    let (name, has) = (&call.caller.name, |role| call.reader().role() >= Some(role));
    reply::json(&json!({
        "username": name,
        "displayName": name,
        "admin": has(Role::Admin),
        "developer": has(Role::Developer),
        "viewer": has(Role::Reader),
    }))
}

async fn artifact_types(_: &Call<'_>) -> Result<Response> {
    reply::json(&ArtifactType::ALL.iter().map(|name| json!({"name": name})).collect::<Vec<_>>())
}
