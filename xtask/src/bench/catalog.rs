//! The main job: reading, finding and publishing cards, with memory and start-up.

use anyhow::{Result, ensure};
use rand::rngs::StdRng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use serde_json::Value;

use super::cards::{self, Card, MODES};
use super::load::{Measure, Request, Target, UNIQUE};
use super::nginx::{Nginx, comparison_heading};
use super::registry::{Registry, publish_request};
use super::{Bench, heading, load, median, process, search};

pub const USUAL: usize = 10_000;
pub const LARGE: usize = 100_000;
/// Other scenarios run without the search model.
const DEFAULTS: &[(&str, &str)] = &[(search::SETTING, search::MODEL)];
const WRITERS: u32 = 64;
const QUERIES: usize = 500;
const PAGE: usize = 20;

/// A search of `/.well-known/agents`, which can also be run against the cards themselves.
#[derive(Default)]
struct Filter {
    skill: Option<String>,
    streaming: Option<bool>,
    input_mode: Option<&'static str>,
    name: Option<String>,
    offset: usize,
}

pub fn reads(bench: &Bench) -> Result<()> {
    let (cards, mut memory) = (numbered(LARGE), Vec::new());
    comparison_heading();
    for count in [USUAL, LARGE] {
        let (cards, registry) = (&cards[..count], Registry::start(bench, count, DEFAULTS)?);
        let target = &registry.target;
        cards_by_id(bench, target, cards)?;
        pages(bench, &format!("A filtered page of 20, of {count}"), target, cards, &mixed_filters(&cards[..USUAL]))?;
        pages(bench, &format!("A page by part of a name, of {count}"), target, cards, &name_filters())?;
        memory.push((count, process::memory_mib(target.pid)?, process::mapped_mib(target.pid)?));
    }
    println!();
    heading(&["Cards", "Memory after those reads, MiB", "Peak", "Of it, the program's file"]);
    memory.iter().for_each(|(count, (now, peak), file)| println!("| {count} | {now:.0} | {peak:.0} | {file:.0} |"));
    Ok(())
}

pub fn publish(bench: &Bench) -> Result<()> {
    let registry = Registry::start(bench, USUAL, DEFAULTS)?;
    let requests = new_cards();
    let bodies: Vec<_> = numbered(USUAL).iter().map(|card| card.json.to_string().into_bytes()).collect();
    let (nginx, files) = Nginx::serving(&bodies)?;
    let read = bench.measure(&nginx.target, &files, load::READERS)?;

    heading(&["Writers", Measure::COLUMNS, "In nginx reads"]);
    let mut acknowledged = USUAL as u64;
    for writers in [WRITERS, 1] {
        let measure = bench.measure(&registry.target, &requests, writers)?;
        println!("| {writers} | {measure} | {:.1} |", measure.cpu_micros / read.cpu_micros);
        acknowledged += measure.requests;
    }
    // Those in flight when a run ends are stored, but not counted.
    let stored = registry.target.json(&Request::get("/.well-known/agents"))?["count"].as_u64().unwrap_or(0);
    ensure!(
        (acknowledged..=acknowledged + u64::from((WRITERS + 1) * bench.runs)).contains(&stored),
        "{stored} stored of {acknowledged}"
    );
    println!("\nAn nginx read took {:.1} µs. The catalog grew from {USUAL} to {stored} cards.", read.cpu_micros);
    Ok(())
}

pub fn start(bench: &Bench) -> Result<()> {
    heading(&["Cards", "Start to ready, s", "Memory once idle, MiB"]);
    for count in [0, USUAL, LARGE] {
        let (mut seconds, mut memory) = (Vec::new(), Vec::new());
        for _ in 0..bench.runs {
            let registry = Registry::start(bench, count, DEFAULTS)?;
            ensure!(
                registry.target.json(&Request::get("/.well-known/agents"))?["count"] == count,
                "not all cards were loaded"
            );
            process::wait_until_idle(registry.target.pid)?;
            seconds.push(registry.start.as_secs_f64());
            memory.push(process::memory_mib(registry.target.pid)?.0);
        }
        println!("| {count} | {:.3} | {:.0} |", median(seconds), median(memory));
    }
    Ok(())
}

