//! Calls through the gateway with a key, a policy, a quota and audit on, beside nginx as a plain proxy to the same mock.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use cardex_testkit::cards::card;
use cardex_testkit::skills::server;
use reqwest::Method;
use serde_json::{Value, json};

use super::load::{Measure, READERS, Request, Target};
use super::nginx::Nginx;
use super::process::{self, LOAD_CORE, SERVER_CORE};
use super::registry::Registry;
use super::{Bench, grpc, heading, median};

const ADMIN_KEY: &str = "the-admin-key-of-this-benchmark";
const QUESTION: &str = "Please put this into German: the meeting has been moved to Thursday at ten, in the large room.";
const ANSWER: &str = "Die Besprechung wurde auf Donnerstag um zehn Uhr verlegt und findet im grossen Raum statt.";
const RELAY: &str = r#"proxy_pass http://mock; proxy_http_version 1.1; proxy_set_header Connection "";"#;
const STREAMS: u64 = 10_000;
/// The files that a process needs beside its streams.
const SPARE_FILES: u64 = 64;

pub fn run(bench: &Bench) -> Result<()> {
    let reply = json!({"jsonrpc": "2.0", "id": 1, "result": {"task": task("TASK_STATE_COMPLETED")}});
    let of_tool = json!({"jsonrpc": "2.0", "id": 1, "result": {"content": [{"type": "text", "text": ANSWER}]}});
    let replies = format!("location / {{ return 200 '{reply}'; }} location /mcp {{ return 200 '{of_tool}'; }}");
    let mock = Nginx::start(LOAD_CORE, tempfile::tempdir()?, "", &replies)?;
    let relay = format!("location / {{ {RELAY} }}");
    let proxy = Nginx::start(SERVER_CORE, tempfile::tempdir()?, &upstream(&mock), &relay)?;
    let (_registry, admin, cardex) = governed(bench)?;
    for id in ["plain", "inspected"] {
        register(&admin, id, "JSONRPC", &mock.target.url)?;
    }
    let mut tools = server("com.example/tools", "1.0.0", &["translate"]);
    tools["remotes"][0]["url"] = format!("{}/mcp", mock.target.url).into();
    admin.send(&Request::post("/api/v1/groups/g/entries?id=tools", &tools))?;
    let params = json!({"name": "translate", "arguments": {"text": QUESTION}});
    let tool_call = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
    let inspection =
        json!({"targets": ["g/inspected"], "detect": ["secrets", "personal", "injection"], "action": "redact"});
    admin.send(&put("inspections/all", &inspection))?;

    let legacy =
        json!({"kind": "message", "messageId": "m", "role": "user", "parts": [{"kind": "text", "text": QUESTION}]});
    let loads = [
        ("nginx as a plain proxy", &proxy.target, send("/", "SendMessage")),
        ("Cardex", &cardex, send("/gateway/agents/g/plain", "SendMessage")),
        ("Cardex, from 0.3 to 1.0", &cardex, call("/gateway/agents/g/plain", "message/send", legacy)),
        ("Cardex, with inspection", &cardex, send("/gateway/agents/g/inspected", "SendMessage")),
        ("Cardex, by skill", &cardex, send("/gateway/skills/g/plain", "SendMessage")),
        ("Cardex, an MCP tool", &cardex, Request::post("/gateway/mcp/g/tools", &tool_call)),
    ];
    for (name, target, request) in &loads {
        let reply = target.json(request)?;
        ensure!(reply["result"].to_string().contains(ANSWER), "{name}: {reply}");
    }
    let timed = loads.each_ref().map(|(_, target, request)| (*target, std::slice::from_ref(request)));
    let measures = bench.measure_in_turn(timed, READERS)?;
    require_recorded(&admin, &["plain", "inspected", "tools"], &measures[1..])?;

    let direct = median_millis(bench, &mock.target, &loads[0].2)?;
    heading(&["Through", Measure::COLUMNS, "Of nginx", "Median ms added"]);
    for ((name, target, request), measure) in loads.iter().zip(measures) {
        let (share, added) =
            (measures[0].cpu_micros / measure.cpu_micros, median_millis(bench, target, request)? - direct);
        println!("| {name} | {measure} | {share:.2} | {added:.3} |");
    }
    println!();
    over_grpc(bench, &mock)?;
    println!();
    open_streams(bench)
}

