//! Durable runs: the cost of a step, a wide fan-out, many runs at once, and runs per second beside LangGraph.

use std::io::Write;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use cardex_testkit::cards::card;
use cardex_testkit::workers::{Sent, Workers};
use serde_json::{Value, json};

use super::load::{Measure, Request, Target};
use super::nginx::Nginx;
use super::process::{self, LOAD_CORE, SERVER_CORE};
use super::registry::Registry;
use super::{Bench, heading, median};
use crate::tools;

const AT_ONCE: u32 = 64;
const LONG_CHAIN: usize = 51;
const FAN_OUT: usize = 100;
const CROWD: usize = 1000;

pub fn run(bench: &Bench) -> Result<()> {
    let (registry, _agent) = with_instant_agent(bench)?;
    let cardex = &registry.target;
    heading(&["Figure", "Measured"]);
    let (step, commit) = (step_millis(cardex)?, sync_millis()?);
    println!("| A step, with its commit and its call to an agent | {step:.2} ms |");
    println!("| A write and sync of the disk, alone | {commit:.2} ms |");
    println!("| A step beyond that sync | {:.2} ms |", step - commit);
    println!("| A fan-out to {FAN_OUT} agents that take 500 ms | {:.0} ms |", fan_out_millis(bench, cardex)?);
    println!("| {CROWD} runs, all in their first step at once, then three more | {:.2} s |", crowd_seconds(cardex)?);
    println!();
    heading(&["Four steps, 64 at once", Measure::COLUMNS]);
    println!("| Cardex | {} |", throughput(bench, cardex)?);
    Ok(())
}

/// It runs in its own process and has no server in front of it, which can only flatter it.
pub fn beside_langgraph(bench: &Bench) -> Result<()> {
    let peer = tools::root().join("xtask/peers/langgraph");
    let python = tools::python(&peer.join("requirements.txt"))?.join("python");
    let (registry, agent) = with_instant_agent(bench)?;
    let ours = throughput(bench, &registry.target)?;
    heading(&["Four steps, 64 at once", "CPU µs", "Runs per second", "Cardex is faster by"]);
    println!("| Cardex | {:.0} | {:.0} | |", ours.cpu_micros, ours.per_second);
    // `sync` commits each step before the next, as Cardex does. `async`, its default, does not wait.
    for durability in ["sync", "async"] {
        let once = |_| {
            let folder = tempfile::tempdir_in(tools::target_folder())?;
            let mut command = process::pinned(SERVER_CORE, &python);
            command.arg(peer.join("chain.py")).arg(&agent.target.url).arg(folder.path().join("checkpoints.db"));
            command.args([&AT_ONCE.to_string(), &bench.seconds.to_string(), durability]);
            let output = command.envs([("LANGSMITH_TRACING", "false"), ("LANGCHAIN_TRACING_V2", "false")]).output()?;
            let printed = String::from_utf8_lossy(&output.stdout);
            let (rate, cpu) =
                printed.trim().split_once(' ').with_context(|| String::from_utf8_lossy(&output.stderr).into_owned())?;
            Ok((rate.parse::<f64>()?, cpu.parse::<f64>()?))
        };
        let (rates, cpus): (Vec<_>, Vec<_>) = (0..bench.runs).map(once).collect::<Result<_>>()?;
        let (rate, cpu) = (median(rates), median(cpus));
        println!("| LangGraph, durability {durability} | {cpu:.0} | {rate:.0} | {:.1} |", ours.per_second / rate);
    }
    Ok(())
}

/// nginx, as the agent `bench/instant` that answers `done` to everything.
fn with_instant_agent(bench: &Bench) -> Result<(Registry, Nginx)> {
    let reply = json!({"message": {"messageId": "m", "role": "ROLE_AGENT", "parts": [{"text": "done"}]}});
    let agent = Nginx::start(LOAD_CORE, tempfile::tempdir()?, "", &format!("return 200 '{reply}';"))?;
    let mut card = card("instant", "1", &["s"]);
    card["supportedInterfaces"] =
        json!([{"url": agent.target.url, "protocolBinding": "HTTP+JSON", "protocolVersion": "1.0"}]);
    let registry = Registry::start(bench, 0, &[])?;
    publish(&registry.target, &card)?;
    Ok((registry, agent))
}

fn publish(cardex: &Target, document: &Value) -> Result<()> {
    cardex.send(&Request::post("/api/v1/groups/bench/entries", document)).map(drop)
}

/// Each step sends the caller's text and the answer before it.
fn publish_chain(cardex: &Target, name: &str, first: &str, length: usize) -> Result<()> {
    let step = |place: usize| match place.checked_sub(1) {
        None => json!({"id": "s0", "agent": format!("bench/{first}"), "message": "{{original}} {{original}}"}),
        Some(earlier) => {
            json!({"id": format!("s{place}"), "agent": "bench/instant", "message": format!("{{{{original}}}} {{{{s{earlier}}}}}")})
        }
    };
    publish(cardex, &json!({"name": name, "steps": Value::from_iter((0..length).map(step))}))
}

