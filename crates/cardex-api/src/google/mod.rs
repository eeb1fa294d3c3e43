//! Google's Agent Registry API, over REST.

mod bindings;
mod errors;
mod input;
mod lists;
mod names;
mod narrowing;
mod operations;
mod paging;
mod places;
mod query;
mod services;
mod skills;
mod subjects;
mod views;
mod writes;

use http::Method;

use crate::http::Access::{Read, Visible, Write};
use crate::http::Routes;

const PLACE: &str = "/projects/{project}/locations/{location}";

/// By which a binding names an agent or an MCP server.
pub(crate) fn urn(scope: &cardex_catalog::Scope) -> String {
    match scope.artifact_type {
        cardex_formats::ArtifactType::McpServer => names::Collection::McpServers.urn(scope),
        _ => names::Collection::Agents.urn(scope),
    }
}

pub(crate) fn routes(routes: &mut Routes) {
    let at = |path: &str| format!("{PLACE}/{path}");
    for base in ["/v1", "/v1alpha"] {
        let face = &mut routes.face(base, errors::render);
        face.get("/projects/{project}/locations", Visible, places::locations);
        face.get(PLACE, Visible, places::location);
        face.get(&at("publishers"), Visible, places::publishers);
        face.get(&at("publishers/{id}"), Visible, places::publisher);

        for collection in names::Collection::ALL.map(names::Collection::name) {
            face.get(&at(collection), Visible, lists::list);
            face.get(&at(&format!("{collection}/{{id}}")), Visible, views::get);
        }
        for collection in ["agents", "mcpServers", "skills"] {
            face.post(&at(&format!("{collection}:search")), Visible, lists::search);
        }
        face.post(&at("services"), Write, services::create);
        face.add(Method::PATCH, &at("services/{id}"), Write, writes::update);
        face.delete(&at("services/{id}"), Write, services::delete);

        face.get(&at("skills:search"), Visible, lists::search);
        face.post(&at("skills"), Write, skills::create);
        face.add(Method::PATCH, &at("skills/{id}"), Write, writes::update);
        face.delete(&at("skills/{id}"), Write, skills::delete);
        face.get(&at("skills/{id}/revisions"), Visible, skills::revisions::list);
        face.post(&at("skills/{id}/revisions"), Write, skills::revisions::create);
        face.get(&at("skills/{id}/revisions/{revision}"), Visible, skills::revisions::get);
        face.delete(&at("skills/{id}/revisions/{revision}"), Write, skills::revisions::delete);
        face.get(&at("findings"), Visible, skills::findings::list);
        face.get(&at("findings/{id}"), Visible, skills::findings::get);

        face.get(&at("bindings"), Read, bindings::list);
        face.get(&at("bindings:fetchAvailable"), Read, bindings::available);
        face.post(&at("bindings"), Write, bindings::create);
        face.get(&at("bindings/{id}"), Read, bindings::get);
        face.add(Method::PATCH, &at("bindings/{id}"), Write, bindings::update);
        face.delete(&at("bindings/{id}"), Write, bindings::delete);

        face.get(&at("operations"), Read, operations::list);
        face.get(&at("operations/{id}"), Read, operations::get);
        face.post(&at("operations/{id}"), Write, operations::cancel);
        face.delete(&at("operations/{id}"), Write, operations::delete);

        face.get(&at("aiApplications"), Read, errors::tied_to_google);
        face.get(&at("aiApplications/{*rest}"), Read, errors::tied_to_google);
        face.get(&at("skillEncryptionSpec"), Read, errors::tied_to_google);
        face.add(Method::PATCH, &at("skillEncryptionSpec"), Write, errors::tied_to_google);
        // These are `:setIamPolicy` and `:testIamPermissions`.
        face.post(&at("aiApplications/{*rest}"), Write, errors::tied_to_google);
        face.post(&at("skills/{id}"), Write, errors::tied_to_google);
    }
}
