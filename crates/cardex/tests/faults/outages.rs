//! The database goes away, goes back in time or fills up, and a replica stalls. Nothing is restarted.

use cardex_testkit::eventually;
use cardex_testkit::process::signal;
use cardex_testkit::proxy::Fate;

use crate::checks::{self, Snapshot};
use crate::harness::*;

const COMMIT: &[&str] = &["UPDATE cardex_head", "COMMIT"];

#[track_caller]
fn recovers(api: &Api, acknowledged: &[&str]) {
    eventually("a write succeeds", || api.publish("g/recovered", "1").is_ok());
    let acknowledged: Vec<_> = acknowledged.iter().chain(&["g/recovered"]).map(|entry| format!("{entry}@1")).collect();
    checks::all_is_well(api, &acknowledged);
    assert_eq!(Snapshot::of(api).versions.len(), acknowledged.len(), "something that was refused is stored");
}

#[test]
fn without_its_database_a_replica_goes_on_with_discovery_and_refuses_the_rest() {
    let Some(site) = Site::postgres() else { return };
    let ((replica, proxy), other) = (site.start_behind_proxy(), site.start());
    replica.publish("g/before", "1").ok();
    let mut stream = replica.watch("");
    proxy.cut();
    let meanwhile = other.publish("g/meanwhile", "1").ok();

    replica.publish("g/refused", "1").refused(503, "the database failed");
    assert_eq!(replica.get("/.well-known/agents").ok().body["count"], 1);
    assert_eq!(replica.get("/.well-known/agents/g/before").ok().body, document("g/before", "1"));
    replica.get("/health/ready").ok();
    // Either of these, answered from its view, would be wrong.
    replica.get(&artifact("g/meanwhile")).refused(503, "the database failed");
    replica.since(&meanwhile).get("/.well-known/agents").refused(503, "the database failed");

    proxy.restore();
    assert_eq!(stream.next().unwrap()["entries"][0]["artifactId"], "meanwhile");
    recovers(&replica, &["g/before", "g/meanwhile"]);
}

#[test]
#[ignore = "too long for the quick form; `cargo xtask faults` runs it"]
fn a_network_that_falls_silent_is_given_up_on() {
    let Some(site) = Site::postgres() else { return };
    let (replica, proxy) = site.start_behind_proxy();
    replica.publish("g/before", "1").ok();
    proxy.silence();
    replica.publish("g/refused", "1").refused(503, "no answer within");
    replica.get("/.well-known/agents/g/before").ok();
    proxy.restore();
    recovers(&replica, &["g/before"]);
}

#[test]
fn a_commit_that_is_cut_off_is_reported_as_what_it_turned_out_to_be() {
    let Some(site) = Site::postgres() else { return };
    let (replica, proxy) = site.start_behind_proxy();
    proxy.trap(&["INSERT INTO cardex_log"], || Fate::Lost);
    replica.publish("g/cut-early", "1").refused(503, "nothing was changed");
    proxy.trap(COMMIT, || Fate::Lost);
    replica.publish("g/never-arrived", "1").refused(503, "nothing was changed");
    proxy.trap(COMMIT, || Fate::Unanswered);
    replica.publish("g/unanswered", "1").ok();
    assert!(proxy.is_sprung());
    recovers(&replica, &["g/unanswered"]);
}

#[test]
#[ignore = "too long for the quick form; `cargo xtask faults` runs it"]
fn a_commit_whose_outcome_cannot_be_learnt_says_so() {
    let Some(site) = Site::postgres() else { return };
    let (replica, proxy) = site.start_behind_proxy();
    let control = proxy.clone();
    proxy.trap(COMMIT, move || {
        control.refuse();
        Fate::Unanswered
    });
    replica.publish("g/in-doubt", "1").refused(503, "may or may not have been stored");
    proxy.restore();
    recovers(&replica, &["g/in-doubt"]);
}

