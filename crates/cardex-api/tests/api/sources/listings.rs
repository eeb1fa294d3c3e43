//! The sources that list many items. Folders show what holds for all of them.

use std::fs;

use cardex_testkit::cards::card;
use cardex_testkit::receiver::Site;
use cardex_testkit::skills::{server, skill};
use tempfile::TempDir;

use super::*;

const A2A: &str = "application/a2a-agent-card+json";

struct Folder(TempDir);

impl Folder {
    async fn followed_by(registry: &Registry, files: &[(&str, String)]) -> (Self, Value) {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(path, content)| folder.write(path, content));
        let report = registry.add_source("repo", "folder", folder.0.path().to_str().unwrap()).await;
        (folder, report)
    }

    fn write(&self, path: &str, content: impl ToString) {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content.to_string()).unwrap();
    }

    fn remove(&self, path: &str) {
        fs::remove_file(self.0.path().join(path)).unwrap();
    }
}

fn text(name: &str, version: &str) -> String {
    card(name, version, &[name]).to_string()
}

#[tokio::test]
async fn a_folder_is_published_as_the_command_would_and_its_faults_are_shown() {
    let registry = registry().await;
    registry.publish("team/taken", card("Taken", "1", &[])).await;
    let files = [
        ("a.json", text("Alpha", "1")),
        ("east.json", text("Twin", "1")),
        ("west.json", text("Twin", "2")),
        ("skills/pdf/SKILL.md", skill("pdf", "Read it.")),
        ("package.json", r#"{"private": true}"#.into()),
        (".git/x.json", text("Hidden", "1")),
        ("broken.json", "{".into()),
        ("taken.json", card("Taken", "1", &[]).to_string()),
    ];
    let (folder, report) = Folder::followed_by(&registry, &files).await;
    assert_eq!(registry.ids_in_team().await, ["alpha", "east", "pdf", "taken", "west"]);
    assert_eq!(each(&report["held"], "key"), ["broken.json", "taken.json"]);
    assert!(report["held"][1]["cause"].as_str().unwrap().contains("came from elsewhere"));
    registry.origin("taken").await.expect(404);

    let outside = tempfile::NamedTempFile::new().unwrap();
    fs::write(&outside, text("Outside", "1")).unwrap();
    std::os::unix::fs::symlink(&outside, folder.0.path().join("link.json")).unwrap();
    folder.write("a.json", "{\"half\": ");
    let before = registry.last_revision().await;
    let report = registry.refresh_source("repo").await;
    assert_eq!(each(&report["held"], "key"), ["a.json", "broken.json", "link.json", "taken.json"]);
    assert_eq!(registry.last_revision().await, before);

    folder.write("later.json", text("Alpha", "7"));
    registry.refresh_source("repo").await;
    assert_eq!(registry.latest_of("alpha").await, "1 ENABLED");
    assert!(registry.ids_in_team().await[1].starts_with("alpha-"));
}

#[tokio::test]
async fn what_leaves_a_healthy_source_is_deprecated_until_it_comes_back() {
    let registry = registry().await;
    let (folder, _) = Folder::followed_by(&registry, &[("a.json", text("A", "1")), ("b.json", text("B", "1"))]).await;
    folder.remove("b.json");
    assert_eq!(each(&registry.refresh_source("repo").await["entries"], "standing"), ["listed", "left"]);
    assert_eq!(registry.latest_of("b").await, "1 DEPRECATED");

    folder.remove("a.json");
    assert_eq!(registry.refresh_source("repo").await["state"], "empty");
    fs::remove_dir(folder.0.path()).unwrap();
    assert_eq!(registry.refresh_source("repo").await["state"], "failing");
    assert_eq!(registry.latest_of("a").await, "1 ENABLED");

    // Under another file name, too.
    folder.write("moved/a.json", text("A", "2"));
    folder.write("moved/b.json", text("B", "1"));
    let report = registry.refresh_source("repo").await;
    assert_eq!(each(&report["entries"], "key"), ["moved/a.json", "moved/b.json"]);
    assert_eq!([registry.latest_of("a").await, registry.latest_of("b").await], ["2 ENABLED", "1 ENABLED"]);
}

#[tokio::test]
async fn a_source_does_not_undo_what_a_person_did() {
    let registry = registry().await;
    let (folder, _) = Folder::followed_by(&registry, &[("a.json", text("A", "1")), ("b.json", text("B", "1"))]).await;
    registry
        .put(&format!("{V3}/groups/team/artifacts/a/versions/1/state"), json!({"state": "DEPRECATED"}))
        .await
        .expect(204);
    registry.delete("/api/v1/groups/team/entries/b").await.ok();
    folder.remove("a.json");
    folder.write("b.json", text("B", "2"));
    registry.refresh_source("repo").await;
    folder.write("a.json", text("A", "1"));
    assert_eq!(each(&registry.refresh_source("repo").await["entries"], "standing"), ["listed", "deleted"]);
    assert_eq!(registry.latest_of("a").await, "1 DEPRECATED");

    let report = registry.add_source("repo", "folder", folder.0.path().to_str().unwrap()).await;
    assert_eq!(report["entries"][1], json!({"key": "b.json", "entry": "team/b@2", "standing": "listed"}));
}

#[tokio::test]
async fn a_manifest_is_imported_with_its_nested_catalogs_and_keeps_its_identifiers() {
    let (registry, site) = (registry().await, Site::start());
    let entries = json!([
        {"identifier": "urn:air:acme.example:sales:quote", "type": A2A, "url": "../cards/quote"},
        {"identifier": "urn:ai:acme.example:early", "mediaType": A2A, "data": card("Early", "1", &[])},
        {"identifier": "urn:air:acme.example:search", "type": "application/ai-registry+json", "url": "/search"},
        {"identifier": "urn:air:acme.example:more", "type": "application/ai-catalog+json", "url": "/more.json"},
    ]);
    let nested = json!([
        {"identifier": "urn:air:acme.example:db", "type": "application/mcp-server+json", "data": server("com.acme/db", "1.0.0", &[])},
        {"identifier": "urn:air:acme.example:pdf", "type": "application/ai-skill", "url": "/pdf.md"},
        {"identifier": "urn:air:acme.example:top", "type": "application/ai-catalog+json", "url": "/.well-known/ai-catalog.json"},
    ]);
    site.serve("/.well-known/ai-catalog.json", &json!({"entries": entries}));
    site.serve("/more.json", &json!({"entries": nested}));
    site.serve("/cards/quote", &card("Quote", "1", &[]));
    site.reply("/pdf.md", "200 OK", &skill("pdf", "Read it."));
    assert_eq!(registry.add_source("acme", "manifest", &site.url).await["held"], json!([]));
    assert_eq!(registry.ids_in_team().await, ["com-acme-db", "early", "pdf", "quote"]);

    let found = registry.get("/.well-known/ard/agents?filter=publisher=acme.example&orderBy=displayName").await.ok();
    let kept = ["urn:air:acme.example:db", "urn:air:acme.example:pdf", "urn:air:acme.example:sales:quote"];
    assert_eq!(each(&found["items"], "identifier"), kept);
    assert_eq!(registry.get(&format!("/.well-known/ard/agents/{}", kept[2])).await.ok()["displayName"], "Quote");
    let facets = json!({"resultType": {"facets": [{"field": "publisher"}]}});
    let facets = registry.post("/.well-known/ard/explore", facets).await.ok();
    assert_eq!(each(&facets["facets"]["publisher"]["buckets"], "value"), ["acme.example", "cardex.localhost"]);

    // While a part is missing, nothing counts as gone.
    site.remove("/more.json");
    assert_eq!(each(&registry.refresh_source("acme").await["held"], "key"), ["urn:air:acme.example:more"]);
    assert_eq!(registry.latest_of("com-acme-db").await, "1.0.0 ENABLED");
    site.serve("/more.json", &json!({"entries": []}));
    registry.refresh_source("acme").await;
    assert_eq!(registry.latest_of("com-acme-db").await, "1.0.0 DEPRECATED");
}

#[tokio::test]
async fn an_unchanged_manifest_is_asked_for_conditionally_and_still_leads_to_its_changed_cards() {
    let (registry, site) = (registry().await, Site::start());
    site.serve("/ard.json", &json!({"entries": [{"identifier": "urn:air:acme.example:a", "type": A2A, "url": "/a"}]}));
    site.serve("/a", &card("A", "1", &[]));
    let terms = json!({"kind": "manifest", "location": format!("{}/ard.json", site.url), "group": "team", "intervalSeconds": 1});
    registry.put("/api/v1/sources/acme", terms).await.ok();
    let is_conditional =
        |path| site.visits().iter().any(|it| it.path == path && it.headers.contains_key("if-none-match"));
    eventually("both are asked conditionally", async || is_conditional("/ard.json") && is_conditional("/a")).await;
    site.serve("/a", &card("A", "2", &[]));
    eventually("the card is followed", async || registry.latest_of("a").await == "2 ENABLED").await;
}

#[tokio::test]
async fn an_mcp_registry_is_mirrored_over_all_its_pages_with_its_statuses() {
    let (registry, upstream) = (registry().await, Registry::start().await);
    for number in 0..105 {
        upstream.post("/v0.1/publish", server(&format!("com.acme/s{number}"), "1.0.0", &[])).await.ok();
    }
    assert_eq!(registry.add_source("hub", "mcp-registry", &upstream.url).await["state"], "synced");
    assert_eq!(registry.get("/v0.1/servers/com.acme%2Fs104/versions/latest").await.ok()["server"]["version"], "1.0.0");
    assert_eq!(registry.ids_in_team().await.len(), 105);

    upstream.post("/v0.1/publish", server("com.acme/s0", "1.1.0", &[])).await.ok();
    for (name, status) in [("s1", "deprecated"), ("s2", "deleted")] {
        let request = upstream.request(reqwest::Method::PATCH, &format!("/v0.1/servers/com.acme%2F{name}/status"));
        Reply::to(request.json(&json!({"status": status}))).await.ok();
    }
    registry.refresh_source("hub").await;
    for (id, latest) in [("s0", "1.1.0 ENABLED"), ("s1", "1.0.0 DEPRECATED"), ("s2", "1.0.0 DEPRECATED")] {
        assert_eq!(registry.latest_of(&format!("com-acme-{id}")).await, latest);
    }
}

#[tokio::test]
async fn another_registry_is_copied_and_what_is_private_stays_so() {
    let (registry, upstream) = (registry().await, Registry::start().await);
    upstream.publish("sales/quote", card("Quote", "1", &[])).await;
    upstream.publish("default/order", json!({"type": "record", "name": "Order", "fields": []})).await;
    let private = "/api/v1/groups/hr/entries?label=apicurio.agent.visibility=private";
    upstream.post(private, card("Payroll", "1", &[])).await.ok();
    assert_eq!(registry.add_source("main", "apicurio", &upstream.url).await["held"], json!([]));
    assert_eq!(registry.ids_in_team().await, ["hr-payroll", "order", "sales-quote"]);
    let copy = registry.get(&format!("{V3}/groups/team/artifacts/hr-payroll")).await.ok();
    assert_eq!(copy["labels"]["apicurio.agent.visibility"], "private");

    upstream.publish("sales/quote", card("Quote", "2", &[])).await;
    assert_eq!(registry.refresh_entry("sales-quote").await["version"], "2");
}

#[tokio::test]
async fn what_a_secret_opens_is_private_here_unless_a_label_says_otherwise() {
    let settings = json!({"auth": {"admin_key": "key"}, "catalog": {"default_visibility": "private"}});
    let (upstream, secret) = (Registry::with(settings).await, tempfile::NamedTempFile::new().unwrap());
    fs::write(&secret, "key").unwrap();
    for (query, document) in [
        ("id=hidden", card("Hidden", "1", &[])),
        ("id=open&label=apicurio.agent.visibility=entitled", card("Open", "1", &[])),
        ("id=order", json!({"type": "record", "name": "Order", "fields": []})),
    ] {
        let request = upstream.request(reqwest::Method::POST, &format!("/api/v1/groups/default/entries?{query}"));
        Reply::to(request.bearer_auth("key").json(&document)).await.ok();
    }
    for (labels, unlabelled) in [(json!({}), "private"), (json!({"apicurio.agent.visibility": "entitled"}), "entitled")]
    {
        let (registry, secret) = (registry().await, format!("file:{}", secret.path().display()));
        let terms = json!({"kind": "apicurio", "location": upstream.url, "secret": secret, "labels": labels});
        registry.set_source("main", terms).await;
        for (id, visibility) in [("hidden", unlabelled), ("open", "entitled"), ("order", "entitled")] {
            let entry = registry.get(&format!("/api/v1/groups/team/entries/{id}")).await.ok();
            assert_eq!(entry["visibility"], visibility, "{id}");
        }
    }
}

#[tokio::test]
async fn the_urls_in_a_manifest_are_relative_to_where_a_redirect_led() {
    let (registry, site, other) = (registry().await, Site::start(), Site::start());
    let manifest = |name: &str, more: &str| {
        let catalog = json!({"type": "application/ai-catalog+json", "url": more});
        json!({"entries": [{"type": A2A, "url": name}, catalog]})
    };
    site.reply("/ard.json", &format!("302 Found\r\nLocation: {}/one/ard.json", other.url), "");
    other.serve("/one/ard.json", &manifest("a", "more.json"));
    other.reply("/one/more.json", "302 Found\r\nLocation: /two/more.json", "");
    other.serve("/two/more.json", &manifest("b", &format!("{}/ard.json", site.url)));
    other.serve("/one/a", &card("A", "1", &[]));
    other.serve("/two/b", &card("B", "1", &[]));
    assert_eq!(registry.add_source("acme", "manifest", &format!("{}/ard.json", site.url)).await["held"], json!([]));
    assert_eq!(registry.ids_in_team().await, ["a", "b"]);
}

#[tokio::test]
async fn registries_that_follow_each_other_come_to_rest() {
    for kind in ["apicurio", "manifest"] {
        let pair = [registry().await, registry().await];
        for (one, name) in pair.iter().zip(["left", "right"]) {
            one.publish(&format!("own/{name}"), card(name, "1", &[])).await;
        }
        for (one, other) in [(0, 1), (1, 0), (0, 1), (1, 0)] {
            pair[one].add_source("peer", kind, &pair[other].url).await;
        }
        assert_eq!([pair[0].ids_in_team().await.len(), pair[1].ids_in_team().await.len()], [1, 1], "{kind}");
    }
}
