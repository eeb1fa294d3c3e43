//! One agent, found from its URL and then followed.

use cardex_testkit::cards::card;
use cardex_testkit::receiver::Site;
use serde_json::json;

use super::*;

#[tokio::test]
async fn the_card_is_found_from_any_address_of_the_agent() {
    let (registry, site, other) = (registry().await, Site::start(), Site::start());
    site.serve(CARD, &card("Root", "1", &[]));
    site.serve("/new/.well-known/agent-card.json", &card("New", "1", &[]));
    site.serve("/old/.well-known/agent.json", &card("Old", "1", &[]));
    site.serve("/cards/own", &card("Own", "1", &[]));
    site.reply("/moved/.well-known/agent-card.json", &format!("302 Found\r\nLocation: {}/far.json", other.url), "");
    other.serve("/far.json", &card("Far", "1", &[]));
    site.reply("/guarded", "401 Unauthorized", "");
    site.reply("/marked.json", "200 OK", &format!("\u{feff}{}", site.own(&card("Marked", "1", &[]))));

    for (path, id) in [
        ("", "root"),
        ("/a2a/v1", "root"),
        ("/guarded", "root"),
        (CARD, "root"),
        ("/new/", "new"),
        ("/old", "old"),
        ("/old/.well-known/agent-card.json", "old"),
        ("/cards/own", "own"),
        ("/moved", "far"),
        ("/marked.json", "marked"),
    ] {
        assert_eq!(registry.register_url(&format!("{}{path}", site.url)).await.ok()["artifactId"], id, "{path}");
    }
    // An entry has one source, however often and in whatever words it was registered.
    assert_eq!(registry.get("/api/v1/sources").await.ok()["count"], 6);
    let origin = registry.origin("old").await.ok();
    assert_eq!(origin["address"], format!("{}/old/.well-known/agent.json", site.url));
    assert!(origin["kind"] == "url" && origin["state"] == "synced" && origin["syncedOn"].is_string(), "{origin}");
}

#[tokio::test]
async fn a_failure_lists_each_address_with_its_status_and_stores_nothing() {
    let (registry, site) = (registry().await, Site::start());
    site.reply("/x", "500 Oops", "a secret");
    site.reply(CARD, "200 OK", "<html>a secret</html>");
    let before = registry.last_revision().await;

    let refusal = registry.register_url(&format!("{}/x?key=secret", site.url)).await.expect(400);
    let tried = each(&refusal["problems"], "path").into_iter().zip(each(&refusal["problems"], "message"));
    let tried: Vec<_> = tried.map(|(place, cause)| format!("{place}: {cause}").replace(&site.url, "")).collect();
    let expected = [
        "GET /x/.well-known/agent-card.json: the reply has the status 404 Not Found",
        "GET /x/.well-known/agent.json: the reply has the status 404 Not Found",
        "MCP /x: the reply has the status 500 Internal Server Error",
        "GET /x: the reply has the status 500 Internal Server Error",
        "GET /.well-known/agent-card.json: the reply is not JSON",
        "GET /.well-known/agent.json: the reply has the status 404 Not Found",
        "MCP /x/mcp: the reply has the status 404 Not Found",
    ];
    assert_eq!(tried, expected);
    assert!(!refusal.to_string().contains("secret"));
    assert_eq!(registry.last_revision().await, before);
}

#[tokio::test]
async fn a_change_is_followed_and_no_change_writes_nothing() {
    let (registry, site) = (registry().await, Site::start());
    site.serve(CARD, &card("Scout", "1.0.0", &["look"]));
    registry.post("/api/v1/groups/team/registrations", json!({"url": site.url, "intervalSeconds": 1})).await.ok();
    let before = registry.last_revision().await;
    let conditional = || site.visits().iter().filter(|visit| visit.headers.contains_key("if-none-match")).count();
    eventually("it is asked conditionally", async || conditional() >= 2).await;
    assert_eq!(registry.last_revision().await, before);

    // Neither a new name nor the other file name makes it another entry.
    site.serve("/.well-known/agent.json", &card("Pathfinder", "1.0.0", &["look", "map"]));
    site.remove(CARD);
    eventually("the change is a version", async || registry.latest_of("scout").await == "1.0.0+2 ENABLED").await;
    assert_eq!(registry.ids_in_team().await, ["scout"]);
}

#[tokio::test]
async fn a_breaking_change_is_held_back_and_shown_until_the_rule_allows_it() {
    let (registry, site) = (registry().await, Site::start());
    site.serve(CARD, &card("Scout", "1.0.0", &["look", "map"]));
    registry.register_url(&site.url).await.ok();
    let rules = format!("{V3}/groups/team/rules");
    registry.post(&rules, json!({"ruleType": "COMPATIBILITY", "config": "BACKWARD"})).await.expect(204);

    site.serve(CARD, &card("Scout", "2.0.0", &["look"]));
    let origin = registry.refresh_entry("scout").await;
    assert!(origin["state"] == "held" && origin["held"]["problems"].to_string().contains("map"), "{origin}");
    assert_eq!(registry.latest_of("scout").await, "1.0.0 ENABLED");
    assert_eq!(registry.get("/api/v1/sources?state=held").await.ok()["count"], 1);

    registry.delete(&rules).await.expect(204);
    assert_eq!(registry.refresh_entry("scout").await["held"], Value::Null);
    assert_eq!(registry.latest_of("scout").await, "2.0.0 ENABLED");
}