/// `json_rpc` is the mock that answers in that binding.
fn over_grpc(bench: &Bench, json_rpc: &Nginx) -> Result<()> {
    let (_registry, admin, cardex) = governed(bench)?;
    let [translated, direct] = ["plain", "grpc"].map(|id| grpc::Call::new(&format!("agents/g/{id}"), QUESTION));
    register(&admin, "plain", "JSONRPC", &json_rpc.target.url)?;

    // nginx has no way to answer with bytes after reading a request, except by fetching them.
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("reply"), translated.send(&cardex)?)?;
    let file = Nginx::start(LOAD_CORE, folder, "open_file_cache max=8;", "root .; default_type application/grpc;")?;
    let replies =
        format!("location / {{ rewrite ^ /reply break; proxy_method GET; {RELAY} add_trailer grpc-status 0; }}");
    let mock = Nginx::start_with_http2(LOAD_CORE, tempfile::tempdir()?, &upstream(&file), &replies)?;
    let relay = "location / { grpc_pass grpc://mock; }";
    let proxy = Nginx::start_with_http2(SERVER_CORE, tempfile::tempdir()?, &upstream(&mock), relay)?;
    register(&admin, "grpc", "GRPC", &mock.target.url)?;

    let names = ["nginx as a plain gRPC proxy", "Cardex, gRPC", "Cardex, from gRPC to JSON-RPC"];
    let loads = [(&proxy.target, &direct), (&cardex, &direct), (&cardex, &translated)];
    for (name, (target, call)) in names.iter().zip(loads) {
        ensure!(String::from_utf8_lossy(&call.send(target)?).contains(ANSWER), "{name}: no answer");
    }
    let measures = bench.in_turn(loads, |target, call| call.measure(bench, target))?;
    require_recorded(&admin, &["plain", "grpc"], &measures[1..])?;
    heading(&["Through", Measure::COLUMNS, "Of nginx"]);
    for (name, measure) in names.iter().zip(measures) {
        println!("| {name} | {measure} | {:.2} |", measures[0].cpu_micros / measure.cpu_micros);
    }
    Ok(())
}

/// Fewer are opened where the limit on open files is too low, since the gateway has two sockets for each.
fn open_streams(bench: &Bench) -> Result<()> {
    let count = STREAMS.min(rlimit::increase_nofile_limit(u64::MAX)?.saturating_sub(SPARE_FILES) / 2);
    let (agent, (_registry, admin, cardex)) = (TcpListener::bind("127.0.0.1:0")?, governed(bench)?);
    register(&admin, "streaming", "JSONRPC", &format!("http://{}", agent.local_addr()?))?;
    let request = send("/gateway/agents/g/streaming", "SendStreamingMessage").on_the_wire(&cardex);
    let event = json!({"jsonrpc": "2.0", "id": 1, "result": {"task": task("TASK_STATE_WORKING")}});
    let (before, _) = process::memory_mib(cardex.pid)?;
    let open = |_| {
        let mut caller = connect(&cardex)?;
        caller.write_all(request.as_bytes())?;
        let (mut called, _) = agent.accept()?;
        read_message(&mut BufReader::new(&called))?;
        write!(called, "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\ndata: {event}\n\n")?;
        let first = BufReader::new(&caller).lines().map_while(Result::ok).find(|line| line.starts_with("data:"));
        ensure!(first.is_some_and(|line| line.contains(ANSWER)), "a stream did not begin");
        Ok([caller, called])
    };
    let _streams = (0..count).map(open).collect::<Result<Vec<_>>>()?;
    let (_, after) = process::memory_mib(cardex.pid)?;
    heading(&["Open streams", "Peak MiB in all", "KiB for each"]);
    println!("| {count} | {after:.0} | {:.1} |", (after - before) * 1024.0 / count as f64);
    Ok(())
}