fn send(workflow: &str, waits: bool) -> Request {
    let message = json!({"messageId": "m", "role": "ROLE_USER", "parts": [{"text": "hi"}]});
    let body = json!({"message": message, "configuration": {"returnImmediately": !waits}});
    Request::post(format!("/gateway/agents/bench/{workflow}/message:send"), &body).header("A2A-Version", "1.0")
}

/// The median time of a run, as its caller sees it. Reading the reply is not counted.
fn run_millis(cardex: &Target, workflow: &str, count: u32) -> Result<f64> {
    let mut replies = Vec::new();
    let millis = timed(count, || cardex.send(&send(workflow, true)).map(|reply| replies.push(reply)))?;
    for reply in replies {
        let status = serde_json::from_slice::<Value>(&reply)?["task"]["status"].take();
        ensure!(status["state"] == "TASK_STATE_COMPLETED", "a run of {workflow} ended as {status}");
    }
    Ok(millis)
}

fn step_millis(cardex: &Target) -> Result<f64> {
    publish_chain(cardex, "short", "instant", 1)?;
    publish_chain(cardex, "long", "instant", LONG_CHAIN)?;
    Ok((run_millis(cardex, "long", 21)? - run_millis(cardex, "short", 21)?) / (LONG_CHAIN - 1) as f64)
}

/// The least that a commit can cost: one page written over an older one, and synced.
fn sync_millis() -> Result<f64> {
    let mut file = tempfile::tempfile_in(tools::target_folder())?;
    timed(200, || {
        std::io::Seek::rewind(&mut file)?;
        file.write_all(&[1; 4096])?;
        Ok(file.sync_all()?)
    })
}

fn fan_out_millis(bench: &Bench, cardex: &Target) -> Result<f64> {
    let workers = Workers::start(|sent| {
        std::thread::sleep(Duration::from_millis(500));
        sent.echo()
    });
    (0..FAN_OUT).try_for_each(|number| publish(cardex, &workers.card(&format!("slow-{number}"), "slow", false)))?;
    let step = json!({"id": "all", "find": {"group": "bench", "skill": "slow"}, "gather": "all"});
    publish(cardex, &json!({"name": "wide", "steps": [step]}))?;
    let millis = run_millis(cardex, "wide", bench.runs)?;
    ensure!(workers.sent("").len() == FAN_OUT * bench.runs as usize, "not every agent was asked once in each run");
    Ok(millis)
}

/// From when the first agent, which has held them all, lets them go.
fn crowd_seconds(cardex: &Target) -> Result<f64> {
    let workers = Workers::start(Sent::echo);
    workers.hold("gate");
    publish(cardex, &workers.card("gate", "gate", false))?;
    publish_chain(cardex, "crowd", "gate", 4)?;
    cardex.send_many(CROWD, 16, |_| send("crowd", false))?;
    cardex_testkit::eventually("all runs are in their first step", || workers.sent("gate").len() == CROWD);
    let began = Instant::now();
    workers.release("gate");
    wait_for_runs(cardex, "crowd")?;
    let seconds = began.elapsed().as_secs_f64();
    ensure!(count(cardex, "crowd", "COMPLETED")? == CROWD as u64, "not all {CROWD} runs completed");
    Ok(seconds)
}

fn throughput(bench: &Bench, cardex: &Target) -> Result<Measure> {
    publish_chain(cardex, "four", "instant", 4)?;
    let measure = bench.measure(cardex, &[send("four", true)], AT_ONCE)?;
    wait_for_runs(cardex, "four")?;
    let (completed, failed) = (count(cardex, "four", "COMPLETED")?, count(cardex, "four", "FAILED")?);
    ensure!(failed == 0 && completed >= measure.requests, "{completed} runs completed and {failed} failed");
    Ok(measure)
}

fn wait_for_runs(cardex: &Target, workflow: &str) -> Result<()> {
    while count(cardex, workflow, "SUBMITTED")? + count(cardex, workflow, "WORKING")? > 0 {
        std::thread::sleep(Duration::from_millis(50));
    }
    Ok(())
}

fn count(cardex: &Target, workflow: &str, state: &str) -> Result<u64> {
    let path = format!("/gateway/agents/bench/{workflow}/tasks?pageSize=1&status=TASK_STATE_{state}");
    cardex.json(&Request::get(path).header("A2A-Version", "1.0"))?["totalSize"].as_u64().context("no count came")
}

/// The median, in milliseconds.
fn timed(count: u32, mut work: impl FnMut() -> Result<()>) -> Result<f64> {
    let once = |_| {
        let began = Instant::now();
        work().map(|()| began.elapsed().as_secs_f64() * 1e3)
    };
    Ok(median((0..count).map(once).collect::<Result<_>>()?))
}
