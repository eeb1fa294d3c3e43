//! Writers racing on three replicas.

use cardex_testkit::cards::card;
use cardex_testkit::pgbouncer::PgBouncer;
use cardex_testkit::workers::{Sent, Workers};
use serde_json::{Value, json};

use crate::checks::{self, Snapshot};
use crate::harness::*;

const WRITERS: usize = 9;

fn version(id: &str, document: Value) -> Value {
    json!({"version": id, "content": {"content": document.to_string(), "contentType": "application/json"}})
}

fn race(replicas: &[Replica], path: &str, body: impl Fn(usize) -> Value + Sync) -> Vec<u16> {
    together(WRITERS, |writer| replicas[writer % replicas.len()].post(path, &body(writer)).status)
}

/// Each new version is compatible with the first, and lacks a skill of each of the others.
pub fn race_with_rival_skills(replicas: &[Replica], entry: &str) -> Vec<u16> {
    race(replicas, &format!("{}/versions", artifact(entry)), |writer| {
        version(&format!("2.{writer}"), card(entry, "2", &["a", &format!("skill-{writer}")]))
    })
}

fn race_for_everything(replicas: &[Replica]) {
    for round in 0..size(3, 50) {
        let statuses = race(replicas, &format!("{V3}/groups/g/artifacts"), |writer| {
            let first = version("1", card(&format!("id {round} {writer}"), "1", &["a"]));
            json!({"artifactId": format!("id-{round}"), "artifactType": "AGENT_CARD", "firstVersion": first})
        });
        checks::there_is_one_winner(&statuses, 409).unwrap();

        let statuses = race(replicas, &format!("{}/versions", artifact(&format!("g/id-{round}"))), |writer| {
            version("2", card(&format!("version {round} {writer}"), "2", &["a"]))
        });
        checks::there_is_one_winner(&statuses, 409).unwrap();

        let ruled = format!("g/ruled-{round}");
        replicas[0].publish(&ruled, "1").ok();
        let rule = json!({"ruleType": "COMPATIBILITY", "config": "BACKWARD"});
        replicas[1].post(&format!("{}/rules", artifact(&ruled)), &rule).ok();
        checks::there_is_one_winner(&race_with_rival_skills(replicas, &ruled), 400).unwrap();

        together(WRITERS, |writer| replicas[writer % 3].publish(&format!("g/own-{round}-{writer}"), "1").ok());
    }
    let last = replicas[0].publish("g/last", "1").ok();
    let snapshots: Vec<_> = replicas.iter().map(|replica| Snapshot::of(&replica.since(&last))).collect();
    assert_eq!(snapshots[0].versions.len(), size(3, 50) * (4 + WRITERS) + 1);
    checks::no_id_is_given_twice(&snapshots[0]).unwrap();
    snapshots.iter().for_each(|snapshot| checks::replicas_agree(snapshot, &snapshots[0]).unwrap());
    checks::the_stream_has_each_change_once_in_order(&replicas[2].changes("0"), 0, last.number()).unwrap();
}

#[test]
fn an_id_a_version_and_a_rule_each_have_one_winner() {
    let Some(site) = Site::postgres() else { return };
    race_for_everything(&together(3, |_| site.start()));
}

#[test]
fn all_that_holds_through_pgbouncer_in_transaction_mode() {
    let Some(site) = Site::postgres() else { return };
    let Some(bouncer) = PgBouncer::start(site.database()) else { return };
    let url = site.database().url_through(bouncer.port);
    race_for_everything(&together(3, |_| site.start_with(&["--database-url", &url])));
}

#[test]
fn a_replica_finds_by_id_what_another_has_just_made() {
    let Some(site) = Site::postgres() else { return };
    let (writer, reader) = (site.start(), site.start());
    for number in 0..20 {
        writer.publish(&format!("g/a{number}"), "1").ok();
        reader.get(&artifact(&format!("g/a{number}"))).ok();
    }
    reader.with("cardex-revision", "soon").get(&artifact("g/a1")).refused(400, "a revision is");
}

#[test]
fn a_replica_calls_and_runs_what_another_has_just_made() {
    let Some(site) = Site::postgres() else { return };
    let (writer, caller, workers) = (site.start(), site.start(), Workers::start(Sent::echo));
    let send = json!({"message": {"messageId": "m", "role": "ROLE_USER", "parts": [{"text": "x"}]}});
    for number in 0..5 {
        for address in ["agents", "skills"] {
            let name = format!("{address}{number}");
            writer.post("/api/v1/groups/g/entries", &workers.card(&name, &name, false)).ok();
            caller.post(&format!("/gateway/{address}/g/{name}/message:send"), &send).ok();
        }
        let workflow = json!({"name": format!("w{number}"), "steps": [{"id": "a", "agent": "g/agents0"}]});
        writer.post("/api/v1/groups/g/entries", &workflow).ok();
        caller.post("/api/v1/runs", &json!({"workflow": format!("g/w{number}"), "text": "x"})).ok();
    }
}
