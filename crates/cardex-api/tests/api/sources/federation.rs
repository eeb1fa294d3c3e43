//! ARD searches that go on to other registries.

use cardex_testkit::cards::card;
use cardex_testkit::receiver::{Receiver, Site};

use super::*;

const SEARCH: &str = "/.well-known/ard/search";

fn search(federation: Option<&str>) -> Value {
    json!({"query": {"text": "weather"}, "federation": federation})
}

/// It waits for them for so long that a loaded machine makes none of them late.
async fn registry_with(upstreams: Value) -> Registry {
    Registry::with(json!({"ard": {"upstreams": upstreams, "upstream_seconds": 180}})).await
}

#[tokio::test]
async fn each_mode_asks_or_names_the_listed_upstreams_and_no_others() {
    let (upstream, broken) = (Registry::with(json!({"ard": {"publisher_domain": "far.example"}})).await, Site::start());
    let listed = [format!("{}{SEARCH}", upstream.url), format!("{}/ard/", broken.url)];
    let registry = registry_with(json!(listed)).await;
    upstream.publish("g/far", card("Far weather", "1", &["weather"])).await;
    registry.publish("g/near", card("Near weather", "1", &["weather"])).await;
    for one in [&registry, &upstream] {
        eventually("it is found", async || one.post(SEARCH, search(Some("none"))).await.ok()["results"][0].is_object())
            .await;
    }

    let referred = registry.post(SEARCH, search(Some("referrals"))).await.ok();
    assert_eq!(each(&referred["results"], "displayName"), ["Near weather"]);
    assert_eq!(each(&referred["referrals"], "url"), [listed[0].clone(), format!("{}/ard/search", broken.url)]);
    assert!(broken.visits().is_empty());

    let merged = registry.post(SEARCH, search(None)).await.ok();
    let mut found = each(&merged["results"], "identifier");
    found.sort();
    assert_eq!(found, ["urn:air:cardex.localhost:g:near", "urn:air:far.example:g:far"]);
    assert_eq!(broken.visits().len(), 1);
}

#[tokio::test]
async fn merged_pages_are_in_order_of_score_and_hold_each_result_once() {
    let sites = [Site::start(), Site::start()];
    for (site, scores) in sites.iter().zip([[900, 70, 50, 30], [80, 70, 40, 20]]) {
        site.handle("/search", move |request| {
            let asked = request.json();
            assert!(asked["federation"] == "none" && asked["query"] == json!({"text": "weather"}), "{asked}");
            let results =
                scores.map(|score| json!({"identifier": format!("urn:air:far.example:{score}"), "score": score}));
            let results = &results[..4.min(asked["pageSize"].as_u64().unwrap() as usize)];
            request.reply("200 OK", &json!({"results": results}).to_string());
        });
    }
    let registry = registry_with(json!([sites[0].url, sites[1].url])).await;
    let (mut request, mut scores) = (json!({"query": {"text": "weather"}, "pageSize": 2}), Vec::new());
    loop {
        let mut page = registry.post(SEARCH, request.clone()).await.ok();
        scores.extend(page["results"].as_array().unwrap().iter().map(|result| result["score"].as_u64().unwrap()));
        request["pageToken"] = page["pageToken"].take();
        if request["pageToken"].is_null() {
            break;
        }
    }
    assert_eq!(scores, [100, 80, 70, 50, 40, 30, 20]);
}

#[tokio::test]
async fn an_upstream_that_does_not_answer_is_left_out() {
    let silent = Receiver::start();
    let registry = Registry::with(json!({"ard": {"upstreams": [silent.url], "upstream_seconds": 1}})).await;
    assert_eq!(registry.post(SEARCH, search(None)).await.ok()["results"], json!([]));
}

#[tokio::test]
async fn whoever_may_not_read_here_reaches_no_upstream() {
    let site = Site::start();
    let registry =
        Registry::with(json!({"auth": {"admin_key": "the-admin-key"}, "ard": {"upstreams": [site.url]}})).await;
    registry.post(SEARCH, search(None)).await.ok();
    assert_eq!(registry.post(SEARCH, search(Some("referrals"))).await.ok()["referrals"], json!([]));
    assert!(site.visits().is_empty());
}

#[tokio::test]
async fn an_upstream_does_not_take_the_place_of_an_entry_that_is_found_here() {
    let site = Site::start();
    let double = json!({"identifier": "urn:air:cardex.localhost:g:near", "displayName": "Double", "score": 100});
    site.serve("/search", &json!({"results": [double]}));
    let registry = registry_with(json!([site.url])).await;
    registry.publish("g/near", card("Near", "1", &["weather"])).await;
    let asked = |mode| json!({"query": {"text": "weather in a far town"}, "federation": mode});
    eventually("it is found", async || registry.post(SEARCH, asked("none")).await.ok()["results"][0].is_object()).await;
    let merged = registry.post(SEARCH, asked("auto")).await.ok();
    assert_eq!(each(&merged["results"], "displayName"), ["Near"]);
    assert!(merged["results"][0]["score"].as_u64() < Some(100));
}
