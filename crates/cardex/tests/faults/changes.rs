//! The change stream, and `cardex watch`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use cardex_testkit::eventually;
use cardex_testkit::postgres::free_port;
use serde_json::Value;

use crate::checks::{self, entry, text};
use crate::harness::*;

/// Each entry of each event, as `added g/a@1`.
pub fn told(events: &[Value]) -> Vec<String> {
    let line = |change: &Value| {
        let version = change["version"].as_str().map(|version| format!("@{version}")).unwrap_or_default();
        format!("{} {}{version}", text(&change["change"]), entry(change))
    };
    events.iter().flat_map(|event| items(&event["entries"])).map(line).collect()
}

#[test]
fn pages_and_streams_tell_the_same_and_resume_anywhere() {
    let site = Site::sqlite();
    let replica = site.start();
    let (stream, of_one_group) = (replica.watch(""), replica.watch("group=h&type=AGENT_CARD"));
    replica.publish("g/a", "1").ok();
    let second = replica.publish("g/a", "2").ok();
    replica.label("g/a", "colour", "a-shade-that-is-not-logged").ok();
    replica.delete("/api/v1/groups/g/entries/a").ok();
    replica.publish("g/a", "2").ok();
    replica.publish("h/b", "1").ok();

    let events = replica.changes("0");
    let all = ["added g/a@1", "updated g/a@2", "updated g/a@2", "removed g/a", "added g/a@2", "added h/b@1"];
    assert_eq!(told(&events), all);
    assert_eq!(stream.take(6).collect::<Vec<_>>(), events);
    assert_eq!(of_one_group.take(1).collect::<Vec<_>>(), events[5..]);
    assert_eq!([replica.changes(&second.revision), replica.changes("2")], [&events[2..]; 2]);
    assert_eq!(replica.with("last-event-id", &second.revision).watch("after=0").next().unwrap(), events[2]);
    assert!(!format!("{events:?}").contains("not-logged") && events[3]["audit"]["action"] == "artifact.retire");

    replica.get("/api/v1/changes?after=7").refused(410, "not of this catalog's history");
    replica.get("/api/v1/changes?after=2-abc").refused(410, "not of this catalog's history");
    replica.get("/api/v1/changes?after=-1").refused(400, "a revision is");
}

#[test]
fn a_cursor_from_before_the_retained_log_is_gone() {
    for site in Site::both() {
        let replica = site.start();
        let replies = ["1", "2", "3", "4"].map(|version| replica.publish("g/a", version).ok());
        // It ends gracefully, and so leaves the lease free.
        let mut server = replica.server;
        server.signal("TERM").and_then(|()| server.wait()).unwrap();
        site.sql("UPDATE cardex_log SET at = 0 WHERE revision < 4");
        let replica = site.start();
        eventually("the log is pruned", || replica.server.log().contains("removed old history"));
        for cursor in ["0", &replies[1].revision] {
            replica.get(&format!("/api/v1/changes?after={cursor}")).refused(410, "older than the log");
        }
        assert_eq!(told(&replica.changes(&replies[2].revision)), ["updated g/a@4"]);
        assert_eq!(checks::Snapshot::of(&replica).versions.len(), 4);
    }
}

#[test]
fn a_thousand_watchers_each_see_every_change() {
    let Some(site) = Site::postgres() else { return };
    rlimit::increase_nofile_limit(u64::MAX).unwrap();
    let (replicas, changes) = (together(2, |_| site.start()), size(12, 300));
    let streams: Vec<_> = (0..1000).map(|watcher| replicas[watcher % 2].watch("")).collect();
    assert_eq!(replicas[0].gauge("change_watchers"), 500);
    together(4, |writer| {
        (0..changes / 4)
            .for_each(|number| drop(replicas[writer % 2].publish(&format!("g/a{writer}-{number}"), "1").ok()))
    });
    for stream in streams {
        let events: Vec<_> = stream.take(changes).collect();
        checks::the_stream_has_each_change_once_in_order(&events, 0, changes as i64).unwrap();
    }
    eventually("the watchers are forgotten", || replicas[0].gauge("change_watchers") == 0);
}

#[test]
fn watch_goes_on_where_it_was_after_a_shutdown() {
    let (site, address) = (Site::sqlite(), format!("127.0.0.1:{}", free_port()));
    let mut replica = site.start_with(&["--listen", &address]);
    replica.publish("g/a", "1").ok();
    let mut watch = site.command(&["watch", "--server", &address, "--after", "0", "--count", "2"]);
    let mut watch = watch.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut lines = BufReader::new(watch.stdout.take().unwrap()).lines().map(Result::unwrap);
    let first = lines.next().unwrap();

    replica.server.signal("TERM").unwrap();
    assert!(replica.server.wait().unwrap().success() && !replica.server.log().contains("still in progress"));
    let replica = site.start_with(&["--listen", &address]);
    replica.publish("g/a", "2").ok();
    let second = lines.next().unwrap();
    assert!(first.ends_with("added    g/a@1") && second.ends_with("updated  g/a@2"), "{first}\n{second}");
    assert!(watch.wait().unwrap().success());

    let json = site.run(&["watch", "--server", &address, "--after", "1", "--count", "1", "--json"]);
    assert_eq!([serde_json::from_str::<Value>(&json).unwrap()], *replica.changes("1"));
}
