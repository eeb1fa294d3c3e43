//! Who may have which source, and who learns of it.

use cardex_testkit::cards::card;
use cardex_testkit::receiver::Site;
use reqwest::Method;

use super::*;

const ADMIN: &str = "the-admin-key";
const REGISTER: &str = "POST /api/v1/groups/team/registrations";
const ENTRY: &str = "/api/v1/groups/team/entries/scout";

struct Guarded(Registry);

impl Guarded {
    async fn start() -> Self {
        Self(Registry::with(json!({"auth": {"admin_key": ADMIN}})).await)
    }

    async fn send(&self, key: &str, request: &str, body: Value) -> Reply {
        let (method, path) = request.split_once(' ').unwrap();
        Reply::to(self.0.request(method.parse::<Method>().unwrap(), path).bearer_auth(key).json(&body)).await
    }

    async fn ask(&self, key: &str, request: &str) -> Reply {
        self.send(key, request, json!({})).await
    }

    /// The key, and its id.
    async fn invite(&self, name: &str, role: &str) -> [String; 2] {
        let key = self.send(ADMIN, "POST /api/v1/keys", json!({"name": name, "role": role})).await.ok();
        ["secret", "id"].map(|field| key[field].as_str().unwrap().into())
    }
}

#[tokio::test]
async fn folders_clusters_and_secrets_are_for_admins() {
    let (registry, site, folder) = (Guarded::start().await, Site::start(), tempfile::tempdir().unwrap());
    let [developer, _] = registry.invite("developer", "developer").await;
    for terms in [
        json!({"kind": "folder", "location": folder.path()}),
        json!({"kind": "manifest", "location": site.url, "secret": "env:PATH"}),
    ] {
        registry.send(&developer, "PUT /api/v1/sources/mine", terms).await.refused(403, "for admins alone");
    }
    // The location is no namespace, so that even a fault here would reach no cluster.
    let cluster = json!({"kind": "kubernetes", "location": "No Namespace"});
    registry.send(&developer, "PUT /api/v1/sources/mine", cluster).await.refused(403, "for admins alone");
    registry.send(&developer, REGISTER, json!({"url": site.url, "secret": "env:PATH"})).await.expect(403);
    assert!(site.visits().is_empty());
}

#[tokio::test]
async fn a_secret_goes_to_the_origin_of_its_source_and_nowhere_else() {
    let (registry, own, other) = (registry().await, Site::start(), Site::start());
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "t0ken\n").unwrap();
    let entry = |url: String| json!({"type": "application/a2a-agent-card+json", "url": url});
    let entries = ["/near".into(), "/moved".into(), format!("{}/far", other.url)].map(entry);
    own.serve("/ard.json", &json!({"entries": entries}));
    own.serve("/near", &card("Near", "1", &[]));
    own.reply("/moved", &format!("302 Found\r\nLocation: {}/moved", other.url), "");
    other.serve("/moved", &card("Moved", "1", &[]));
    other.serve("/far", &card("Far", "1", &[]));

    let (location, secret) = (format!("{}/ard.json", own.url), format!("file:{}", file.path().display()));
    let report =
        registry.put("/api/v1/sources/acme", json!({"kind": "manifest", "location": location, "secret": secret})).await;
    assert!(report.ok()["entryCount"] == 3 && !report.text().contains("t0ken"));
    assert!(own.visits().iter().all(|visit| visit.headers["authorization"] == "Bearer t0ken"));
    assert!(other.visits().iter().all(|visit| !visit.headers.contains_key("authorization")));
}

