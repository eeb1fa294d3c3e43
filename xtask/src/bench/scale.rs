//! The same reads at every size, on both databases, and on catalogs of unusual shapes.

use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};
use cardex_testkit::postgres::Database;
use serde_json::json;

use super::Bench;
use super::cards::Card;
use super::catalog::{LARGE, USUAL};
use super::faces::{Reads, card_by_id, full, time_all};
use super::load::{Request, Target};
use super::nginx::comparison_heading;
use super::registry::{Registry, V3, publish_request};

const SAMPLES: usize = 200;
const ADMIN_KEY: &str = "the-admin-key-of-this-benchmark";
const MANY: usize = 10_000;

pub fn sizes(bench: &Bench) -> Result<()> {
    comparison_heading();
    [1000, LARGE].into_iter().try_for_each(|count| {
        let registry = Registry::start(bench, count, &[])?;
        time_all(bench, &registry.target, count, count.to_string())
    })
}

pub fn million(bench: &Bench) -> Result<()> {
    comparison_heading();
    let registry = Registry::start(bench, 1_000_000, &[])?;
    time_all(bench, &registry.target, 1_000_000, "1000000".into())?;
    let memory = super::process::memory_mib(registry.target.pid)?.0;
    println!("\nIt started in {:.0} s, and takes {memory:.0} MiB.", registry.start.as_secs_f64());
    Ok(())
}

/// With authentication on, read by a key that may not see everything.
/// The database's own time is not counted, so look at the rate of publishes as well.
pub fn postgres(bench: &Bench) -> Result<()> {
    let database = Database::create().context("PostgreSQL is not installed")?;
    let settings = [("CARDEX_STORAGE_DATABASE_URL", &*database.url()), ("CARDEX_AUTH_ADMIN_KEY", ADMIN_KEY)];
    let registry = Registry::start(bench, 0, &settings)?;
    let admin = registry.target.with_token(ADMIN_KEY);
    admin.send_many(LARGE, 64, |number| publish_request(&Card::numbered(number)))?;
    let key = admin.json(&Request::post("/api/v1/keys", &json!({"name": "reader", "role": "reader"})))?;
    let reader = admin.with_token(key["secret"].as_str().context("no key was made")?);
    comparison_heading();
    time_all(bench, &reader, LARGE, format!("{LARGE} on PostgreSQL"))?;
    println!("| A publish, by 64 writers | | {} |", bench.measure(&admin, &super::catalog::new_cards(), 64)?);
    Ok(())
}

pub fn shapes(bench: &Bench) -> Result<()> {
    comparison_heading();
    let registry = Registry::start(bench, USUAL, &[("CARDEX_CATALOG_CONTENT_CACHE_MIB", "0")])?;
    let reads = Reads { bench, target: &registry.target, of: format!("{USUAL}, from the database"), range: USUAL };
    card_by_id(&reads)?;
    let registry = Registry::start(bench, USUAL, &[])?;
    [many_versions, many_groups, many_skills, during_writes].iter().try_for_each(|shape| shape(bench, &registry.target))
}

fn many_versions(bench: &Bench, target: &Target) -> Result<()> {
    let version = |number: usize| {
        let mut card = Card::numbered(0);
        (card.group, card.id) = ("shapes".into(), "old".into());
        card.json["version"] = format!("1.0.{number}").into();
        Request::post("/api/v1/groups/shapes/entries?id=old", &card.json)
    };
    target.send(&version(0))?;
    target.send_many(MANY - 1, 8, |number| version(number + 1))?;
    let reads = Reads { bench, target, of: format!("{MANY} versions"), range: MANY - 20 };
    let artifact = format!("{V3}/groups/shapes/artifacts/old");
    let by_version = |number| format!("{artifact}/versions/1.0.{number}/content");
    reads.time("A version", by_version, |number, card| card["version"] == format!("1.0.{number}"))?;
    reads.time("The latest", |_| "/.well-known/agents/shapes/old".into(), |_, card| card["version"].is_string())?;
    reads.time("A page at any depth", |number| format!("{artifact}/versions?offset={number}"), full("versions"))
}

fn many_groups(bench: &Bench, target: &Target) -> Result<()> {
    let in_own_group = |number| Card { group: format!("unit-{number}"), ..Card::numbered(LARGE + number) };
    target.send_many(MANY, 32, |number| publish_request(&in_own_group(number)))?;
    let reads = Reads { bench, target, of: format!("{MANY} groups"), range: MANY - 20 };
    reads.time("A page at any depth", |number| format!("{V3}/groups?offset={number}"), full("groups"))?;
    reads.time(
        "A group's artifacts",
        |number| format!("{V3}/groups/unit-{number}/artifacts"),
        |_, page| page["count"] == 1,
    )?;
    let project = |number| format!("/v1/projects/unit-{number}/locations/global/agents");
    reads.time("A project's agents", project, |_, page| page["agents"].as_array().is_some_and(|all| all.len() == 1))
}

fn many_skills(bench: &Bench, target: &Target) -> Result<()> {
    let mut card = Card { group: "shapes".into(), id: "wide".into(), ..Card::numbered(1) };
    let skill = |number| {
        let mut skill = Card::numbered(number).json["skills"][0].clone();
        skill["id"] = json!(format!("wide-{number}"));
        skill
    };
    card.json["skills"] = (0..1000).map(skill).collect();
    target.send(&publish_request(&card))?;
    let reads = Reads { bench, target, of: "1000 skills".into(), range: 1000 };
    reads.time("The card", |_| "/.well-known/agents/shapes/wide".into(), |_, answer| *answer == card.json)?;
    reads.time(
        "A page by one",
        |number| format!("/.well-known/agents?skill=wide-{number}"),
        |_, page| page["count"] == 1,
    )
}

/// The CPU time of the writes is counted too, and the writers take some of the load's core.
fn during_writes(bench: &Bench, target: &Target) -> Result<()> {
    let done = &AtomicBool::new(false);
    let requests: Vec<_> = (0..SAMPLES).map(|number| Card::numbered(number).skills[0].clone()).collect();
    let requests: Vec<_> =
        requests.iter().map(|skill| Request::get(format!("/.well-known/agents?skill={skill}"))).collect();
    std::thread::scope(|scope| {
        let write = |first: usize| {
            let numbers = (2 * LARGE + first..).step_by(8).take_while(|_| !done.load(Ordering::Relaxed));
            numbers.map(|number| target.send(&publish_request(&Card::numbered(number))).map(|_| 1)).sum::<Result<u32>>()
        };
        let (began, writers) =
            (std::time::Instant::now(), Vec::from_iter((0..8).map(|first| scope.spawn(move || write(first)))));
        let measure = bench.measure_while_busy(target, &requests);
        done.store(true, Ordering::Relaxed);
        let written =
            writers.into_iter().map(|writer| writer.join().expect("no writer panics")).sum::<Result<u32>>()?;
        let rate = f64::from(written) / began.elapsed().as_secs_f64();
        println!("| A page by skill, during {rate:.0} publishes a second | | {} |", measure?);
        Ok(())
    })
}
