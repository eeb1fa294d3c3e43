//! One list of reads through every face, for a catalog of any size.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::Bench;
use super::cards::Card;
use super::load::{Request, Target};
use super::nginx::is_slow;
use super::registry::V3;

const SAMPLES: usize = 200;
const PAGE: usize = 20;
const GOOGLE: &str = "/v1/projects/-/locations/global";

/// Times requests that are made from numbers spread evenly below `range`.
pub struct Reads<'a> {
    pub bench: &'a Bench,
    pub target: &'a Target,
    pub of: String,
    pub range: usize,
}

/// The target holds `Card::numbered(0)` and so on up to `count`.
pub fn time_all(bench: &Bench, target: &Target, count: usize, of: String) -> Result<()> {
    let reads = Reads { bench, target, of, range: count - PAGE };
    [card_by_id, agents, artifacts, artifact_searches, google, ard, native].iter().try_for_each(|face| face(&reads))
}

pub fn card_by_id(reads: &Reads) -> Result<()> {
    let path = |Card { group, id, .. }| format!("/.well-known/agents/{group}/{id}");
    reads.time("A card by id", |number| path(card(number)), is_card)
}

pub fn full(member: &str) -> impl Fn(usize, &Value) -> bool {
    move |_, page| page[member].as_array().is_some_and(|items| items.len() == PAGE)
}

fn agents(reads: &Reads) -> Result<()> {
    let agents = |query: String| format!("/.well-known/agents?{query}");
    reads.time("Agents by skill", |number| agents(format!("skill={}", skill(number))), all_hold("agents", skill))?;
    reads.time("Agents at any depth", |number| agents(format!("offset={number}")), full("agents"))?;
    let negated = |number| agents(format!("capability=streaming:false&offset={}", number % 200));
    reads.time("Agents by a negated filter", negated, full("agents"))?;
    let part = |number| word(number)[1..].to_owned();
    reads.time("Agents by a substring", |number| agents(format!("name={}", part(number))), all_hold("agents", part))
}

fn artifacts(reads: &Reads) -> Result<()> {
    let below = |rest: &'static str| {
        move |number| format!("{V3}/groups/{}/artifacts/{}{rest}", card(number).group, card(number).id)
    };
    let is_own = |number, answer: &Value| answer["artifactId"] == card(number).id;
    reads.time("Apicurio: an artifact", below(""), is_own)?;
    reads.time("Apicurio: a version", below("/versions/branch=latest"), is_own)?;
    reads.time("Apicurio: its content", below("/versions/1.0.0/content"), is_card)?;
    reads.time("Apicurio: its versions", below("/versions"), |number, page| is_own(number, &page["versions"][0]))?;
    reads.time("Apicurio: its branches", below("/branches"), |number, page| is_own(number, &page["branches"][0]))?;
    for (family, path) in [("rules", "/rules"), ("references", "/versions/1.0.0/references?refType=INBOUND")] {
        reads.time(&format!("Apicurio: its {family}"), below(path), |_, list| *list == json!([]))?;
    }
    let by_id = |number| format!("{V3}/ids/globalIds/{}", number + 1);
    reads.time("Apicurio: content by global id", by_id, |_, card| card["skills"].is_array())
}

fn artifact_searches(reads: &Reads) -> Result<()> {
    let (search, own) = (|query: String| format!("{V3}/search/artifacts?{query}"), |number| card(number).id);
    let group = |number| card(number).group;
    let in_group = |number| format!("{V3}/groups/{}/artifacts", group(number));
    reads.time("Apicurio: a group by name", in_group, all_hold("artifacts", group))?;
    reads.time("Apicurio: by a name", |number| search(format!("name={}", own(number))), all_hold("artifacts", own))?;
    let wildcard = |number| search(format!("name={}*", word(number)));
    reads.time("Apicurio: by a wildcard", wildcard, all_hold("artifacts", word))?;
    let by_label = |number| search(format!("labels=agent_card:skill:{}", skill(number)));
    reads.time("Apicurio: by a label", by_label, |_, page| page["count"].as_u64() > Some(0))?;
    let sorted = |number| search(format!("orderby=name&offset={number}"));
    reads.time("Apicurio: sorted, at any depth", sorted, full("artifacts"))?;
    let versions = |number| format!("{V3}/search/versions?groupId={}&orderby=globalId&order=desc", group(number));
    reads.time("Apicurio: a group's versions", versions, all_hold("versions", group))
}

