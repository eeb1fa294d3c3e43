//! `kill -9` within the steps of runs and between them. The agents' own counts show what was repeated.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use cardex_testkit::eventually;
use cardex_testkit::receiver::Receiver;
use cardex_testkit::workers::{Answer, Sent, Workers};
use rand::prelude::*;
use serde_json::{Value, json};

use crate::harness::*;

const AGENTS: [&str; 4] = ["a", "b", "c", "d"];
/// Whether the agents stream, and so name their tasks, and whether the steps may be repeated.
const KINDS: [(&str, bool, bool); 3] = [("tasks", true, false), ("repeats", false, true), ("once", false, false)];

/// On SQLite one process, started again. On PostgreSQL two replicas, of which the other one goes on.
struct Fleet {
    site: Site,
    replicas: Vec<Replica>,
}

impl Fleet {
    /// For each kind, the workflow `KIND/chain` passes a text through the four agents.
    fn new(site: Site, workers: &Workers) -> Self {
        let site = site.with("CARDEX_AUTH_ADMIN_KEY", ADMIN_KEY);
        let replicas = Vec::from_iter((0..1 + usize::from(site.postgres.is_some())).map(|_| site.start()));
        for (kind, streams, repeatable) in KINDS {
            let publish = |document| replicas[0].post(&format!("/api/v1/groups/{kind}/entries"), &document).ok();
            AGENTS.iter().for_each(|agent| drop(publish(workers.card(agent, "s", streams))));
            let steps = AGENTS.iter().zip(["original", "a", "b", "c"]).map(|(agent, earlier)| {
                json!({"id": agent, "agent": format!("{kind}/{agent}"), "message": format!("{{{{{earlier}}}}}"), "repeatable": repeatable})
            });
            publish(json!({"name": "chain", "steps": Value::from_iter(steps)}));
        }
        Self { site, replicas }
    }

    fn start(&self, kind: &str, text: &str) -> String {
        let started =
            self.replicas[0].post("/api/v1/runs", &json!({"workflow": format!("{kind}/chain"), "text": text}));
        format!("/api/v1/runs/{}", started.ok().body["id"].as_str().unwrap())
    }

    fn kill(&mut self) {
        drop(self.replicas.remove(0));
        self.replicas.push(self.site.start());
    }

    fn once(&self, path: &str, holds: impl Fn(&Value) -> bool) -> Value {
        let read = || self.replicas[0].get(path).ok().body;
        eventually(&format!("{path} went on"), || holds(&read()));
        read()
    }

    fn ended(&self, path: &str) -> Value {
        self.once(path, |run| run["endedAt"].is_i64())
    }
}

/// What each agent was sent for the run that began with `text`.
fn sent_for(workers: &Workers, text: &str) -> [Vec<Sent>; 4] {
    AGENTS.map(|agent| workers.sent(agent).into_iter().filter(|sent| sent.text.contains(text)).collect())
}

/// One run of each kind is within each step, and so has just passed the boundary before it.
fn kill_within_each_step(site: Site) {
    let killed = std::sync::Arc::new(std::sync::OnceLock::new());
    let gate = killed.clone();
    let workers = Workers::start(move |sent| {
        if sent.text.contains(&format!("at {}>", sent.agent)) {
            gate.wait();
        }
        sent.echo()
    });
    let (mut fleet, mut runs) = (Fleet::new(site, &workers), Vec::new());
    for (kind, streams, _) in KINDS {
        for (place, agent) in AGENTS.iter().enumerate() {
            let text = format!("<{kind} at {agent}>");
            let path = fleet.start(kind, &text);
            eventually("the step began", || !sent_for(&workers, &text)[place].is_empty());
            fleet.once(&path, |run| !streams || run["steps"][place]["calls"][0]["taskId"].is_string());
            runs.push((kind, place, text, path));
        }
    }
    fleet.kill();
    killed.set(()).unwrap();
    for (kind, place, text, path) in runs {
        let (run, sent) = (fleet.ended(&path), sent_for(&workers, &text));
        let expected = |step| match kind {
            "repeats" if step == place => 2,
            "once" if step > place => 0,
            _ => 1,
        };
        assert_eq!(sent.each_ref().map(Vec::len), [0, 1, 2, 3].map(expected), "{text}: {run}");
        assert!(sent[place].iter().all(|one| one.message_id == sent[place][0].message_id), "{sent:?}");
        match kind {
            "once" => assert!(run["error"].as_str().unwrap().contains("the step is not repeatable"), "{run}"),
            _ => assert_eq!(run["output"], format!("d(c(b(a({text}))))"), "{run}"),
        }
    }
}

