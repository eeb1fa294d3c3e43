//! Access across replicas: in the change stream, without the database, and during an import.

use std::sync::mpsc::channel;
use std::time::{Duration, Instant};

use cardex_testkit::eventually;
use cardex_testkit::proxy::Fate;
use cardex_testkit::receiver::Receiver;
use reqwest::Method;
use serde_json::{Value, json};

use crate::changes::told;
use crate::checks::{self, Snapshot, text};
use crate::harness::*;
use crate::webhooks;

const AGENTS: &str = "/.well-known/agents";
const VISIBILITY: &str = "apicurio.agent.visibility";

#[derive(Clone)]
struct Key {
    id: String,
    secret: String,
}

fn with_keys(site: Site) -> Site {
    site.with("CARDEX_AUTH_ADMIN_KEY", ADMIN_KEY)
}

impl Key {
    fn new(admin: &Api, name: &str, role: Option<&str>) -> Self {
        let key = admin.post("/api/v1/keys", &json!({"name": name, "role": role})).ok().body;
        Self { id: text(&key["id"]).into(), secret: text(&key["secret"]).into() }
    }

    fn at(&self, api: &Api) -> Api {
        api.with("x-api-key", &self.secret)
    }

    fn revoke(&self, admin: &Api) -> Reply {
        admin.delete(&format!("/api/v1/keys/{}", self.id)).ok()
    }
}

#[test]
fn the_stream_shows_only_what_the_caller_may_see_and_ends_with_the_key() {
    let site = with_keys(Site::sqlite());
    let admin = site.start();
    let key = Key::new(&admin, "reader", Some("reader"));
    let (reader, stranger) = (key.at(&admin), Api::new(&admin.server.url));
    let mut stream = reader.watch("");
    let private = format!("/api/v1/groups/g/entries?id=secret&label={VISIBILITY}=private");
    admin.post(&private, &document("g/secret", "1")).ok();
    admin.publish("g/hidden", "1").ok();
    admin.publish("g/deleted", "1").ok();
    admin.label("g/hidden", VISIBILITY, "private").ok();
    admin.delete("/api/v1/groups/g/entries/deleted").ok();
    admin.publish("g/hidden", "2").ok();
    admin.label("g/hidden", VISIBILITY, "public").ok();

    let events: Vec<_> = stream.by_ref().take(5).collect();
    let seen = ["added g/hidden@1", "added g/deleted@1", "removed g/hidden", "removed g/deleted", "added g/hidden@2"];
    assert_eq!((told(&events), &reader.changes("0")), (seen.map(String::from).into(), &events));
    checks::the_stream_leads_to_the_catalog(&events, &Snapshot::of(&reader)).unwrap();
    let fields = |event: &Value| event.as_object().unwrap().keys().cloned().collect::<Vec<_>>();
    assert!(events.iter().all(|event| fields(event) == ["cursor", "revision", "at", "entries"]));
    assert_eq!(told(&stranger.changes("0")), ["added g/hidden@2"]);

    key.revoke(&admin);
    admin.publish("g/later", "1").ok();
    assert_eq!((stream.next().unwrap()["status"].take(), stream.next()), (json!(401), None));
}

#[test]
fn a_watcher_whose_grants_change_is_told_to_read_afresh() {
    let site = with_keys(Site::sqlite());
    let admin = site.start();
    let [guest, other] = ["guest", "other"].map(|name| Key::new(&admin, name, None).at(&admin));
    admin.put("/api/v1/groups/g/grants", &json!({"users": {"guest": "reader"}})).ok();
    let mut stream = guest.watch("");
    admin.publish("g/a", "1").ok();
    assert_eq!(told(&[stream.next().unwrap()]), ["added g/a@1"]);
    admin.put("/api/v1/groups/g/grants", &json!({})).ok();
    admin.publish("g/b", "1").ok();
    assert_eq!(stream.next().unwrap()["resync"], true);
    assert!(told(&guest.changes("0")).is_empty() && other.changes("0").is_empty());
}

#[test]
fn a_webhook_waits_while_whoever_set_it_is_no_admin() {
    let (site, receiver) = (webhooks::with_secret(with_keys(Site::sqlite())), Receiver::start());
    let admin = site.start();
    webhooks::set(&Key::new(&admin, "dev", Some("developer")).at(&admin), &receiver).refused(403, "may not");
    let key = Key::new(&admin, "leaver", Some("admin"));
    webhooks::set(&key.at(&admin), &receiver).ok();
    key.revoke(&admin);
    admin.publish("g/a", "1").ok();
    eventually("it says why", || text(&webhooks::status(&admin)["lastError"]).contains("no admin any more"));
    assert!(!receiver.has_more());
    webhooks::set(&admin, &receiver).ok();
    webhooks::expect(&receiver, "added g/a@1").answer("200 OK");
}

#[test]
fn with_authentication_on_a_replica_answers_without_its_database_for_a_bounded_time() {
    let Some(site) = Site::postgres() else { return };
    let site = with_keys(site).with("CARDEX_REPLICAS_MAX_STALE_SECONDS", "2");
    let ((replica, proxy), other) = (site.start_behind_proxy(), site.start());
    let key = Key::new(&other, "reader", Some("reader"));
    key.at(&replica).get(AGENTS).ok();
    proxy.cut();
    key.revoke(&other);

    eventually("it stops answering", || !key.at(&replica).get(AGENTS).is_ok());
    key.at(&replica).get(AGENTS).refused(503, "replicas.max_stale_seconds");
    replica.get("/health/ready").refused(503, "replicas.max_stale_seconds");
    replica.get("/health/live").ok();
    proxy.restore();
    eventually("it is ready again", || replica.get("/health/ready").is_ok());
    key.at(&replica).get(AGENTS).refused(401, "revoked");
}