fn google(reads: &Reads) -> Result<()> {
    let project = |number| format!("/v1/projects/{}/locations/global/agents", card(number).group);
    let by_name = |number| format!("{}/{}", project(number), card(number).id);
    reads.time("Google: an agent", by_name, |number, agent| is_card(number, &agent["card"]["content"]))?;
    let in_project = |number| format!("{}?pageSize={PAGE}&orderBy=displayName", project(number));
    reads.time("Google: a project, sorted", in_project, all_hold("agents", |number| card(number).group))?;
    let filtered = |operation: &str, filter: &dyn Fn(usize) -> String, holds: &dyn Fn(usize, &Value) -> bool| {
        let path = |number| format!("{GOOGLE}/agents?pageSize={PAGE}&filter={}", filter(number));
        reads.time(&format!("Google: {operation}"), path, holds)
    };
    let url = |number| format!("/{}.agents.example/a2a", card(number).id);
    filtered("by skill", &|number| format!("skills.id:{}", skill(number)), &all_hold("agents", skill))?;
    filtered("without a skill", &|number| format!("-skills.id:{}", skill(number)), &full("agents"))?;
    filtered("by part of a name", &|number| format!("displayName:{}", word(number)), &all_hold("agents", word))?;
    filtered(
        "by the end of a URL",
        &|number| format!("protocols.interfaces.url=*{}", url(number)),
        &all_hold("agents", url),
    )?;
    let is_empty = |_, page: &Value| *page == json!({});
    filtered("changed since", &|number| format!("updateTime%3E{}-01-01", 3000 + number % 1000), &is_empty)?;
    filtered("by a range of versions", &|number| format!("version%3E2.{number}"), &is_empty)?;
    filtered("by what no index knows", &|number| format!("description%3Ezz{number}"), &is_empty)?;
    let text = |number| json!({"searchString": format!("displayName:{}", word(number))});
    let search = |number| Request::post(format!("{GOOGLE}/agents:search"), &text(number));
    reads.time_requests("Google: a ranked search", search, all_hold("agents", word))
}

fn ard(reads: &Reads) -> Result<()> {
    let list = |key: &'static str, value: fn(usize) -> String| {
        move |number| format!("/.well-known/ard/agents?filter={key}%3D{}", value(number))
    };
    reads.time("ARD: by skill", list("capabilities", skill), all_hold("items", skill))?;
    reads.time("ARD: by part of a name", list("displayName", word), all_hold("items", word))
}

fn native(reads: &Reads) -> Result<()> {
    let search = |query: String| format!("/api/v1/search?{query}");
    let entry = |Card { group, id, .. }| format!("/api/v1/groups/{group}/entries/{id}");
    reads.time("Own API: an entry", |number| entry(card(number)), |number, own| holds(own, &card(number).id))?;
    reads.time("Own API: by skill", |number| search(format!("skill={}", skill(number))), all_hold("hits", skill))?;
    reads.time("Own API: at any depth", |number| search(format!("offset={number}")), full("hits"))?;
    let ranked = |number| search(format!("q={}", card(number).id));
    reads.time("Own API: a ranked search", ranked, |number, found| found["hits"][0]["artifactId"] == card(number).id)
}

fn card(number: usize) -> Card {
    Card::numbered(number)
}

fn skill(number: usize) -> String {
    card(number).skills.swap_remove(0)
}

/// The first of a card's name.
fn word(number: usize) -> String {
    card(number).name.split(' ').next().unwrap_or_default().into()
}

fn is_card(number: usize, answer: &Value) -> bool {
    *answer == card(number).json
}

fn holds(item: &Value, text: &str) -> bool {
    item.to_string().contains(text)
}

/// The page is not empty, and each of its items holds the text.
fn all_hold(member: &str, text: impl Fn(usize) -> String) -> impl Fn(usize, &Value) -> bool {
    move |number, page| {
        let (items, text) = (page[member].as_array().filter(|items| !items.is_empty()), text(number));
        items.is_some_and(|items| items.iter().all(|item| holds(item, &text)))
    }
}

impl Reads<'_> {
    pub fn time(
        &self,
        operation: &str,
        path: impl Fn(usize) -> String,
        holds: impl Fn(usize, &Value) -> bool,
    ) -> Result<()> {
        self.time_requests(operation, |number| Request::get(path(number)), holds)
    }

    fn time_requests(
        &self,
        operation: &str,
        request: impl Fn(usize) -> Request,
        holds: impl Fn(usize, &Value) -> bool,
    ) -> Result<()> {
        if !self.bench.only.is_empty() && !self.bench.only.iter().any(|only| operation.contains(only)) {
            return Ok(());
        }
        // Checking all samples of a slow read would take minutes.
        let samples = if is_slow(self.target, &request(0))? { SAMPLES / 20 } else { SAMPLES };
        let number = |index: usize| index * self.range / samples;
        let requests: Vec<_> = (0..samples).map(number).map(request).collect();
        let check = |index: usize, body: &[u8]| {
            ensure!(holds(number(index), &serde_json::from_slice(body)?));
            Ok(())
        };
        self.bench.beside_nginx(&format!("{operation}, of {}", self.of), self.target, &requests, check).map(drop)
    }
}
