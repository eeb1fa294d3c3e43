//! Apicurio Registry's v3 API and its well-known routes.

mod admin_access;
mod agents;
mod artifacts;
mod branches;
mod comments;
mod content;
mod documents;
mod errors;
mod groups;
mod params;
mod references;
mod replies;
mod requests;
mod rules;
mod search;
mod system;
mod tools;
mod transfer;
mod versions;

use crate::Settings;
use crate::http::Routes;

const BASE: &str = "/apis/registry/v3";
const GROUP: &str = "/groups/{groupId}";
const ARTIFACT: &str = "/groups/{groupId}/artifacts/{artifactId}";
const VERSION: &str = "/groups/{groupId}/artifacts/{artifactId}/versions/{versionExpression}";

pub(crate) fn routes(routes: &mut Routes, settings: &Settings) {
    let face = &mut routes.face(BASE, errors::render);
    groups::routes(face);
    artifacts::routes(face);
    versions::routes(face);
    content::routes(face);
    references::routes(face);
    documents::routes(face);
    comments::routes(face);
    branches::routes(face);
    rules::routes(face);
    search::routes(face);
    system::routes(face);
    admin_access::routes(face);
    transfer::routes(face);

    // The SDKs look for the well-known routes under the API's base, without the dot.
    for base in ["/.well-known", "/apis/registry/v3/well-known"] {
        let face = &mut routes.face(base, errors::render_well_known);
        if settings.agent.enabled {
            agents::routes(face);
        }
        if settings.apicurio.mcp_tools {
            tools::routes(face);
        }
        if settings.agent.enabled || settings.apicurio.mcp_tools {
            tools::schema_routes(face);
        }
    }
}
