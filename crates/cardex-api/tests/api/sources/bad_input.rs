//! Replies that would go on for ever, addresses that are forbidden, and terms that could never work.

use std::io::{Read, Write};

use cardex_testkit::cards::card;
use cardex_testkit::receiver::Site;

use super::*;

#[tokio::test]
async fn endless_huge_and_circular_replies_are_cut_off_with_the_cause() {
    let (registry, site) = (Registry::with(json!({"sources": {"timeout_seconds": 90}})).await, Site::start());
    site.handle("/endless.json", |mut request| {
        drop(write!(request.stream, "HTTP/1.1 200 OK\r\n\r\n"));
        while request.stream.write_all(&[b' '; 65536]).is_ok() {}
    });
    site.handle("/huge.json", |mut it| {
        drop(write!(it.stream, "HTTP/1.1 200 OK\r\nContent-Length: 9999999999\r\n\r\n"))
    });
    site.reply("/loop.json", "302 Found\r\nLocation: /loop.json", "");
    site.reply("/deep.json", "200 OK", &"[".repeat(100_000));
    let causes =
        [("endless", "over the limit"), ("huge", "over the limit"), ("loop", "5 redirects"), ("deep", "not JSON")];
    for (name, cause) in causes {
        registry.register_url(&format!("{}/{name}.json", site.url)).await.refused(400, cause);
    }
}

#[tokio::test]
async fn paging_that_never_ends_is_cut_off_and_publishes_nothing() {
    let (registry, site) = (registry().await, Site::start());
    let page = |cursor: &str| json!({"servers": [{"server": {"name": "a/b"}}], "metadata": {"nextCursor": cursor}});
    site.serve("/circle/v0.1/servers", &page("again"));
    site.handle("/endless/v0.1/servers", move |request| {
        let number = request.path.split_once("cursor=").map_or(0, |(_, number)| number.parse().unwrap());
        request.reply("200 OK", &page(&(number + 1).to_string()).to_string());
    });
    site.serve("/stuck/apis/registry/v3/search/artifacts", &json!({"count": 999, "artifacts": [{"artifactId": "a"}]}));
    site.reply("/dense/.well-known/ard.json", "200 OK", &format!(r#"{{"entries": [{}0]}}"#, "0,".repeat(2_000_000)));
    site.reply("/page/v0.1/servers", "200 OK", "<html>");
    for (id, kind, cause) in [
        ("circle", "mcp-registry", "runs in a circle"),
        ("endless", "mcp-registry", "did not end within 2000 pages"),
        ("stuck", "apicurio", "runs in a circle"),
        ("page", "mcp-registry", "not JSON"),
        ("dense", "manifest", "limit of 2000000 values"),
        ("none", "manifest", "no manifest was found"),
    ] {
        let report = registry.add_source(id, kind, &format!("{}/{id}", site.url)).await;
        assert!(report["error"].to_string().contains(cause), "{report}");
    }
    assert!(registry.ids_in_team().await.is_empty());
}

#[tokio::test]
async fn a_slow_reply_is_cut_off() {
    let (registry, site) = (Registry::with(json!({"sources": {"timeout_seconds": 1}})).await, Site::start());
    site.handle(CARD, |mut request| {
        drop(write!(request.stream, "HTTP/1.1 200 OK\r\n\r\n"));
        while request.stream.write_all(b" ").is_ok() {
            std::thread::sleep(Duration::from_millis(50));
        }
    });
    registry.register_url(&site.url).await.refused(400, "no full reply came in time");
}

#[tokio::test]
async fn agents_that_hang_hold_up_no_other() {
    let settings = json!({"sources": {"shortest_interval_seconds": 1, "timeout_seconds": 3600}});
    let (registry, site) = (Registry::with(settings).await, Site::start());
    for number in 0..=40 {
        let path = format!("/{number}.json");
        site.serve(&path, &card(&format!("A{number}"), "1", &[]));
        let request = json!({"url": format!("{}{path}", site.url), "intervalSeconds": 1});
        registry.post("/api/v1/groups/team/registrations", request).await.ok();
    }
    let (hung, hanging) = std::sync::mpsc::channel();
    for (number, hung) in (0..40).zip(std::iter::repeat(hung)) {
        site.handle(&format!("/{number}.json"), move |mut request| {
            drop((hung.send(()), request.stream.read(&mut [0])))
        });
    }
    tokio::task::spawn_blocking(move || (0..40).for_each(|_| hanging.recv_timeout(Duration::from_secs(90)).unwrap()))
        .await
        .unwrap();
    site.serve("/40.json", &card("A40", "2", &[]));
    eventually("the other is followed", async || registry.latest_of("a40").await == "2 ENABLED").await;
}

#[tokio::test]
async fn a_forbidden_address_is_refused_by_name_after_a_redirect_and_in_a_listing() {
    let (allowed, forbidden) = (Site::on("127.0.0.2"), Site::start());
    let registry = Registry::as_if_exposed(json!({"outbound": {"allowed_ranges": ["127.0.0.2/32"]}})).await;
    forbidden.serve(CARD, &card("Inner", "1", &[]));
    let inner = format!("{}{CARD}", forbidden.url);
    allowed.reply("/card.json", &format!("302 Found\r\nLocation: {inner}"), "");
    for url in [inner.clone(), inner.replace("127.0.0.1", "localhost"), format!("{}/card.json", allowed.url)] {
        registry.register_url(&url).await.refused(400, "outbound.allowed_ranges");
    }
    allowed.serve("/ard.json", &json!({"entries": [{"type": "application/a2a-agent-card+json", "url": inner}]}));
    let report = registry.add_source("acme", "manifest", &format!("{}/ard.json", allowed.url)).await;
    assert!(report["held"][0]["cause"].as_str().unwrap().contains("outbound.allowed_ranges"), "{report}");
    assert!(forbidden.visits().is_empty());
}

#[tokio::test]
async fn terms_that_could_never_work_are_refused() {
    let (registry, site) = (Registry::start().await, Site::start());
    for (terms, cause) in [
        (json!({"kind": "url", "location": "agent"}), "no URL"),
        (json!({"kind": "url", "location": "file:///card.json"}), "only http and https"),
        (json!({"kind": "url", "location": site.url.replace("//", "//me:word@")}), "no user or password"),
        (json!({"kind": "url", "location": site.url, "intervalSeconds": 1}), "shortest_interval_seconds"),
        (json!({"kind": "url", "location": site.url, "secret": "the word itself"}), "env:NAME or file:PATH"),
        (json!({"kind": "manifest", "location": site.url, "select": "x"}), "nothing to select by"),
        (json!({"kind": "folder", "location": "cards"}), "absolute path"),
        (json!({"kind": "kubernetes", "location": "a/../secrets"}), "is a namespace"),
        (json!({"kind": "git", "location": site.url}), "mcp-registry"),
    ] {
        registry.put("/api/v1/sources/one", terms).await.refused(400, cause);
    }
    registry.put("/api/v1/sources/a%20b", json!({"kind": "url", "location": site.url})).await.refused(400, "letters");
    assert!(site.visits().is_empty());
}
