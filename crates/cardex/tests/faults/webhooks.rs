//! Webhooks, delivered to a receiver of the test's own.

use base64::prelude::{BASE64_STANDARD, Engine};
use cardex_testkit::eventually;
use cardex_testkit::receiver::{Receiver, Request};
use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};

use crate::changes::told;
use crate::harness::*;

const KEY: &[u8] = b"thirty-two bytes to sign hooks..";
const HOOK: &str = "/api/v1/webhooks/ci";

pub fn with_secret(site: Site) -> Site {
    site.with("HOOK_SECRET", &format!("whsec_{}", BASE64_STANDARD.encode(KEY)))
}

pub fn set(api: &Api, receiver: &Receiver) -> Reply {
    api.put(HOOK, &json!({"url": format!("{}/in", receiver.url), "secret": "env:HOOK_SECRET", "groups": ["g"]}))
}

pub fn status(api: &Api) -> Value {
    api.get("/api/v1/webhooks").ok().body["webhooks"][0].clone()
}

/// The next delivery, which must be signed and tell of this.
#[track_caller]
pub fn expect(receiver: &Receiver, change: &str) -> Request {
    let request = receiver.next();
    let header = |name: &str| &request.headers[&format!("webhook-{name}")];
    let signed = [header("id").as_bytes(), header("timestamp").as_bytes(), &request.body].join(&b'.');
    let mac = Hmac::<sha2::Sha256>::new_from_slice(KEY).unwrap().chain_update(signed).finalize();
    assert_eq!(*header("signature"), format!("v1,{}", BASE64_STANDARD.encode(mac.into_bytes())));
    assert_eq!(told(&[request.json()["data"].take()]), [change]);
    request
}

#[test]
fn deliveries_are_signed_in_order_and_retried_until_they_are_taken() {
    let (site, receiver) = (with_secret(Site::sqlite()), Receiver::start());
    let replica = site.start();
    replica.publish("g/earlier", "1").ok();
    set(&replica, &receiver).ok();
    let [.., last] = ["g/a", "other/x", "g/b"].map(|entry| replica.publish(entry, "1").ok());

    let first = expect(&receiver, "added g/a@1");
    let id = first.headers["webhook-id"].clone();
    first.answer("302 Found\r\nLocation: /login");
    receiver.next().answer("200 OK");
    let again = expect(&receiver, "added g/a@1");
    assert_eq!((&again.headers["webhook-id"], &status(&replica)["state"]), (&id, &json!("failing")));
    again.answer("204 No Content");
    expect(&receiver, "added g/b@1").answer("410 Gone");
    eventually("it is disabled", || status(&replica)["state"] == "disabled");

    set(&replica, &receiver).ok();
    expect(&receiver, "added g/b@1").answer("200 OK");
    eventually("the progress is stored", || status(&replica)["delivered"].as_str() >= Some(&last.revision));
    assert_eq!(status(&replica)["state"], "active");

    replica.delete(HOOK).ok();
    replica.publish("g/unsent", "1").ok();
    set(&replica, &receiver).ok();
    replica.publish("g/c", "1").ok();
    expect(&receiver, "added g/c@1").answer("200 OK");
}

#[test]
fn progress_through_a_backlog_is_stored_with_each_delivery() {
    let (site, receiver) = (with_secret(Site::sqlite()), Receiver::start());
    let replica = site.start();
    set(&replica, &receiver).ok();
    replica.publish("g/a", "1").ok();
    let held = expect(&receiver, "added g/a@1");
    let [taken, _] = ["g/b", "g/c"].map(|entry| replica.publish(entry, "1").ok());
    held.answer("200 OK");
    expect(&receiver, "added g/b@1").answer("200 OK");
    let _unanswered = expect(&receiver, "added g/c@1");
    assert_eq!(status(&replica)["delivered"], taken.revision);
}

#[test]
fn another_replica_takes_over_and_repeats_only_what_was_unconfirmed() {
    let Some(site) = Site::postgres().map(with_secret) else { return };
    let (first, receiver) = (site.start(), Receiver::start());
    set(&first, &receiver).ok();
    let delivered = first.publish("g/a", "1").ok();
    expect(&receiver, "added g/a@1").answer("200 OK");
    eventually("the progress is stored", || status(&first)["delivered"] == delivered.revision);

    let second = site.start();
    second.publish("g/b", "1").ok();
    let _unanswered = expect(&receiver, "added g/b@1");
    // After a kill the lease has to run out first, which is too long for the quick form.
    first.server.signal(size("TERM", "KILL")).unwrap();
    expect(&receiver, "added g/b@1").answer("200 OK");
    second.publish("g/c", "1").ok();
    expect(&receiver, "added g/c@1").answer("200 OK");
    assert!(!receiver.has_more());
}

#[test]
fn a_receiver_is_told_when_changes_are_lost_to_it() {
    let (site, receiver) = (with_secret(Site::sqlite()), Receiver::start());
    let replica = site.start();
    set(&replica, &receiver).ok();
    replica.publish("g/a", "1").ok();
    expect(&receiver, "added g/a@1").answer("410 Gone");
    eventually("it is disabled", || status(&replica)["state"] == "disabled");
    replica.publish("g/b", "1").ok();
    site.sql("DELETE FROM cardex_log WHERE revision < 3");

    // Setting it anew on a fresh process, which has no page of the log in memory.
    let mut server = replica.server;
    server.signal("TERM").and_then(|()| server.wait()).unwrap();
    let replica = site.start();
    set(&replica, &receiver).ok();
    let notice = receiver.next();
    assert_eq!(notice.json()["type"], "catalog.resync");
    notice.answer("200 OK");
    replica.publish("g/c", "1").ok();
    expect(&receiver, "added g/c@1").answer("200 OK");
}

#[test]
fn a_webhook_that_could_never_work_is_refused_and_its_secret_is_not_repeated() {
    let (site, receiver) = (with_secret(Site::sqlite()).with("SHORT", "whsec_c2hvcnQ="), Receiver::start());
    let replica = site.start();
    let with_password = receiver.url.replace("//", "//user:hunter2@");
    for (url, secret, cause) in [
        (&receiver.url, "whsec_hunter2", "env:NAME or file:PATH"),
        (&receiver.url, "env:UNSET", "not set"),
        (&receiver.url, "file:missing", "cannot be read"),
        (&receiver.url, "env:SHORT", "24 to 64 bytes"),
        (&with_password, "env:HOOK_SECRET", "no user or password"),
    ] {
        let reply = replica.put(HOOK, &json!({"url": url, "secret": secret}));
        reply.refused(400, cause);
        assert!(!reply.body.to_string().contains("hunter2"));
    }
    replica.delete(HOOK).refused(404, "webhook 'ci'");
}