/// Also gives the registry as its admin and as a reader, for whom a policy and a quota hold.
fn governed(bench: &Bench) -> Result<(Registry, Target, Target)> {
    let registry = Registry::start(bench, 0, &[("CARDEX_AUTH_ADMIN_KEY", ADMIN_KEY)])?;
    let admin = registry.target.with_token(ADMIN_KEY);
    let key = admin.json(&Request::post("/api/v1/keys", &json!({"name": "caller", "role": "reader"})))?;
    let policy = json!({"effect": "allow", "when": "caller.name == 'caller' && operation != 'CancelTask'"});
    admin.send(&put("policies/callers", &policy))?;
    admin.send(&put("quotas/ample", &json!({"calls": 100_000_000, "concurrent": 2 * STREAMS})))?;
    let caller = registry.target.with_token(key["secret"].as_str().context("no key was made")?);
    Ok((registry, admin, caller))
}

fn upstream(mock: &Nginx) -> String {
    format!("upstream mock {{ server {}; keepalive 64; keepalive_requests 100000000; }}", address(&mock.target))
}

fn register(admin: &Target, id: &str, binding: &str, url: &str) -> Result<()> {
    let mut card = card(id, "1", &[id]);
    card["supportedInterfaces"][0]["protocolBinding"] = binding.into();
    (card["supportedInterfaces"][0]["url"], card["capabilities"]["streaming"]) = (url.into(), true.into());
    admin.send(&Request::post("/api/v1/groups/g/entries", &card)).map(drop)
}

/// The errors of JSON-RPC and gRPC have the status 200, so only the audit tells that there were none.
fn require_recorded(admin: &Target, ids: &[&str], measures: &[Measure]) -> Result<()> {
    let recorded = ids.iter().map(|id| good_calls(admin, id)).sum::<Result<u64>>()?;
    ensure!(recorded >= measures.iter().map(|measure| measure.requests).sum(), "only {recorded} calls were recorded");
    Ok(())
}

fn good_calls(admin: &Target, id: &str) -> Result<u64> {
    let traffic = admin.json(&Request::get(format!("/api/v1/groups/g/entries/{id}/traffic")))?;
    let total = |field| {
        traffic["points"].as_array().into_iter().flatten().filter_map(|point| point[field].as_u64()).sum::<u64>()
    };
    ensure!(total("errors") + total("refused") == 0, "not every call to {id} was answered");
    Ok(total("calls"))
}

/// Of calls made one at a time.
fn median_millis(bench: &Bench, target: &Target, request: &Request) -> Result<f64> {
    let (mut connection, request) = (BufReader::new(connect(target)?), request.on_the_wire(target));
    let (end, mut times) = (Instant::now() + Duration::from_secs(bench.seconds.into()), Vec::new());
    while Instant::now() < end {
        let began = Instant::now();
        connection.get_mut().write_all(request.as_bytes())?;
        read_message(&mut connection)?;
        times.push(began.elapsed().as_secs_f64() * 1e3);
    }
    Ok(median(times))
}

/// Reads past a request or a reply that states its length.
fn read_message(reader: &mut impl BufRead) -> Result<()> {
    let head = reader.lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let lengths = head.filter_map(|line| line.to_ascii_lowercase().strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; lengths.last().context("no length was stated")?];
    Ok(reader.read_exact(&mut body)?)
}

fn connect(target: &Target) -> Result<TcpStream> {
    let stream = TcpStream::connect(address(target))?;
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(Duration::from_secs(60)))?;
    Ok(stream)
}

fn address(target: &Target) -> &str {
    target.url.trim_start_matches("http://")
}

fn put(control: &str, terms: &Value) -> Request {
    Request { method: Method::PUT, ..Request::post(format!("/api/v1/{control}"), terms) }
}

fn send(path: &str, method: &str) -> Request {
    call(path, method, json!({"messageId": "m", "role": "ROLE_USER", "parts": [{"text": QUESTION}]}))
}

fn call(path: &str, method: &str, message: Value) -> Request {
    Request::post(path, &json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": {"message": message}}))
}

fn task(state: &str) -> Value {
    json!({
        "id": "0b9d6f0c-5a51-4b7e-8f43-6d2f0a7c91e4",
        "contextId": "c41f7e22-9b3a-4d08-a6c5-1e8b7d3f5a90",
        "status": {"state": state, "timestamp": "2027-01-01T12:00:00Z"},
        "artifacts": [{"artifactId": "answer", "parts": [{"text": ANSWER}]}],
    })
}
