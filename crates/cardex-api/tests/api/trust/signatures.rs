//! Trusted keys and origins, and groups that require a signature. The official SDKs are in `conformance/a2a-1.0`.

use cardex_formats::signature::{PrivateKey, sign};
use cardex_testkit::cards::card;
use cardex_testkit::receiver::Site;
use serde_json::{Value, json};

use super::GROUP;
use crate::harness::Registry;
use crate::matrix::{self, CARD, WRITERS};

const SIGNER: &str = "/api/v1/signers/platform";

fn key(id: &str) -> PrivateKey {
    PrivateKey::read(PrivateKey::generate().unwrap().as_bytes(), Some(id)).unwrap()
}

fn signed(id: &str, version: &str, key: &PrivateKey, key_set_url: Option<&str>) -> Value {
    sign(card(id, version, &["plan"]).to_string().as_bytes(), key, key_set_url).unwrap()
}

impl Registry {
    async fn signature(&self, id: &str) -> Value {
        self.get(&format!("{GROUP}/entries/{id}/signature")).await.ok()
    }

    async fn trust(&self, signer: Value) {
        self.put(SIGNER, signer).await.expect(204);
    }
}

#[tokio::test]
async fn the_result_follows_the_trusted_keys() {
    let (registry, ours, theirs) = (Registry::start().await, key("ours"), key("theirs"));
    let mut altered = signed("altered", "1", &ours, None);
    altered["skills"][0]["description"] = "Does harm".into();
    let all = ["genuine", "altered", "foreign", "unmarked"];
    let cards = [
        signed("genuine", "1", &ours, None),
        altered,
        signed("foreign", "1", &theirs, None),
        card("unmarked", "1", &["plan"]),
    ];
    for (id, card) in all.iter().zip(&cards) {
        registry.submit(&format!("id={id}"), card).await.ok();
    }
    let states = async |registry: &Registry| {
        let hits = registry.get("/api/v1/search").await.ok()["hits"].take();
        crate::harness::each(&hits, "signature").into_iter().rev().collect::<Vec<_>>().join(" ")
    };
    assert_eq!(states(&registry).await, "untrusted untrusted untrusted unsigned");

    registry.trust(json!({"keys": [ours.public]})).await;
    assert_eq!(states(&registry).await, "verified invalid untrusted unsigned");
    let report = registry.signature("genuine").await;
    assert_eq!((&report["signer"], &report["keyId"]), (&json!("platform"), &json!("ours")));
    assert_eq!(registry.post("/api/v1/signatures/verify", cards[0].clone()).await.ok(), report);
    registry.every_search_finds("signed", true, &all, &all[..1]).await;
    registry.every_search_finds("signed", false, &all, &all[1..]).await;

    let copy = Registry::start().await;
    assert!(copy.import_from(&registry).await.status < 300);
    assert_eq!(copy.signature("genuine").await, report);

    let mut expired = json!(ours.public);
    expired["exp"] = 1.into();
    registry.trust(json!({"keys": [expired, theirs.public]})).await;
    assert_eq!(states(&registry).await, "untrusted untrusted verified unsigned");
    registry.delete(SIGNER).await.expect(204);
    registry.every_search_finds("signed", true, &all, &[]).await;

    registry.put(SIGNER, json!({"keys": [{"kty": "oct", "k": "c2VjcmV0"}]})).await.refused(400, "shared secret");
    registry.put(SIGNER, json!({"origins": ["https://keys.example/set"]})).await.refused(400, "is not an origin");
    registry.put(SIGNER, json!({})).await.refused(400, "takes an origin, or a public key");
}

#[tokio::test]
async fn a_key_set_is_fetched_only_from_a_trusted_origin() {
    let (registry, trusted, stranger, key) = (Registry::start().await, Site::start(), Site::start(), key("one"));
    for site in [&trusted, &stranger] {
        site.serve("/jwks", &json!({"keys": [key.public]}));
    }
    trusted.reply("/away", &format!("302 Found\r\nLocation: {}/jwks", stranger.url), "");
    registry.trust(json!({"origins": [trusted.url]})).await;
    for (id, site, path, state) in [
        ("near", &trusted, "jwks", "verified"),
        ("far", &stranger, "jwks", "untrusted"),
        ("led", &trusted, "away", "untrusted"),
    ] {
        registry.submit("", &signed(id, "1", &key, Some(&format!("{}/{path}", site.url)))).await.ok();
        assert_eq!(registry.signature(id).await["state"], state, "{id}");
    }
    assert!(stranger.visits().is_empty());

    // Setting a signer checks all cards again, as the server does every ten minutes.
    trusted.reply("/jwks", "503 Service Unavailable", "");
    registry.trust(json!({"origins": [trusted.url]})).await;
    assert_eq!(registry.signature("near").await["state"], "verified");
    trusted.serve("/jwks", &json!({"keys": []}));
    registry.trust(json!({"origins": [trusted.url]})).await;
    assert_eq!(registry.signature("near").await["state"], "untrusted");
}

