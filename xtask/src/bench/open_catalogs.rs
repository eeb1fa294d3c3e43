//! The open catalogs: the MCP Registry API, the skills index and ARD, at 100,000 entries.

use anyhow::{Result, ensure};
use cardex_testkit::skills::{server, skill};
use serde_json::{Value, json};

use super::Bench;
use super::catalog::USUAL;
use super::load::Request;
use super::nginx::comparison_heading;
use super::registry::Registry;

const SERVERS: usize = 80_000;
const SKILLS: usize = 10_000;
const GROUPS: usize = 500;
const SAMPLES: usize = 100;

pub fn run(bench: &Bench) -> Result<()> {
    let registry = Registry::start(bench, USUAL, &[])?;
    let target = &registry.target;
    target.send_many(SERVERS + SKILLS, 32, publish)?;
    let time = |operation: &str, request: &dyn Fn(usize) -> Request, holds: &dyn Fn(usize, &Value) -> bool| {
        // Spread over the whole catalog.
        let sample = |index: usize| index * 797;
        let requests: Vec<_> = (0..SAMPLES).map(sample).map(request).collect();
        let check = |index: usize, body: &[u8]| {
            ensure!(holds(sample(index), &serde_json::from_slice(body)?));
            Ok(())
        };
        bench.beside_nginx(operation, target, &requests, check).map(drop)
    };
    let length = |list: &Value| list.as_array().map_or(0, Vec::len);
    let in_path = |number| name(number).replace('/', "%2F");

    comparison_heading();
    time(
        "MCP Registry: a server's latest version",
        &|number| Request::get(format!("/v0.1/servers/{}/versions/latest", in_path(number))),
        &|number, answer| answer["server"]["name"] == name(number),
    )?;
    time(
        "MCP Registry: a page of 30, at any depth",
        &|number| Request::get(format!("/v0.1/servers?cursor={}.0", USUAL + number)),
        &|_, answer| length(&answer["servers"]) == 30,
    )?;
    time(
        "MCP Registry: a search by name",
        &|number| Request::get(format!("/v0.1/servers?search={}", in_path(number))),
        &|number, answer| length(&answer["servers"]) == 1 && answer["servers"][0]["server"]["name"] == name(number),
    )?;
    time(
        "Skills index: a group of 20",
        &|number| Request::get(format!("/team-{}/.well-known/agent-skills/index.json", number % GROUPS)),
        &|_, answer| length(&answer["skills"]) == SKILLS / GROUPS,
    )?;
    time(
        "ARD: a filtered page of 20",
        &|number| Request::get(format!("/.well-known/ard/agents?filter=capabilities%3D{}", tool(number))),
        &|_, answer| answer["total"] == SERVERS / GROUPS && length(&answer["items"]) == 20,
    )?;
    let search = |number| json!({"query": {"text": name(number), "filter": {"type": "mcp"}}});
    time(
        "ARD: a search by words",
        &|number| Request::post("/.well-known/ard/search", &search(number)),
        &|number, answer| answer["results"][0]["displayName"] == name(number),
    )?;
    let facets = json!({"resultType": {"facets": [{"field": "type"}]}});
    time("ARD: everything, counted by type", &|_| Request::post("/.well-known/ard/explore", &facets), &|_, answer| {
        answer["facets"]["type"]["buckets"][0]["count"] == SERVERS
    })
}

/// The servers come first, and then the skills.
fn publish(number: usize) -> Request {
    if number < SERVERS {
        return Request::post("/v0.1/publish", &server(&name(number), "1.0.0", &[&tool(number), "search", "fetch"]));
    }
    let path = format!("/api/v1/groups/team-{}/entries", number % GROUPS);
    Request { body: skill(&format!("skill-{number}"), "Follow these steps."), ..Request::post(path, &Value::Null) }
}

fn name(number: usize) -> String {
    format!("example.vendor{}/server-{number:05}", number % GROUPS)
}

fn tool(number: usize) -> String {
    format!("tool_{}", number % GROUPS)
}