#[tokio::test]
async fn a_source_is_its_owners_to_see_and_stops_with_their_rights() {
    let (registry, site) = (Guarded::start().await, Site::start());
    let [owner, owner_id] = registry.invite("owner", "developer").await;
    let [other, _] = registry.invite("other", "developer").await;
    site.serve(CARD, &card("Scout", "1", &[]));
    let done = registry.send(&owner, REGISTER, json!({"url": format!("{}?key=k3y", site.url)})).await.ok();
    let source = format!("/api/v1/sources/{}", done["source"].as_str().unwrap());

    registry.send(&other, REGISTER, json!({"url": site.url})).await.expect(403);
    for (key, count) in [(&*owner, 1), (ADMIN, 1), (&other, 0)] {
        assert_eq!(registry.ask(key, "GET /api/v1/sources").await.ok()["count"], count);
    }
    for request in [format!("GET {source}"), format!("POST {source}/refresh"), format!("DELETE {source}")] {
        registry.ask(&other, &request).await.expect(404);
    }
    registry.send(&other, &format!("PUT {source}"), json!({"kind": "url", "location": site.url})).await.expect(409);
    registry.ask(&other, &format!("POST {ENTRY}/refresh")).await.expect(403);

    registry.ask(ADMIN, &format!("DELETE /api/v1/keys/{owner_id}")).await.ok();
    site.serve(CARD, &card("Scout", "2", &[]));
    let origin = registry.ask(ADMIN, &format!("POST {ENTRY}/refresh")).await.ok();
    assert!(origin["version"] == "1" && origin["error"].to_string().contains("revoked"), "{origin}");
    let origin = registry.ask(&other, &format!("GET {ENTRY}/origin")).await.ok();
    assert!(
        origin["state"] == "failing" && origin["error"].is_null() && !origin.to_string().contains("k3y"),
        "{origin}"
    );
}

#[tokio::test]
async fn a_change_does_not_bring_back_a_label_that_the_owner_took_away() {
    let (registry, site) = (Guarded::start().await, Site::start());
    let [reader, _] = registry.invite("reader", "reader").await;
    site.serve(CARD, &card("Scout", "1", &[]));
    let labels = |visibility| json!({"apicurio.agent.visibility": visibility});
    registry.send(ADMIN, REGISTER, json!({"url": site.url, "labels": labels("public")})).await.ok();
    registry.ask(&reader, &format!("GET {ENTRY}/origin")).await.ok();

    let update = format!("PUT {V3}/groups/team/artifacts/scout");
    registry.send(ADMIN, &update, json!({"labels": labels("private")})).await.expect(204);
    site.serve(CARD, &card("Scout", "2", &[]));
    assert_eq!(registry.ask(ADMIN, &format!("POST {ENTRY}/refresh")).await.ok()["version"], "2");
    registry.ask(&reader, &format!("GET {ENTRY}/origin")).await.refused(404, "no artifact");
}

#[tokio::test]
async fn a_change_waits_for_the_approval_of_someone_other_than_the_sources_owner() {
    let (registry, site) = (Guarded::start().await, Site::start());
    let [owner, _] = registry.invite("owner", "developer").await;
    site.serve(CARD, &card("Scout", "1", &[]));
    registry.send(&owner, REGISTER, json!({"url": site.url})).await.ok();
    assert!(registry.send(ADMIN, "PUT /api/v1/groups/team/requirements", json!({"approval": true})).await.status < 300);

    site.serve(CARD, &card("Scout", "2", &[]));
    // Whoever asks for the sync, the author is the source's owner.
    let origin = registry.ask(ADMIN, &format!("POST {ENTRY}/refresh")).await.ok();
    assert!(origin["standing"] == "draft" && origin["version"] == "2", "{origin}");
    let review = registry.ask(&owner, &format!("GET {ENTRY}/review")).await.ok();
    let (decide, decision) =
        (format!("POST {ENTRY}/review"), json!({"verdict": "approved", "digest": review["digest"]}));
    registry.send(&owner, &decide, decision.clone()).await.expect(403);
    registry.send(ADMIN, &decide, decision).await.ok();
    assert_eq!(registry.ask(&owner, &format!("GET {ENTRY}/origin")).await.ok()["standing"], "listed");
}