/// With many runs that move all the time, a kill also meets some between an answer, its commit and the next message.
fn kill_at_random_moments(site: Site) {
    let workers = Workers::start(|sent| {
        std::thread::sleep(Duration::from_millis(rand::random_range(0..30)));
        sent.echo()
    });
    let (mut fleet, mut random, mut runs) = (Fleet::new(site, &workers), StdRng::seed_from_u64(seed()), Vec::new());
    // What each agent had been sent for a run when its step was seen to be committed.
    let mut committed = HashMap::new();
    for round in 0..size(2, 25) {
        let (before, wanted) = (workers.sent("").len(), random.random_range(1..60));
        let started = together(24, |number| {
            let (kind, text) = (KINDS[number % 3].0, format!("<{round}-{number}>"));
            (kind, fleet.start(kind, &text), text)
        });
        eventually("the runs are under way", || workers.sent("").len() >= before + wanted);
        fleet.kill();
        for (_, path, text) in &started {
            let (run, sent) = (fleet.replicas[0].get(path).ok().body, sent_for(&workers, text));
            let done = (0..4).filter(|place| run["steps"][place]["state"] == "completed");
            committed.extend(done.map(|place| ((text.clone(), place), run["steps"][place].clone())).map(
                |(key, step)| {
                    let count = sent[key.1].len();
                    (key, (step, count))
                },
            ));
        }
        runs.extend(started);
    }
    let (mut repeated, mut refused) = (0, 0);
    for (kind, path, text) in &runs {
        let (run, sent) = (fleet.ended(path), sent_for(&workers, text));
        for (place, sent) in sent.iter().enumerate() {
            let ids: HashSet<_> = sent.iter().map(|one| &one.message_id).collect();
            assert!(ids.len() <= 1 && (sent.len() <= 1 || *kind == "repeats"), "{sent:?}");
            let was = committed.get(&(text.clone(), place));
            assert!(was.is_none_or(|(step, count)| *step == run["steps"][place] && *count == sent.len()), "{run}");
            repeated += sent.len().saturating_sub(1);
        }
        match run["error"].as_str() {
            None => assert_eq!(run["output"], format!("d(c(b(a({text}))))"), "{run}"),
            Some(error) => assert!(*kind != "repeats" && error.contains("the step is not repeatable"), "{run}"),
        }
        refused += usize::from(run["error"].is_string());
    }
    println!("{} runs: {repeated} messages sent again, {refused} runs failed rather than repeat one", runs.len());
}

#[test]
fn a_kill_within_any_step_repeats_only_what_it_may() {
    Site::both().for_each(kill_within_each_step);
}

#[test]
fn no_committed_step_is_repeated_whenever_the_kill_comes() {
    Site::both().for_each(kill_at_random_moments);
}

#[test]
fn a_run_that_asks_is_answered_after_a_kill() {
    for site in Site::both() {
        let workers = Workers::start(|sent| match (sent.agent.as_str(), sent.is_answer) {
            ("b", false) => Answer::State("INPUT_REQUIRED", "Which?"),
            _ => sent.echo(),
        });
        let mut fleet = Fleet::new(site, &workers);
        let path = fleet.start("once", "x");
        fleet.once(&path, |run| run["question"] == "Which?");
        fleet.kill();
        let run = fleet.replicas[0].post(&format!("{path}/answer"), &json!({"text": "42", "wait": true})).ok().body;
        assert_eq!((&run["output"], workers.sent("a").len()), (&json!("d(c(b(42)))"), 1));
        let listed = fleet.replicas[0].get("/api/v1/runs?state=completed").ok().body;
        assert_eq!(listed["runs"][0]["id"], run["id"]);
    }
}

#[test]
fn a_shutdown_waits_for_a_step_that_could_not_be_picked_up() {
    for site in Site::both() {
        let workers = Workers::start(Sent::echo);
        workers.hold("b");
        let mut fleet = Fleet::new(site, &workers);
        let path = fleet.start("once", "x");
        eventually("the step began", || !workers.sent("b").is_empty());
        fleet.replicas[0].server.signal("TERM").unwrap();
        eventually("it is stopping", || !fleet.replicas[0].get("/health/ready").is_ok());
        workers.release("b");
        assert!(fleet.replicas[0].server.wait().unwrap().success());
        fleet.kill();
        assert_eq!((&fleet.ended(&path)["output"], workers.sent("").len()), (&json!("d(c(b(a(x))))"), 4));
    }
}

#[test]
fn a_shutdown_waits_for_the_push_notifications_that_are_queued() {
    let (workers, webhook) = (Workers::start(Sent::echo), Receiver::start());
    let mut fleet = Fleet::new(Site::sqlite(), &workers);
    let replica = &mut fleet.replicas[0];
    let message = json!({"messageId": "m", "role": "ROLE_USER", "parts": [{"text": "x"}]});
    let send = json!({"message": message, "configuration": {"taskPushNotificationConfig": {"url": webhook.url}}});
    replica.post("/gateway/agents/once/chain/message:send", &send).ok();
    replica.server.signal("TERM").unwrap();
    eventually("it is stopping", || !replica.get("/health/ready").is_ok());
    let takes_the_last = || {
        let request = webhook.next();
        let state = request.json()["statusUpdate"]["status"]["state"].take();
        request.answer("200 OK");
        state == "TASK_STATE_COMPLETED"
    };
    eventually("the end of the run is posted", takes_the_last);
    assert!(replica.server.wait().unwrap().success());
}