#[test]
fn after_a_restore_replicas_reload_and_the_lost_history_is_gone() {
    let Some(site) = Site::postgres() else { return };
    let (database, dump) = (site.database(), site.folder.path().join("dump").display().to_string());
    let (replica, (cut_off, proxy)) = (site.start(), site.start_behind_proxy());
    let kept = replica.publish("g/kept", "1").ok();
    database.run("pg_dump", &["--format=custom", "--file", &dump]);
    let lost = replica.publish("g/lost", "1").ok();
    assert_eq!(cut_off.since(&lost).changes(&kept.revision).len(), 1);
    let mut stream = cut_off.watch("");
    proxy.cut();

    // A restore fills the tables one by one, and half of one must not be taken for the catalog.
    database.sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public");
    database.run("pg_restore", &["--section=pre-data", &dump]);
    database.run("pg_restore", &["--data-only", "--table=cardex_head", "--table=cardex_log", &dump]);
    eventually("the restore is noticed", || {
        replica.get(&artifact("g/other")).body.to_string().contains("a restore may be under way") || {
            assert_eq!(replica.get("/.well-known/agents").body["count"], 2);
            false
        }
    });
    database.run("pg_restore", &["--clean", "--if-exists", "--single-transaction", &dump]);

    // The new history reaches the very revision that the other replica has.
    eventually("a write succeeds", || replica.publish("g/new", "1").is_ok());
    proxy.restore();
    assert_eq!(stream.next().unwrap()["status"], 410);
    for api in [&replica, &cut_off] {
        api.get(&artifact("g/lost")).refused(404, "g/lost");
        api.since(&lost).get("/.well-known/agents").refused(410, "not of this catalog's history");
        assert_eq!(api.changes(&kept.revision)[0]["entries"][0]["artifactId"], "new");
    }
    recovers(&cut_off, &["g/kept", "g/new"]);
    cut_off.get(&format!("/api/v1/changes?after={}", lost.revision)).refused(410, "not of this catalog's history");
}

/// `fate` is that of the statement which the replica has just sent when it is frozen.
fn freeze_while_holding_the_head(fate: Fate) {
    let Some(site) = Site::postgres() else { return };
    let ((frozen, proxy), other) = (site.start_behind_proxy(), site.start());
    let (id, (stopped, is_stopped)) = (frozen.server.id(), std::sync::mpsc::channel());
    proxy.trap(&["INSERT INTO cardex_log"], move || {
        stopped.send(signal(id, "STOP")).unwrap();
        fate
    });
    std::thread::scope(|scope| {
        let write = scope.spawn(|| frozen.publish("g/frozen", "1"));
        is_stopped.recv().unwrap().unwrap();
        let reply = other.publish("g/other", "1");
        signal(id, "CONT").unwrap();
        reply.ok();
        write.join().unwrap().refused(503, "nothing was changed");
    });
    recovers(&frozen, &["g/other"]);
}

#[test]
fn a_replica_that_is_frozen_between_statements_loses_the_head() {
    freeze_while_holding_the_head(Fate::Delivered);
}

#[test]
fn a_replica_that_is_frozen_within_a_statement_loses_the_head() {
    freeze_while_holding_the_head(Fate::Stalled);
}

/// The disk is not really filled: a trigger raises the error that PostgreSQL gives when it is.
#[test]
fn a_full_disk_under_postgres_refuses_writes_until_there_is_room() {
    let Some(site) = Site::postgres() else { return };
    let replica = site.start();
    replica.publish("g/before", "1").ok();
    site.sql(
        "CREATE FUNCTION full_disk() RETURNS trigger LANGUAGE plpgsql AS
            $$BEGIN RAISE disk_full USING MESSAGE = 'No space left on device'; END$$;
        CREATE TRIGGER full_disk BEFORE INSERT ON cardex_log EXECUTE FUNCTION full_disk()",
    );
    replica.publish("g/refused", "1").refused(503, "No space left on device");
    replica.get(&artifact("g/refused")).refused(404, "g/refused");
    site.sql("DROP FUNCTION full_disk CASCADE");
    recovers(&replica, &["g/before"]);
}

/// The kernel refuses to let any of the process's files grow, its log included.
#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_under_sqlite_refuses_writes_until_there_is_room() {
    let site = Site::sqlite();
    let replica = site.start();
    let limit_files = |bytes| {
        let limits = Some((bytes, rlimit::INFINITY));
        rlimit::prlimit(replica.server.id() as i32, rlimit::Resource::FSIZE, limits, None).unwrap();
    };
    replica.publish("g/before", "1").ok();
    limit_files(0);
    for _ in 0..3 {
        replica.publish("g/refused", "1").refused(503, "disk");
    }
    replica.get("/.well-known/agents/g/before").ok();
    replica.get(&artifact("g/refused")).refused(404, "g/refused");
    limit_files(rlimit::INFINITY);
    recovers(&replica, &["g/before"]);
    drop(replica);
    recovers(&site.start(), &["g/before"]);
}
