//! Discovery by `SendMessage`, beside the official Python SDK's server, which only echoes.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::load::{Measure, READERS, Request, Target};
use super::process::{self, Running, SERVER_CORE};
use super::registry::Registry;
use super::{Bench, catalog, heading};
use crate::tools;

const QUERIES: usize = 200;
const HITS: usize = 10;

pub fn discovery(bench: &Bench) -> Result<()> {
    let registry = Registry::start(bench, catalog::USUAL, &[])?;
    let (cardex, cards) = (&registry.target, catalog::numbered(catalog::USUAL));
    let (_process, python) = python_agent()?;
    let echo = [send("/", json!({"text": "echo"}))];
    ensure!(parts(&python, &echo[0])? == json!([{"text": "echo"}]), "the Python agent did not echo");

    let (mut by_skill, mut by_words) = (Vec::new(), Vec::new());
    process::wait_until_idle(cardex.pid)?;
    for card in &cards[..QUERIES] {
        let request = send("/a2a", json!({"data": {"skills": [card.skills[0]]}}));
        let found = &parts(cardex, &request)?[1]["data"];
        let count = cards.iter().filter(|other| other.skills.contains(&card.skills[0])).count();
        ensure!(found["count"] == count && found["hits"].as_array().map(Vec::len) == Some(count.min(HITS)), "{found}");
        by_skill.push(request);

        let request = send("/a2a", json!({"text": card.name}));
        let found = &parts(cardex, &request)?[1]["data"];
        ensure!(found["hits"][0].is_object(), "nothing was found for {}", card.name);
        by_words.push(request);
    }
    let [echoed, skill, words] =
        bench.measure_in_turn([(&python, &echo), (cardex, &by_skill), (cardex, &by_words)], READERS)?;
    heading(&["SendMessage", Measure::COLUMNS, "Times as fast"]);
    for (name, measure) in [("Python SDK, echo", echoed), ("Cardex, by skill", skill), ("Cardex, by words", words)] {
        println!("| {name} | {measure} | {:.1} |", echoed.cpu_micros / measure.cpu_micros);
    }
    Ok(())
}

fn send(path: &str, part: Value) -> Request {
    let message =
        json!({"messageId": "m", "role": "ROLE_USER", "parts": [part], "metadata": {"skill": "agent-discovery"}});
    let call = json!({"jsonrpc": "2.0", "id": 1, "method": "SendMessage", "params": {"message": message}});
    Request::post(path, &call).header("A2A-Version", "1.0")
}

/// Of the lone message that must be the reply.
fn parts(target: &Target, request: &Request) -> Result<Value> {
    let reply = target.json(request)?;
    reply.pointer("/result/message/parts").cloned().with_context(|| format!("no message came, but {reply}"))
}

/// The agent of the conformance suite.
fn python_agent() -> Result<(Running, Target)> {
    let suite = tools::root().join("conformance/a2a-1.0");
    let python = tools::python(&suite.join("requirements.txt"))?.join("python");
    let mut agent =
        Running(process::pinned(SERVER_CORE, python).arg(suite.join("agent.py")).stdout(Stdio::piped()).spawn()?);
    let mut addresses = String::new();
    BufReader::new(agent.0.stdout.take().context("no output")?).read_line(&mut addresses)?;
    let url = addresses.split_whitespace().next().context("the Python agent did not start")?;
    let target = Target::new(url.into(), agent.0.id());
    Ok((agent, target))
}