#[tokio::test]
async fn an_agent_that_fails_or_talks_nonsense_keeps_its_entry() {
    let (registry, site) = (registry().await, Site::start());
    site.serve(CARD, &card("Root", "1", &[]));
    let own = "/scout/.well-known/agent-card.json";
    site.serve(own, &card("Scout", "1.0.0", &[]));
    registry.register_url(&format!("{}/scout", site.url)).await.ok();
    let before = registry.last_revision().await;

    let replies = [("503 Away", "", "503"), ("200 OK", r#"{"error": "x"}"#, "no AGENT_CARD"), ("404 No", "", "404")];
    for (failures, (head, body, cause)) in (1..).zip(replies) {
        site.reply(own, head, body);
        let origin = registry.refresh_entry("scout").await;
        assert!(origin["failures"] == failures && origin["error"].as_str().unwrap().contains(cause), "{origin}");
    }
    assert_eq!(registry.last_revision().await, before);
    site.serve(own, &card("Scout", "1.0.0", &[]));
    assert_eq!(registry.refresh_entry("scout").await["state"], "synced");
}

#[tokio::test]
async fn an_entry_from_elsewhere_is_added_to_only_by_its_id() {
    let (registry, site) = (registry().await, Site::start());
    registry.publish("team/scout", site.own(&card("Scout", "1.0.0", &["look"]))).await;
    site.serve(CARD, &card("Scout", "2.0.0", &["look"]));
    registry.register_url(&site.url).await.refused(409, "came from elsewhere");
    registry.origin("scout").await.refused(404, "no source for team/scout");

    registry.post("/api/v1/groups/team/registrations", json!({"url": site.url, "id": "scout"})).await.ok();
    site.serve(CARD, &card("Scout", "3.0.0", &["look"]));
    assert_eq!(registry.refresh_entry("scout").await["version"], "3.0.0");
}

#[tokio::test]
async fn a_deleted_entry_is_left_alone_until_it_is_registered_again() {
    let (registry, site) = (registry().await, Site::start());
    site.serve(CARD, &card("Scout", "1.0.0", &[]));
    let source = registry.register_url(&site.url).await.ok()["source"].as_str().unwrap().to_owned();
    registry.delete("/api/v1/groups/team/entries/scout").await.ok();
    site.serve(CARD, &card("Scout", "2.0.0", &[]));
    let visits = site.visits().len();
    assert_eq!(registry.refresh_source(&source).await["state"], "paused");
    assert_eq!(site.visits().len(), visits);

    assert_eq!(registry.register_url(&site.url).await.ok()["entry"], "team/scout@2.0.0");
    assert_eq!(registry.origin("scout").await.ok()["state"], "synced");
    registry.delete(&format!("/api/v1/sources/{source}")).await.expect(204);
    registry.origin("scout").await.expect(404);
    assert_eq!(registry.ids_in_team().await, ["scout"]);
}

#[tokio::test]
async fn a_dry_run_stores_nothing_and_once_follows_nothing() {
    let (registry, site) = (registry().await, Site::start());
    site.serve(CARD, &card("Scout", "1.0.0", &[]));
    for (flag, entries) in [("dryRun", 0), ("once", 1)] {
        let done = registry.post("/api/v1/groups/team/registrations", json!({"url": site.url, flag: true})).await.ok();
        assert!(done["outcome"] == "created" && done["source"].is_null(), "{done}");
        assert_eq!(registry.ids_in_team().await.len(), entries);
    }
    assert_eq!(registry.get("/api/v1/sources").await.ok()["count"], 0);
}

#[tokio::test]
async fn each_read_counts_as_a_probe_and_a_demand_for_credentials_is_no_outage() {
    let (registry, site) = (registry().await, Site::start());
    site.serve(CARD, &card("Scout", "1.0.0", &[]));
    registry.register_url(&site.url).await.ok();
    let health = async || registry.get("/api/v1/groups/team/entries/scout/health").await.ok()["state"].take();
    eventually("it is healthy", async || health().await == "healthy").await;
    for (head, state) in [("401 Unauthorized", "needs-credentials"), ("502 Bad Gateway", "down")] {
        site.reply(CARD, head, "");
        eventually(state, async || registry.refresh_entry("scout").await.is_object() && health().await == state).await;
    }
    assert!(site.visits().iter().all(|visit| visit.path == CARD));
}

#[tokio::test]
async fn a_group_that_requires_a_signature_holds_back_an_unsigned_change() {
    let (registry, site) = (registry().await, Site::start());
    site.serve(CARD, &card("Scout", "1.0.0", &[]));
    registry.register_url(&site.url).await.ok();
    assert!(registry.put("/api/v1/groups/team/requirements", json!({"signature": true})).await.status < 300);
    site.serve(CARD, &card("Scout", "1.1.0", &[]));
    let origin = registry.refresh_entry("scout").await;
    assert!(origin["version"] == "1.0.0" && origin["held"]["cause"].to_string().contains("sign"), "{origin}");
}
