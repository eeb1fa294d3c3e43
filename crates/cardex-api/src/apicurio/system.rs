//! What the registry says of itself and of the caller.

use cardex_catalog::{Result, Role};
use cardex_formats::ArtifactType;
use serde_json::json;

use crate::auth::{Mechanism, RoleSource};
use crate::http::{Access, Call, Face, Response, reply};

pub(super) fn routes(face: &mut Face) {
    face.get("/system/info", Access::Open, info);
    face.get("/system/uiConfig", Access::Open, ui_config);
    face.get("/users/me", Access::Open, me);
    face.get("/admin/config/artifactTypes", Access::Read, artifact_types);
}

async fn info(_: &Call<'_>) -> Result<Response> {
    let description = "A registry of AI agents, with their schemas and prompts";
    reply::json(&json!({"name": "Cardex", "description": description, "version": env!("CARGO_PKG_VERSION")}))
}

/// What Apicurio's web UI needs to sign users in, and to hide what is switched off.
async fn ui_config(call: &Call<'_>) -> Result<Response> {
    let (auth, catalog) = (&call.app.settings.auth, call.view.settings());
    let (kind, options) = match &auth.oidc {
        oidc if oidc.enabled => {
            let client = oidc.client_id.as_deref().unwrap_or_default();
            ("oidc", json!({"url": auth.issuer_urls().first(), "clientId": client, "scope": oidc.scope()}))
        }
        _ if auth.uses(Mechanism::Basic) => ("basic", json!({})),
        _ => ("none", json!({})),
    };
    reply::json(&json!({
        "ui": {"contextPath": "/", "navPrefixPath": ""},
        "auth": {
            "type": kind,
            "rbacEnabled": auth.is_on() && auth.roles.required,
            "obacEnabled": auth.is_on() && catalog.owner_only,
            "options": options,
        },
        "features": {
            "readOnly": catalog.read_only,
            "breadcrumbs": true,
            "roleManagement": auth.roles.source == RoleSource::Application,
            "settings": true,
            "deleteGroup": catalog.erase_groups,
            "deleteArtifact": catalog.erase_artifacts,
            "deleteVersion": catalog.erase_versions,
            "draftMutability": catalog.edit_drafts,
            "agents": call.app.settings.agent.enabled,
            "searchIndex": false,
        },
    }))
}

async fn me(call: &Call<'_>) -> Result<Response> {
    let (name, has) = (&call.caller.name, |role| call.reader().role() >= Some(role));
    reply::json(&json!({
        "username": name,
        "displayName": call.caller.identity().and_then(|identity| identity.display_name.as_deref()).unwrap_or(name),
        "admin": has(Role::Admin),
        "developer": has(Role::Developer),
        "viewer": has(Role::Reader),
    }))
}

async fn artifact_types(_: &Call<'_>) -> Result<Response> {
    reply::json(&ArtifactType::ALL.iter().map(|name| json!({"name": name})).collect::<Vec<_>>())
}
