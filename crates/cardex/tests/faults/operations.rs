//! Starting, backing up, moving and tracing.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::channel;

use cardex_testkit::eventually;
use cardex_testkit::postgres::free_port;
use cardex_testkit::proxy::{Fate, Proxy};
use cardex_testkit::receiver::Receiver;

use crate::checks::{self, Snapshot};
use crate::harness::*;

#[test]
fn a_replica_is_alive_but_not_ready_until_its_view_is_loaded() {
    let Some(site) = Site::postgres() else { return };
    site.start().publish("g/a", "1").ok();
    let (proxy, address) = (Proxy::to(site.database().port), format!("127.0.0.1:{}", free_port()));
    let (api, (replies, heard)) = (Api::new(&format!("http://{address}")), channel());
    proxy.trap(&["FROM cardex_records"], move || {
        replies.send(["/health/live", "/health/ready", "/.well-known/agents"].map(|path| api.get(path))).unwrap();
        Fate::Delivered
    });
    let replica = site.start_with(&["--listen", &address, "--database-url", &site.database().url_through(proxy.port)]);
    let [live, ready, list] = heard.try_recv().unwrap();
    live.ok();
    [ready, list].iter().for_each(|reply| reply.refused(503, "still loading"));
    replica.get("/health/ready").ok();
    assert_eq!(replica.get("/.well-known/agents").ok().body["count"], 1);
}

#[test]
fn a_backup_under_load_is_whole_and_can_be_served_or_moved_to_postgres() {
    for site in Site::both() {
        let (replica, done) = (site.start(), AtomicBool::new(false));
        let before: Vec<_> = (0..10).map(|number| format!("g/before-{number}")).collect();
        before.iter().for_each(|entry| drop(replica.publish(entry, "1").ok()));
        together(3, |thread| match thread {
            0 => {
                let ran = site.command(&["backup", "backups/first"]).output().unwrap();
                done.store(true, Ordering::Relaxed);
                assert!(ran.status.success(), "{ran:?}");
            }
            _ => (0..)
                .take_while(|_| !done.load(Ordering::Relaxed))
                .for_each(|number| drop(replica.publish(&format!("g/during-{thread}-{number}"), "1").ok())),
        });
        let again = site.command(&["backup", "backups/first"]).output().unwrap();
        assert!(String::from_utf8_lossy(&again.stderr).contains("exists already"), "{again:?}");

        let (backup, elsewhere) = (site.folder.path().join("backups/first").display().to_string(), Site::sqlite());
        let restored = elsewhere.start_with(&["--data", &backup]);
        checks::all_is_well(&restored, &before.iter().map(|entry| format!("{entry}@1")).collect::<Vec<_>>());
        let (expected, history) = (Snapshot::of(&restored), restored.changes("0"));
        drop(restored);

        let Some(target) = Site::postgres() else { continue };
        elsewhere.run(&["copy", "--data", &backup, "--to", &target.database().url()]);
        let moved = target.start();
        checks::replicas_agree(&Snapshot::of(&moved), &expected).unwrap();
        assert_eq!(moved.changes("0"), history);
        moved.publish("g/after", "1").ok();
        checks::all_is_well(&moved, &["g/after@1".into()]);
    }
}

#[test]
fn old_tasks_are_removed_with_their_events() {
    let Some(site) = Site::postgres() else { return };
    let mut server = site.start().server;
    server.signal("TERM").and_then(|()| server.wait()).unwrap();
    site.sql(
        "INSERT INTO cardex_tasks (id, agent, owner, context, state, status_at, length, held_until, memo, push)
            SELECT days::TEXT, '', 'ci', '', 'completed', (extract(epoch FROM now()) - days * 86400) * 1000, 1, 0, '', ''
            FROM unnest(ARRAY[29, 31]) AS days;
        INSERT INTO cardex_task_events (task, place, body) SELECT id, 0, '' FROM cardex_tasks",
    );
    let _replica = site.start();
    let left = "SELECT id FROM cardex_tasks UNION SELECT task FROM cardex_task_events";
    eventually("only the newer task is left", || site.database().sql(left) == "29");
}

#[test]
fn a_request_joins_its_callers_trace() {
    let collector = Receiver::start();
    let site =
        Site::sqlite().with("OTEL_EXPORTER_OTLP_ENDPOINT", &collector.url).with("OTEL_SERVICE_NAME", "registry-7");
    let site = site.with("OTEL_EXPORTER_OTLP_HEADERS", "x-tenant=blue");
    let mut replica = site.start();
    let traced = |trace: &str, flags| {
        let parent = format!("00-{}-00f067aa0ba902b7-{flags}", trace.repeat(16));
        replica.with("traceparent", &parent).publish("g/confidential", "1").ok();
    };
    // In protobuf, these ids read as sixteen letters.
    traced("41", "01");
    traced("42", "00");
    replica.server.signal("TERM").unwrap();

    let export = collector.next();
    let body = String::from_utf8_lossy(&export.body).into_owned();
    assert_eq!((&*export.path, &*export.headers["x-tenant"]), ("/v1/traces", "blue"));
    for expected in ["registry-7", "POST /api/v1/groups/{groupId}/entries", &"A".repeat(16)] {
        assert!(body.contains(expected), "{body}");
    }
    assert!(!body.contains(&"B".repeat(16)) && !body.contains("confidential"), "{body}");
    export.answer("200 OK");
    eventually("it has stopped", || replica.server.log().contains("stopped"));
    assert!(replica.server.wait().unwrap().success());
}
