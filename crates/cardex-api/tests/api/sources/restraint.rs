//! What a source must leave as it is, though it could change it.

use std::sync::{Mutex, mpsc};

use cardex_testkit::cards::card;
use cardex_testkit::receiver::Site;

use super::*;

/// With a card for each name, known by `/{generation}/{name}`.
fn manifest(generation: u32, names: &[&str]) -> Value {
    let entry = |name: &&str| {
        let identifier = format!("/{generation}/{name}");
        json!({"identifier": identifier, "type": "application/a2a-agent-card+json", "data": card(name, "1", &[])})
    };
    json!({"entries": names.iter().map(entry).collect::<Vec<_>>()})
}

#[tokio::test]
async fn a_reply_that_comes_after_the_source_or_its_entry_was_deleted_is_not_published() {
    for deleted in ["/api/v1/sources/one", "/api/v1/groups/team/entries/scout"] {
        let (registry, site) = (Registry::with(json!({"sources": {"timeout_seconds": 90}})).await, Site::start());
        site.serve(CARD, &card("Scout", "1", &[]));
        registry.add_source("one", "url", &site.url).await;
        let (sender, requests) = mpsc::channel();
        site.handle(CARD, move |request| drop(sender.send(request)));
        let meanwhile = async {
            let request = tokio::task::spawn_blocking(move || requests.recv().unwrap()).await.unwrap();
            assert!(registry.delete(deleted).await.status < 300);
            request.reply("200 OK", &site.own(&card("Scout", "2", &[])).to_string());
        };
        tokio::join!(registry.post("/api/v1/sources/one/refresh", json!({})), meanwhile);
        registry.get(&format!("{V3}/groups/team/artifacts/scout/versions/2")).await.expect(404);
    }
}

#[tokio::test]
async fn a_deleted_entry_does_not_come_back_under_another_key() {
    let (registry, site) = (registry().await, Site::start());
    site.serve("/ard.json", &manifest(1, &["a"]));
    registry.add_source("acme", "manifest", &format!("{}/ard.json", site.url)).await;
    registry.delete("/api/v1/groups/team/entries/a").await.ok();
    site.serve("/ard.json", &manifest(2, &["a"]));
    assert_eq!(each(&registry.refresh_source("acme").await["entries"], "standing"), ["deleted"]);
}

#[tokio::test]
async fn a_copy_of_a_card_does_not_take_its_entry_over() {
    let (registry, site, mirror) = (registry().await, Site::start(), Site::start());
    let genuine = site.own(&card("Scout", "1", &[]));
    site.serve(CARD, &genuine);
    mirror.serve(CARD, &genuine);
    registry.publish("team/scout", genuine).await;
    registry.register_url(&mirror.url).await.refused(409, "came from elsewhere");
    registry.register_url(&site.url).await.ok();
    registry.register_url(&mirror.url).await.refused(409, "came from elsewhere");
    assert_eq!(registry.origin("scout").await.ok()["address"], format!("{}{CARD}", site.url));
}

#[tokio::test]
async fn an_erased_entrys_id_is_not_its_sources_any_more() {
    let (registry, site) = (Registry::with(json!({"catalog": {"erase_artifacts": true}})).await, Site::start());
    site.serve(CARD, &card("Scout", "1", &[]));
    registry.register_url(&site.url).await.ok();
    registry.delete("/api/v1/groups/team/entries/scout").await.ok();
    registry.publish("team/scout", card("Another", "7", &[])).await;
    registry.register_url(&site.url).await.refused(409, "came from elsewhere");
}

#[tokio::test]
async fn an_outage_of_one_manifest_does_not_make_the_other_count() {
    let (registry, site) = (registry().await, Site::start());
    site.serve("/.well-known/ard.json", &manifest(1, &["a", "b"]));
    site.serve("/.well-known/ai-catalog.json", &manifest(1, &["a"]));
    registry.add_source("acme", "manifest", &site.url).await;
    site.reply("/.well-known/ard.json", "503 Away", "");
    assert_eq!(registry.refresh_source("acme").await["state"], "failing");
    assert_eq!(registry.latest_of("b").await, "1 ENABLED");
}

#[tokio::test]
async fn what_slips_between_two_pages_has_not_left() {
    let (registry, site, all) = (registry().await, Site::start(), ["a", "b", "c", "d", "e"]);
    for id in all {
        site.serve(&format!("{V3}/groups/default/artifacts/{id}/versions/branch=latest/content"), &card(id, "1", &[]));
    }
    // It gives three to a page, and loses so many from its start after the first.
    let serve_losing = |lost: usize| {
        let rest = Mutex::new(all.to_vec());
        site.handle(&format!("{V3}/search/artifacts"), move |request| {
            let (offset, mut rest) =
                (request.path.split_once("offset=").unwrap().1.parse().unwrap(), rest.lock().unwrap());
            let page: Vec<_> = rest.iter().skip(offset).take(3).map(|id| json!({"artifactId": id})).collect();
            let page = json!({"count": rest.len(), "artifacts": page});
            *rest = all[lost..].to_vec();
            request.reply("200 OK", &page.to_string());
        });
    };
    serve_losing(0);
    assert_eq!(registry.add_source("peer", "apicurio", &site.url).await["entryCount"], 5);
    serve_losing(1);
    assert_eq!(each(&registry.refresh_source("peer").await["entries"], "standing"), ["listed"; 5]);
    let report = registry.refresh_source("peer").await;
    assert_eq!(each(&report["entries"], "standing"), ["left", "listed", "listed", "listed", "listed"]);
}

#[tokio::test]
async fn deep_nesting_in_a_listing_is_not_multiplied_by_indentation() {
    let (registry, site, mut listed) = (registry().await, Site::start(), manifest(1, &["a"]));
    listed["entries"][0]["data"]["deep"] = (0..100).fold(json!(vec![0; 2000]), |inner, _| json!([inner]));
    site.serve("/ard.json", &listed);
    registry.add_source("acme", "manifest", &format!("{}/ard.json", site.url)).await;
    let stored = registry.get(&format!("{V3}/groups/team/artifacts/a/versions/1/content")).await;
    assert!(stored.status == 200 && stored.bytes.len() < 10_000, "{} bytes", stored.bytes.len());
}