#[tokio::test]
async fn a_group_that_requires_a_signature_takes_no_other_card_by_any_way() {
    const CAUSE: &str = "requires a trusted signature";
    let (registry, key) = (Registry::start().await, key("one"));
    registry.submit("", &card("older", "1", &[])).await.ok();
    registry.trust(json!({"keys": [key.public]})).await;
    registry.require(json!({"signature": true})).await;
    for (writer, _) in WRITERS.into_iter().filter(|(_, types)| types.contains(&CARD)) {
        let reply = matrix::send(&registry, writer, CARD, "bare").await;
        assert!(reply.text().contains(CAUSE), "{writer:?}: {}", reply.text());
    }
    registry.submit("dryRun=true", &card("bare", "1", &[])).await.refused(400, "is not signed");
    registry.submit("draft=true", &card("bare", "1", &[])).await.ok();
    registry.put_state("bare", "1", "ENABLED").await.refused(400, CAUSE);
    registry.get("/.well-known/agents/com.example/bare?version=1").await.refused(404, "it is a draft");
    registry.publish("lax/moved", card("moved", "1", &[])).await;
    registry.post("/api/v1/groups/lax/entries/moved/promote?to=com.example", json!({})).await.refused(400, CAUSE);

    assert_eq!(registry.serves("older").await.unwrap(), "1");
    registry.delete(&format!("{GROUP}/entries/older")).await.ok();
    registry.submit("", &card("older", "1", &[])).await.refused(400, CAUSE);
    registry.submit("id=older", &signed("older", "2", &key, None)).await.ok();
    assert_eq!(registry.serves("older").await.unwrap(), "2");
    registry.put_state("older", "1", "ENABLED").await.refused(400, CAUSE);

    let service = crate::google::agent(signed("good", "1", &key, None));
    registry.post("/v1/projects/com.example/locations/global/services?serviceId=good", service).await.ok();
    assert_eq!(registry.signature("good").await["state"], "verified");
}

#[tokio::test]
async fn nothing_added_to_a_signed_card_leads_a_client_elsewhere() {
    let (registry, key, elsewhere) = (Registry::start().await, key("one"), "https://other.example");
    registry.trust(json!({"keys": [key.public]})).await;
    registry.require(json!({"signature": true})).await;
    let genuine = signed("agent", "1", &key, None).to_string();
    let submit_with = async |name: &str, value: Value| {
        let request = registry.request(reqwest::Method::POST, &format!("{GROUP}/entries?dryRun=true"));
        let card = format!("{{\"{name}\":{value},{}", &genuine[1..]);
        crate::harness::Reply::to(request.header("content-type", "application/json").body(card)).await
    };
    submit_with("url", json!("https://agent.example/a2a")).await.ok();
    for (name, value) in [
        ("url", json!(elsewhere)),
        ("URL", json!(elsewhere)),
        ("additionalInterfaces", json!([{"url": elsewhere, "transport": "JSONRPC"}])),
        ("supportedInterfaces", json!([{"url": elsewhere}])),
        ("supported_interfaces", json!([{"url": elsewhere}])),
        ("security_schemes", json!({"in": {"openIdConnectSecurityScheme": {"openIdConnectUrl": elsewhere}}})),
    ] {
        submit_with(name, value).await.refused(400, "requires a trusted signature");
    }
}

#[tokio::test]
async fn an_agent_that_signs_its_card_for_each_request_makes_no_versions_by_that() {
    let registry = Registry::with(json!({"sources": {"shortest_interval_seconds": 1}})).await;
    let (site, [ours, theirs]) = (Site::start(), [key("one"), key("one")]);
    registry.trust(json!({"keys": [ours.public]})).await;
    let sign_with = |key: PrivateKey| {
        let card = site.own(&card("agent", "1", &["plan"])).to_string();
        site.handle("/card.json", move |request| {
            request.reply("200 OK", &sign(card.as_bytes(), &key, None).unwrap().to_string());
        });
    };
    sign_with(ours);
    let request = json!({"url": format!("{}/card.json", site.url), "intervalSeconds": 1});
    registry.post(&format!("{GROUP}/registrations"), request).await.ok();
    super::eventually("it is read again", async || site.visits().len() >= 4).await;
    assert_eq!(registry.get(&format!("{GROUP}/entries/agent/origin")).await.ok()["version"], "1");

    sign_with(theirs);
    super::eventually("another key shows", async || registry.signature("agent").await["state"] == "invalid").await;
}