#[test]
fn a_key_revoked_during_a_large_import_stops_counting_and_the_import_is_all_or_nothing() {
    let (Some(site), entries) = (Site::postgres().map(with_keys), size(24, 2600)) else { return };
    let archive = {
        let source = Site::sqlite();
        let api = source.start();
        together(8, |writer| (0..entries / 8).for_each(|it| drop(api.publish(&format!("g/a{writer}-{it}"), "1").ok())));
        api.request(Method::GET, &format!("{V3}/admin/export")).send().unwrap().bytes().unwrap()
    };
    let import = |api: &Api| {
        let request =
            api.request(Method::POST, &format!("{V3}/admin/import")).header("content-type", "application/zip");
        Reply::to(request.body(archive.clone()))
    };
    let ((importer, proxy), other) = (site.start_behind_proxy(), site.start());

    // The importer's own key, while the content is being stored.
    let (key, admin) = (Key::new(&other, "importer", Some("admin")), Api::clone(&other));
    let importing = key.at(&importer);
    proxy.trap(&["INSERT INTO cardex_contents"], move || {
        key.revoke(&admin);
        Fate::Delivered
    });
    import(&importing).refused(401, "revoked");
    assert_eq!(Snapshot::of(&importer).artifacts, Vec::<Value>::new());

    // What it left behind is freed once no import can still be needing it.
    let stored = || site.database().sql("SELECT count(*) FROM cardex_contents").parse::<usize>().unwrap();
    let sweep = || {
        site.sql("UPDATE cardex_contents SET staged_at = 0 WHERE staged_at IS NOT NULL");
        let _sweeper = site.start();
        let staged = "SELECT count(*) FROM cardex_contents WHERE staged_at IS NOT NULL";
        eventually("staged content is settled", || site.database().sql(staged) == "0");
        let leases = "SELECT count(*) FROM cardex_leases WHERE expires_at > extract(epoch FROM now()) * 1000";
        eventually("the sweep is over", || site.database().sql(leases) == "0");
    };
    assert_eq!(stored(), entries);
    sweep();
    assert_eq!(stored(), 0);

    // Another key, while the import holds the head.
    let (key, admin, (sender, revoking)) = (Key::new(&other, "reader", Some("reader")), Api::clone(&other), channel());
    let readers = [key.at(&importer), key.at(&other)];
    proxy.trap(&["INSERT INTO cardex_records"], move || {
        sender.send(std::thread::spawn(move || key.revoke(&admin))).unwrap();
        Fate::Delivered
    });
    import(&importer).ok();
    let revoked = revoking.recv().unwrap().join().unwrap();
    readers.iter().for_each(|reader| reader.since(&revoked).get(AGENTS).refused(401, "revoked"));
    sweep();
    let snapshot = Snapshot::of(&other);
    assert_eq!(snapshot.versions.len(), entries);
    checks::no_change_is_half_written(&other, &snapshot).unwrap();
    let told_of = other.changes("0").into_iter().find(|event| event["audit"]["action"] == "catalog.import").unwrap();
    assert_eq!((items(&told_of["entries"]).len(), told_of["resync"].as_bool()), size((entries, None), (0, Some(true))));
}

#[test]
#[ignore = "it measures time; `cargo xtask faults` runs it"]
fn a_write_and_a_revocation_reach_the_other_replicas_within_250_ms() {
    let Some(site) = Site::postgres().map(with_keys) else { return };
    let replicas = together(3, |_| site.start());
    let delays = |arrived: &(dyn Fn(&Api) -> bool + Sync)| {
        let acknowledged = Instant::now();
        together(2, |other| {
            while !arrived(&replicas[1 + other]) {
                std::thread::sleep(Duration::from_millis(2));
            }
            acknowledged.elapsed()
        })
    };
    let (mut writes, mut revocations) = (Vec::new(), Vec::new());
    for round in 1..=100 {
        // A pause of any length, so that changes come at every moment between two polls.
        let pause = || std::thread::sleep(Duration::from_millis(rand::random_range(0..100)));
        let key = Key::new(&replicas[0], "short-lived", Some("reader"));
        pause();
        replicas[0].publish(&format!("g/a{round}"), "1").ok();
        writes.extend(delays(&|api| key.at(api).get(&format!("{AGENTS}?limit=1")).body["count"] == round));
        pause();
        key.revoke(&replicas[0]);
        // So many refusals from one address soon become 429.
        revocations.extend(delays(&|api| matches!(key.at(api).get(&format!("{AGENTS}?limit=1")).status, 401 | 429)));
    }
    for (what, delays) in [("write", writes), ("revocation", revocations)] {
        let (count, [median, high]) = (delays.len(), checks::changes_spread_in_time(delays).unwrap());
        println!("a {what} reaches another replica: median {median:.0?}, 99th percentile {high:.0?}, of {count}");
    }
}
