//! The peers that install from PyPI, beside Cardex and nginx in one run.
//!
//! They run in a network namespace with only loopback, so that nothing of theirs can call home.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::cards::Card;
use super::load::{Measure, READERS, Request, Target, UNIQUE};
use super::nginx::comparison_heading;
use super::process::{self, Running, SERVER_CORE};
use super::registry::{Registry, publish_request};
use super::{Bench, catalog, heading};
use crate::tools;

const ISOLATED: &str = "BENCH_ISOLATED";
/// ContextForge takes six minutes to load 10,000, so it gets a smaller catalog, which can only flatter it.
const CONTEXTFORGE_AGENTS: usize = 300;
/// Both peers check a token, so Cardex does too.
const KEY: &str = "sk-only-for-benchmarks-4f9d2c7b1e6a8305-Zq";

/// What was measured of one server. A peer may lack an operation.
struct Figures {
    name: &'static str,
    cards: usize,
    operations: [Option<Measure>; 3],
    memory_mib: f64,
    start_seconds: f64,
}

/// A Python server on the server's core.
struct Peer {
    target: Target,
    start_seconds: f64,
    _process: Running,
}

pub fn run(bench: &Bench) -> Result<()> {
    let install = |name| tools::python(&tools::root().join(format!("xtask/peers/{name}/requirements.txt")));
    let (contextforge_programs, litellm_programs) = (install("contextforge")?, install("litellm")?);
    if std::env::var_os(ISOLATED).is_none() {
        let mut isolated = Command::new("unshare");
        isolated
            .args(["--map-root-user", "--net", "sh", "-c", r#"ip link set lo up && exec "$@""#, "sh"])
            .env(ISOLATED, "1");
        isolated.arg(std::env::current_exe()?).args(["bench", "peers", "--binary"]).arg(&bench.binary);
        return tools::run(isolated.args(["--seconds", &bench.seconds.to_string(), "--runs", &bench.runs.to_string()]));
    }
    let all = [cardex(bench)?, contextforge(bench, &contextforge_programs)?, litellm(bench, &litellm_programs)?];
    println!();
    heading(&["Operation", "Server", Measure::COLUMNS, "Cardex is faster by"]);
    for (index, operation) in ["A card by id", "A filtered page of 20", "A publish"].iter().enumerate() {
        let ours = all[0].operations[index].context("Cardex has every operation")?;
        for (name, measure) in all.iter().filter_map(|server| Some((server.name, server.operations[index]?))) {
            println!("| {operation} | {name} | {measure} | {:.0} |", measure.cpu_micros / ours.cpu_micros);
        }
    }
    println!();
    heading(&["Server", "Cards", "Memory, MiB", "Start, s"]);
    all.iter().for_each(|one| {
        println!("| {} | {} | {:.0} | {:.2} |", one.name, one.cards, one.memory_mib, one.start_seconds)
    });
    Ok(())
}

fn cardex(bench: &Bench) -> Result<Figures> {
    let registry = Registry::start(bench, 0, &[("CARDEX_AUTH_ADMIN_KEY", KEY)])?;
    let (target, cards) = (&registry.target.with_token(KEY), catalog::numbered(catalog::USUAL));
    target.send_many(cards.len(), 32, |number| publish_request(&cards[number]))?;
    comparison_heading();
    let ([by_id, _], [page, _]) =
        (catalog::cards_by_id(bench, target, &cards)?, catalog::filtered_pages(bench, target, &cards)?);
    let memory_mib = process::memory_mib(target.pid)?.0;
    let publish = bench.measure(target, &catalog::new_cards(), READERS)?;
    let operations = [by_id, page, publish].map(Some);
    Ok(Figures {
        name: "Cardex",
        cards: cards.len(),
        operations,
        memory_mib,
        start_seconds: registry.start.as_secs_f64(),
    })
}

fn contextforge(bench: &Bench, programs: &Path) -> Result<Figures> {
    let folder = tempfile::tempdir()?;
    let secrets = [
        "JWT_SECRET_KEY",
        "AUTH_ENCRYPTION_SECRET",
        "BASIC_AUTH_PASSWORD",
        "PLATFORM_ADMIN_PASSWORD",
        "DEFAULT_USER_PASSWORD",
    ];
    let settings = [
        ("SSRF_ALLOW_LOCALHOST", "true"),
        ("RATE_LIMITING_ENABLED", "false"),
        ("MCPGATEWAY_CATALOG_ENABLED", "false"),
        ("MCPGATEWAY_CATALOG_AUTO_HEALTH_CHECK", "false"),
    ];
    let variables = [&secrets.map(|name| (name, KEY))[..], &settings].concat();
    let peer = Peer::start(programs.join("mcpgateway"), &["--no-access-log"], &variables, &folder)?;
    let mut mint = Command::new(programs.join("python"));
    mint.args(["-m", "mcpgateway.utils.create_jwt_token", "--username", "admin@example.com", "--admin"]);
    let token = String::from_utf8(mint.envs(variables).current_dir(&folder).output()?.stdout)?;
    let target = &peer.target.with_token(token.lines().last().context("no token")?);

    // It takes a record of its own rather than a card; the skills become tags.
    let register = |card: &Card, name: &str| {
        let agent = json!({
            "name": name,
            "description": card.json["description"],
            "endpoint_url": "http://127.0.0.1:9/a2a",
            "agent_type": "jsonrpc",
            "tags": card.skills,
            "capabilities": card.json["capabilities"],
        });
        Request::post("/v1/a2a", &json!({"agent": agent}))
    };
    let cards = catalog::numbered(CONTEXTFORGE_AGENTS);
    let mut by_id = Vec::new();
    for card in &cards {
        let id = target.json(&register(card, &card.id))?["id"].clone();
        by_id.push(Request::get(format!("/v1/a2a/{}", id.as_str().context("no id")?)));
    }
    ensure!(target.json(&by_id[1])?["name"] == cards[1].id, "ContextForge gave another agent");
    let pages: Vec<_> =
        cards.iter().map(|card| Request::get(format!("/v1/a2a?limit=20&tags={}", card.skills[0]))).collect();
    let tagged = cards.iter().filter(|card| card.skills.contains(&cards[1].skills[0])).count();
    ensure!(target.json(&pages[1])?.as_array().map(Vec::len) == Some(tagged.min(20)), "ContextForge gave another page");
    let publishes: Vec<_> = cards.iter().map(|card| register(card, &format!("new-{UNIQUE}"))).collect();

    // With more connections, few requests would end within a run.
    let measure = |requests: &[Request]| bench.measure(target, requests, 4).map(Some);
    let operations = [measure(&by_id)?, measure(&pages)?, measure(&publishes)?];
    peer.figures("ContextForge", cards.len(), operations)
}

fn litellm(bench: &Bench, programs: &Path) -> Result<Figures> {
    let (folder, cards) = (tempfile::tempdir()?, catalog::numbered(catalog::USUAL));
    let agent = |card: &Card| {
        let mut params = card.json.clone();
        params["url"] = "http://127.0.0.1:9/a2a".into();
        json!({"agent_name": card.id, "agent_card_params": params})
    };
    let config =
        json!({"general_settings": {"master_key": KEY}, "agents": cards.iter().map(agent).collect::<Vec<Value>>()});
    std::fs::write(folder.path().join("config.yaml"), config.to_string())?;
    let variables = [("LITELLM_LOCAL_MODEL_COST_MAP", "True"), ("LITELLM_LOG", "ERROR")];
    let peer = Peer::start(
        programs.join("litellm"),
        &["--config", "config.yaml", "--telemetry", "False"],
        &variables,
        &folder,
    )?;
    let target = &peer.target.with_token(KEY);
    let by_id: Vec<_> = cards
        .iter()
        .step_by(97)
        .map(|card| Request::get(format!("/a2a/{}/.well-known/agent-card.json", card.id)))
        .collect();
    ensure!(target.json(&by_id[1])?["name"] == cards[97].name, "LiteLLM gave another card");
    peer.figures("LiteLLM", cards.len(), [Some(bench.measure(target, &by_id, 4)?), None, None])
}

impl Peer {
    fn start(program: PathBuf, arguments: &[&str], variables: &[(&str, &str)], folder: &TempDir) -> Result<Self> {
        let (port, log) = (process::free_port()?, folder.path().join("log"));
        let output = File::create(&log)?;
        let mut command = process::pinned(SERVER_CORE, program);
        command
            .args(arguments)
            .args(["--host", "127.0.0.1", "--port", &port.to_string()])
            .envs(variables.iter().copied());
        // Installing compiled nothing, and a peer's start should not include that every time.
        command.env_remove("PYTHONDONTWRITEBYTECODE").current_dir(folder).stdout(output.try_clone()?).stderr(output);
        let began = Instant::now();
        let process =
            Running::listening(&mut command, port).with_context(|| std::fs::read_to_string(log).unwrap_or_default())?;
        let target = Target::new(format!("http://127.0.0.1:{port}"), process.0.id());
        Ok(Self { target, start_seconds: began.elapsed().as_secs_f64(), _process: process })
    }

    fn figures(&self, name: &'static str, cards: usize, operations: [Option<Measure>; 3]) -> Result<Figures> {
        Ok(Figures {
            name,
            cards,
            operations,
            memory_mib: process::memory_mib(self.target.pid)?.0,
            start_seconds: self.start_seconds,
        })
    }
}
