//! Each checker catches a fault that is planted for it.

use std::time::Duration;

use anyhow::Result;

use crate::checks::{self, Snapshot};
use crate::harness::*;
use crate::model::{Command, Model};
use crate::races::race_with_rival_skills;

/// What a server makes of three published entries after `damage` was done to its database.
struct Damaged {
    replica: Replica,
    before: Snapshot,
    after: Snapshot,
    model: Model,
    _site: Site,
}

fn damaged(damage: &str) -> Damaged {
    let (site, mut model) = (Site::sqlite(), Model::default());
    let replica = site.start();
    for entry in ["g/a", "g/b", "g/c"] {
        model.run(&replica, entry, &Command::Publish("1".into())).unwrap();
    }
    checks::all_is_well(&replica, &["g/b@1".into()]);
    let before = Snapshot::of(&replica);
    drop(replica);
    site.sql(damage);
    let replica = site.start();
    Damaged { after: Snapshot::of(&replica), replica, before, model, _site: site }
}

#[track_caller]
fn caught<T: std::fmt::Debug>(outcome: Result<T>, complaint: &str) {
    let error = outcome.unwrap_err().to_string();
    assert!(error.contains(complaint), "{error}");
}

#[test]
fn a_lost_write_is_caught() {
    let Damaged { replica, before, after, mut model, _site } =
        damaged("DELETE FROM cardex_records WHERE kind IN ('artifacts', 'versions') AND key = '2'");
    caught(checks::no_acknowledged_write_is_lost(&["g/b@1".into()], &after), "g/b@1");
    caught(checks::replicas_agree(&before, &after), "disagree");
    caught(checks::the_stream_leads_to_the_catalog(&replica.changes("0"), &after), "leads to");
    caught(model.agrees_with(&after), "other versions");
    caught(model.run(&replica, "g/b", &Command::Label("red".into())), "404");
}

#[test]
fn a_half_written_change_is_caught() {
    let it = damaged("DELETE FROM cardex_records WHERE kind = 'versions' AND key = '2'");
    caught(checks::no_change_is_half_written(&it.replica, &it.after), "without its version");
    let it = damaged("DELETE FROM cardex_contents");
    caught(checks::no_change_is_half_written(&it.replica, &it.after), "without its content");
}

#[test]
fn an_id_that_is_given_twice_is_caught() {
    let it = damaged("UPDATE cardex_records SET body = json_set(body, '$.global_id', 2) WHERE kind = 'counters'");
    it.replica.publish("g/d", "1").ok();
    caught(checks::no_id_is_given_twice(&Snapshot::of(&it.replica)), "globalId");
}

#[test]
fn a_gap_a_repeat_and_a_swap_in_the_stream_are_caught() {
    let it = damaged("DELETE FROM cardex_log WHERE revision = 2");
    let events = it.replica.changes("0");
    caught(checks::the_stream_has_each_change_once_in_order(&events, 0, 3), "[1, 3]");
    for order in [[1, 2, 2], [1, 3, 2]] {
        let events = order.map(|revision| serde_json::json!({"revision": revision}));
        caught(checks::the_stream_has_each_change_once_in_order(&events, 0, 3), "not each change");
    }
}

#[test]
fn a_rule_that_is_not_enforced_is_caught() {
    let site = Site::sqlite();
    let replicas = [site.start()];
    replicas[0].publish("g/unruled", "1").ok();
    caught(checks::there_is_one_winner(&race_with_rival_skills(&replicas, "g/unruled"), 400), "one winner");
}

#[test]
fn a_slow_spread_is_caught() {
    let delays = (0..100).map(|number| Duration::from_millis(if number < 2 { 251 } else { 1 }));
    caught(checks::changes_spread_in_time(delays.collect()), "251ms");
}