/// Requests that each create a card with an id and content that nothing else has.
pub fn new_cards() -> Vec<Request> {
    let unique = |number| {
        let mut card = Card::numbered(LARGE + number);
        card.id = format!("{}-{UNIQUE}", card.id);
        card.json["documentationUrl"] = format!("https://docs.agents.example/{}", card.id).into();
        publish_request(&card)
    };
    (0..5000).map(unique).collect()
}

pub fn numbered(count: usize) -> Vec<Card> {
    (0..count).map(Card::numbered).collect()
}

/// Up to 10,000 of the cards, in random order.
pub fn cards_by_id(bench: &Bench, target: &Target, cards: &[Card]) -> Result<[Measure; 2]> {
    let sample = &shuffled(cards)[..cards.len().min(USUAL)];
    let requests: Vec<_> =
        sample.iter().map(|card| Request::get(format!("/.well-known/agents/{}/{}", card.group, card.id))).collect();
    bench.beside_nginx(&format!("A card by id, of {}", cards.len()), target, &requests, |index, body| {
        ensure!(body == sample[index].json.to_string().as_bytes());
        Ok(())
    })
}

pub fn filtered_pages(bench: &Bench, target: &Target, cards: &[Card]) -> Result<[Measure; 2]> {
    pages(bench, &format!("A filtered page of 20, of {}", cards.len()), target, cards, &mixed_filters(cards))
}

fn pages(bench: &Bench, operation: &str, target: &Target, cards: &[Card], filters: &[Filter]) -> Result<[Measure; 2]> {
    let requests: Vec<_> = filters.iter().map(Filter::request).collect();
    bench.beside_nginx(operation, target, &requests, |index, body| {
        let (filter, answer) = (&filters[index], serde_json::from_slice::<Value>(body)?);
        let count = cards.iter().filter(|card| filter.matches(card)).count();
        let agents = answer["agents"].as_array().map_or(&[][..], Vec::as_slice);
        ensure!(answer["count"] == count && agents.len() == count.saturating_sub(filter.offset).min(PAGE));
        let card = |agent: &Value| cards.get(agent["artifactId"].as_str()?.rsplit('-').next()?.parse::<usize>().ok()?);
        ensure!(agents.iter().all(|agent| card(agent).is_some_and(|card| filter.matches(card))));
        Ok(())
    })
}

fn shuffled(cards: &[Card]) -> Vec<&Card> {
    let mut cards: Vec<_> = cards.iter().collect();
    cards.shuffle(&mut StdRng::seed_from_u64(1));
    cards
}

/// Skills, capabilities, negated capabilities and modes, alone and together, each of which fills a page.
fn mixed_filters(cards: &[Card]) -> Vec<Filter> {
    let random = &mut StdRng::seed_from_u64(2);
    let filters = std::iter::repeat_with(|| Filter {
        skill: random.random_bool(0.8).then(|| cards::skill(random)),
        streaming: random.random_bool(0.6).then(|| random.random()),
        input_mode: random.random_bool(0.4).then(|| *MODES.choose(random).unwrap_or(&MODES[0])),
        name: None,
        offset: if random.random_bool(0.2) { PAGE * random.random_range(1..5) } else { 0 },
    });
    filters
        .filter(|filter| cards.iter().filter(|card| filter.matches(card)).count() >= filter.offset + PAGE)
        .take(QUERIES)
        .collect()
}

fn name_filters() -> Vec<Filter> {
    let random = &mut StdRng::seed_from_u64(3);
    (0..QUERIES / 5).map(|_| Filter { name: Some(cards::word(random)), ..Filter::default() }).collect()
}

impl Filter {
    fn request(&self) -> Request {
        let parameters = [
            self.skill.as_ref().map(|skill| format!("skill={skill}")),
            self.streaming.map(|streaming| format!("capability=streaming:{streaming}")),
            self.input_mode.map(|mode| format!("inputMode={mode}")),
            self.name.as_ref().map(|name| format!("name={name}")),
            (self.offset > 0).then(|| format!("offset={}", self.offset)),
        ];
        Request::get(format!("/.well-known/agents?{}", parameters.into_iter().flatten().collect::<Vec<_>>().join("&")))
    }

    fn matches(&self, card: &Card) -> bool {
        self.streaming.is_none_or(|streaming| card.streaming == streaming)
            && self.skill.as_ref().is_none_or(|skill| card.skills.contains(skill))
            && self.input_mode.is_none_or(|mode| card.input_modes.contains(&mode))
            && self.name.as_ref().is_none_or(|name| card.id.contains(name) || card.name.contains(name))
    }
}
