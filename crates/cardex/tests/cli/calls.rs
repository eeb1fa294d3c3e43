//! A skill's address between real processes: `cardex call --skill`, `cardex calls`, and an agent that is killed.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use cardex_testkit::cards::card;
use cardex_testkit::eventually;
use cardex_testkit::process::Server;
use serde_json::{Value, json};

use crate::harness::{Desk, http};

const CALLERS: usize = 8;

/// Another registry's own agent, registered as `g/ID` with the skill `find`.
fn agent(desk: &Desk, id: &str) -> Desk {
    let (agent, mut card) = (Desk::with_server(), card(id, "1", &["find"]));
    card["supportedInterfaces"][0]["url"] = format!("{}/a2a", agent.server.as_ref().unwrap().url).into();
    let entries = format!("{}/api/v1/groups/g/entries", desk.server.as_ref().unwrap().url);
    http().post(entries).json(&card).send().unwrap().error_for_status().unwrap();
    agent
}

#[test]
fn a_skill_is_called_and_the_record_outlives_a_restart() {
    let mut desk = Desk::with_server();
    let _agent = agent(&desk, "a");
    assert_eq!(desk.run(&["call", "--skill", "find", "hello"]).status, 2);
    desk.run(&["call", "--skill", "g/other", "hello"]).refused("no agent in group 'g' has the skill 'other'");
    assert!(!desk.run(&["call", "--skill", "g/find", "find agents for weather"]).ok().is_empty());
    let server = desk.server.as_mut().unwrap();
    server.signal("TERM").unwrap();
    server.wait().unwrap();
    desk.server = Some(Server::start(&mut desk.command(&["serve"])).unwrap());

    let table = desk.run(&["calls", "--entry", "g", "--since", "1h"]).ok();
    assert!(table.contains("SendStreamingMessage find") && table.contains("NOT_FOUND"), "{table}");
    assert_eq!(desk.run(&["calls", "--outcome", "ok", "--json"]).json()["calls"][0]["entry"], "g/a");
}

#[test]
fn killing_one_of_two_agents_under_load_fails_only_the_calls_that_it_had_in_hand() {
    let desk = Desk::with_server();
    let (doomed, _survivor) = (agent(&desk, "a"), agent(&desk, "b"));
    let url = format!("{}/gateway/skills/g/find", desk.server.as_ref().unwrap().url);
    let message = json!({"messageId": "m", "role": "ROLE_USER", "parts": [{"text": "find agents for weather"}]});
    let send = json!({"jsonrpc": "2.0", "id": 1, "method": "SendMessage", "params": {"message": message}});
    let (sent, is_dead, is_over) = (AtomicUsize::new(0), AtomicBool::new(false), AtomicBool::new(false));
    let caller = || {
        let (http, mut failures) = (http(), Vec::new());
        while !is_over.load(SeqCst) {
            let began_after_the_kill = is_dead.load(SeqCst);
            let reply: Value = http.post(&url).json(&send).send().unwrap().json().unwrap();
            failures.extend(reply.get("error").map(|error| (began_after_the_kill, error["message"].to_string())));
            sent.fetch_add(1, SeqCst);
        }
        failures
    };
    let failures: Vec<_> = std::thread::scope(|scope| {
        let callers: Vec<_> = (0..CALLERS).map(|_| scope.spawn(caller)).collect();
        let go_on = std::panic::AssertUnwindSafe(|| {
            eventually("the load has begun", || sent.load(SeqCst) > 100);
            // Once it is stopped, it has calls in hand for certain: each caller's next call may go to it.
            doomed.server.as_ref().unwrap().signal("STOP").unwrap();
            let at_the_stop = sent.load(SeqCst);
            eventually("the other agent goes on", || sent.load(SeqCst) > at_the_stop + 50);
            drop(doomed);
            is_dead.store(true, SeqCst);
            let at_the_kill = sent.load(SeqCst);
            eventually("the load has gone on", || sent.load(SeqCst) > at_the_kill + 200);
        });
        let outcome = std::panic::catch_unwind(go_on);
        is_over.store(true, SeqCst);
        outcome.unwrap();
        callers.into_iter().flat_map(|caller| caller.join().unwrap()).collect()
    });
    assert!((1..=CALLERS).contains(&failures.len()), "{failures:?}");
    assert!(failures.iter().all(|(began_after, message)| !began_after && message.contains("g/a")), "{failures:?}");
    let recorded = desk.run(&["calls", "--outcome", "ok", "--limit", "100000", "--json"]).json();
    assert_eq!(recorded["calls"].as_array().unwrap().len(), sent.into_inner() - failures.len());
}
