//! Google's API over the large catalog: reads by name, lists, filters and searches.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::Bench;
use super::cards::Card;
use super::catalog::{LARGE, numbered};
use super::load::Request;
use super::nginx::comparison_heading;
use super::registry::Registry;

const EVERYWHERE: &str = "/v1/projects/-/locations/global";
const QUERIES: usize = 50;
const PAGE: usize = 20;

pub fn reads(bench: &Bench) -> Result<()> {
    let (cards, registry) = (numbered(LARGE), Registry::start(bench, LARGE, &[("CARDEX_SEARCH_MODEL", "off")])?);
    let named: HashMap<_, _> = cards.iter().map(|card| (name(card), card)).collect();
    let sample: Vec<_> = cards.iter().step_by(LARGE / QUERIES).collect();
    // Each request is made from one card, and must find as many as `wanted` does, up to a page, and no others.
    let time = |operation: &str, request: &dyn Fn(&Card) -> Request, wanted: &dyn Fn(&Card, &Card) -> bool| {
        let requests: Vec<_> = sample.iter().map(|card| request(card)).collect();
        let check = |index: usize, body: &[u8]| {
            let answer: Value = serde_json::from_slice(body)?;
            let agents = answer["agents"].as_array().map_or(std::slice::from_ref(&answer), Vec::as_slice);
            ensure!(agents.len() == cards.iter().filter(|card| wanted(sample[index], card)).take(PAGE).count());
            agents.iter().try_for_each(|agent| {
                let card = named.get(agent["name"].as_str().unwrap_or_default()).context("an unknown agent")?;
                ensure!(wanted(sample[index], card) && agent["card"]["content"] == card.json);
                Ok(())
            })
        };
        bench.beside_nginx(&format!("{operation}, of {LARGE}"), &registry.target, &requests, check).map(drop)
    };
    let list = |place: &str, filter: String| Request::get(format!("{place}/agents?pageSize={PAGE}&filter={filter}"));
    let search = |text: String| Request::post(format!("{EVERYWHERE}/agents:search"), &json!({"searchString": text}));
    let word = |card: &Card| card.name.split(' ').next().unwrap_or_default().to_owned();

    comparison_heading();
    time("An agent by name", &|card| Request::get(format!("/v1/{}", name(card))), &|own, card| own.id == card.id)?;
    time(
        "A page of 20 in a project",
        &|card| list(&format!("/v1/projects/{}/locations/global", card.group), String::new()),
        &|own, card| own.group == card.group,
    )?;
    time("A page by skill", &|card| list(EVERYWHERE, format!("skills.id:{}", card.skills[0])), &|own, card| {
        card.skills.contains(&own.skills[0])
    })?;
    time("A page by part of a name", &|card| list(EVERYWHERE, format!("displayName:{}", word(card))), &|own, card| {
        card.name.contains(&word(own))
    })?;
    time("A search for a word in the name", &|card| search(format!("displayName:{}", word(card))), &|own, card| {
        card.name.split(' ').any(|part| part == word(own))
    })?;
    [("A filter by URL", "https://"), ("A filter that no index answers", "*/")].iter().try_for_each(|(name, start)| {
        let filter = |card: &Card| format!("protocols.interfaces.url={start}{}.agents.example/a2a", card.id);
        time(name, &|card| list(EVERYWHERE, filter(card)), &|own, card| own.id == card.id)
    })
}

fn name(card: &Card) -> String {
    format!("projects/{}/locations/global/agents/{}", card.group, card.id)
}
