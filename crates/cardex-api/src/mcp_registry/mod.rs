//! The MCP Registry API.

mod items;
mod reads;
mod writes;

use cardex_catalog::query::{NamedServer, Release};
use cardex_catalog::{Error, Reader, Result, Thing};
use http::Method;
use serde_json::json;

use crate::Settings;
use crate::http::{Access, Call, Response, Routes, reply};

const SERVER: &str = "/servers/{serverName}";
const VERSION: &str = "/servers/{serverName}/versions/{version}";

pub(crate) fn routes(routes: &mut Routes) {
    // Copilot reads the first, and the publisher's command writes to the second.
    for base in ["/v0.1", "/v0"] {
        let face = &mut routes.face(base, render);
        face.get_from_any_origin("/servers", reads::list);
        face.get_from_any_origin(&format!("{SERVER}/versions"), reads::versions);
        face.get_from_any_origin(VERSION, reads::version);
        face.post("/publish", Access::Write, writes::publish);
        face.post("/auth/none", Access::Write, writes::log_in);
        face.put(VERSION, Access::Write, writes::replace);
        face.delete(VERSION, Access::Write, writes::delete);
        face.add(Method::PATCH, &format!("{SERVER}/status"), Access::Write, writes::set_status);
        face.add(Method::PATCH, &format!("{VERSION}/status"), Access::Write, writes::set_status);
    }
}

fn render(error: &Error, _: &Settings) -> Response {
    let mut body = json!({"error": error.message});
    if !error.problems.is_empty() {
        body["problems"] = json!(error.problems);
    }
    reply::with_status(reply::status(error.kind), reply::bytes(reply::JSON, body.to_string()))
}

/// The server in the path, and those of its releases that the path names: one, or else all, oldest first.
fn addressed<'a>(call: &Call, reader: Reader<'a>, with_deleted: bool) -> Result<(NamedServer<'a>, Vec<&'a Release>)> {
    let name = call.text_param("serverName")?;
    let no_server = || Error::not_found(Thing::Artifact, format_args!("server '{name:.200}'"));
    let server = reader.server(&name).ok_or_else(no_server)?;
    let mut releases = Vec::from_iter(server.releases.iter().filter(|release| with_deleted || !release.is_deleted));
    if releases.is_empty() {
        return Err(no_server());
    }
    if call.has_param("version") {
        let version = call.text_param("version")?;
        releases.retain(|release| is_version(release, &version));
        if releases.is_empty() {
            return Err(Error::not_found(Thing::Version, format_args!("version '{version:.255}' of server '{name}'")));
        }
    }
    Ok((server, releases))
}

fn is_version(release: &Release, version: &str) -> bool {
    if version == "latest" { release.is_latest } else { release.version == version }
}
