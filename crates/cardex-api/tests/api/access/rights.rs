//! Keys, grants, role mappings, and the switches that change who may do what.

use cardex_testkit::cards::card;
use jiff::{SignedDuration, Timestamp};
use reqwest::Method;
use serde_json::{Value, json};

use super::{Person, admin, anonymous, guarded};
use crate::harness::{Reply, V3, each};

async fn switch(admin: &Person<'_>, name: &str, on: bool) {
    let path = format!("{V3}/admin/config/properties/apicurio.auth.{name}");
    admin.put(&path, json!({"value": on.to_string()})).await.expect(204);
}

async fn fill(admin: &Person<'_>) {
    for group in ["a", "b"] {
        for visibility in ["public", "entitled", "private"] {
            admin.publish(&format!("{group}/{group}-{visibility}"), "1.0.0", visibility).await.ok();
        }
    }
}

#[tokio::test]
async fn a_key_is_shown_once_and_refused_as_soon_as_it_is_revoked_or_expired() {
    let registry = guarded(json!({})).await;
    let (admin, me) = (admin(&registry), format!("{V3}/users/me"));
    let ci = admin.with_role("ci", "developer").await;
    let as_bearer = Reply::to(registry.request(Method::GET, &me).bearer_auth(&ci.key)).await.ok();
    assert_eq!(
        as_bearer,
        json!({"username": "ci", "displayName": "ci", "admin": false, "developer": true, "viewer": true})
    );
    let forged = Person { key: format!("{}{}", &ci.key[..21], "0".repeat(32)), ..ci };
    forged.get(&me).await.refused(401, "unknown");

    let listed = admin.get("/api/v1/keys").await;
    assert!(!listed.text().contains(&ci.key[21..]));
    admin.delete(&format!("/api/v1/keys/{}", each(&listed.ok()["keys"], "id")[0])).await.ok();
    ci.get(&me).await.refused(401, "revoked");

    // A loaded machine may not get the key made before so near an end.
    let mut life = SignedDuration::from_millis(100);
    let (end, brief) = loop {
        let end = Timestamp::now() + life;
        match admin.post("/api/v1/keys", json!({"name": "brief", "expiresOn": end.to_string()})).await {
            late if late.status == 400 && late.text().contains("past") => life *= 2,
            made => break (end, Person { key: made.ok()["secret"].as_str().unwrap().into(), ..admin }),
        }
    };
    while Timestamp::now() <= end {
        tokio::time::sleep(life.unsigned_abs()).await;
    }
    brief.get(&me).await.refused(401, "expired");
    assert_eq!(each(&admin.get("/api/v1/keys").await.ok()["keys"], "state"), ["revoked", "expired"]);
    admin.post("/api/v1/keys", json!({"name": "x", "expiresOn": end.to_string()})).await.refused(400, "past");
    admin.post("/api/v1/keys", json!({"name": "x", "group": "a"})).await.refused(400, "unknown field");
}

#[tokio::test]
async fn a_key_that_is_revoked_while_its_write_is_under_way_writes_nothing() {
    let registry = guarded(json!({})).await;
    let admin = admin(&registry);
    let ci = admin.with_role("ci", "developer").await;
    let (body, chunks) = tokio::sync::mpsc::channel::<std::io::Result<String>>(1);
    let chunks = futures_util::stream::unfold(chunks, async |mut chunks| Some((chunks.recv().await?, chunks)));
    let request = ci.request(Method::POST, &format!("{V3}/groups")).body(reqwest::Body::wrap_stream(chunks));
    let reply = tokio::spawn(Reply::to(request));
    while !registry.get("/metrics").await.text().contains("cardex_http_requests_in_progress 1") {
        tokio::task::yield_now().await;
    }
    admin.delete(&format!("/api/v1/keys/{}", &ci.key[4..20])).await.ok();
    body.send(Ok(json!({"groupId": "late"}).to_string())).await.unwrap();
    drop(body);
    reply.await.unwrap().refused(401, "the API key is revoked or has expired");
}

#[tokio::test]
async fn a_grant_or_a_limited_key_opens_its_groups_and_no_others() {
    let registry = guarded(json!({})).await;
    let admin = admin(&registry);
    fill(&admin).await;
    let granted = admin.with_role("guest", "none").await;
    let limited = admin.invite(json!({"name": "limited", "role": "reader", "groups": ["a"]})).await;
    admin.put("/api/v1/groups/a/grants", json!({"users": {"guest": "reader"}})).await.ok();
    for person in [&granted, &limited] {
        assert_eq!(person.finds().await, ["a-entitled", "a-public", "b-public"]);
        assert_eq!(person.get(&format!("{V3}/search/versions")).await.ok()["count"], 3);
        assert_eq!(each(&person.get(&format!("{V3}/groups")).await.ok()["groups"], "groupId"), ["a"]);
        person.get(&format!("{V3}/groups/b")).await.refused(403, "may not read group 'b'");
        person.post("/api/v1/groups/a/entries?dryRun=true", card("New", "1", &[])).await.ok();
        person.publish("a/new", "1", "public").await.refused(403, "may not change");
    }

    admin.put("/api/v1/groups/a/grants", json!({"users": {"guest": "developer"}})).await.ok();
    granted.publish("a/a-entitled", "2.0.0", "entitled").await.ok();
    granted.post("/api/v1/groups/a/entries", card("Named by its card", "1", &[])).await.ok();
    granted.publish("a/a-private", "2.0.0", "private").await.refused(409, "already exists");
    granted.publish("c/new", "1", "public").await.expect(403);
    granted.put("/api/v1/groups/a/grants", json!({})).await.refused(403, "may not administer");

    admin.put("/api/v1/groups/a/grants", json!({"users": {"guest": "admin"}})).await.ok();
    assert!(!granted.finds().await.contains(&"a-private".into()));
    granted.put("/api/v1/groups/a/grants", json!({})).await.ok();
    granted.get(&format!("{V3}/groups")).await.expect(403);
}

#[tokio::test]
async fn a_team_owns_a_group_until_the_group_is_erased() {
    let registry = guarded(json!({"auth": {"proxy": {"enabled": true}}, "catalog": {"erase_groups": true}})).await;
    let admin = admin(&registry);
    admin.put("/api/v1/groups/pay/grants", json!({"teams": {"payments": "developer"}})).await.ok();
    let publish = async |user: &str, teams: &str| {
        let request = registry.request(Method::POST, "/api/v1/groups/pay/entries?id=bank").json(&card(user, user, &[]));
        Reply::to(request.header("x-forwarded-user", user).header("x-forwarded-groups", teams)).await.status
    };
    assert_eq!([publish("author", "x, payments").await, publish("builder", "payments").await], [200, 200]);
    assert_eq!([publish("payments", "sr-developer").await, publish("author", "x").await], [403, 403]);
    admin.delete(&format!("{V3}/groups/pay")).await.expect(204);
    assert_eq!(publish("builder", "payments").await, 403);
}

#[tokio::test]
async fn switches_change_who_reads_and_writes_at_run_time() {
    let registry = guarded(json!({})).await;
    let (admin, nobody) = (admin(&registry), anonymous(&registry));
    let [author, builder] =
        [admin.with_role("author", "developer").await, admin.with_role("builder", "developer").await];
    let guest = admin.with_role("guest", "none").await;
    author.publish("a/one", "1", "entitled").await.ok();
    author.publish("a/secret", "1", "private").await.ok();

    assert!(guest.finds().await.is_empty());
    switch(&admin, "authenticated-read-access.enabled", true).await;
    assert_eq!((guest.finds().await, nobody.finds().await), (vec!["one".into()], vec![]));
    switch(&admin, "anonymous-read-access.enabled", true).await;
    assert_eq!(nobody.finds().await, ["one"]);
    nobody.publish("a/one", "2", "public").await.expect(401);

    builder.publish("a/one", "2", "entitled").await.expect(403);
    switch(&admin, "owner-only-authorization.limit-group-access", false).await;
    builder.publish("a/one", "2", "entitled").await.ok();
    switch(&admin, "owner-only-authorization", true).await;
    builder.publish("a/one", "3", "entitled").await.expect(403);
    author.publish("a/one", "3", "entitled").await.ok();
    assert_eq!(nobody.get(&format!("{V3}/system/uiConfig")).await.ok()["auth"]["obacEnabled"], true);

    let property = format!("{V3}/admin/config/properties/apicurio.auth.anonymous-read-access.enabled");
    assert_eq!(admin.get(&property).await.ok()["value"], "true");
    admin.put(&property, json!({"value": "maybe"})).await.refused(400, "true or false");
    admin.delete(&property).await.expect(204);
    assert!(nobody.finds().await.is_empty());
    admin.get(&format!("{V3}/admin/config/properties/other")).await.refused(404, "ConfigPropertyNotFoundException");
}

#[tokio::test]
async fn role_mappings_give_roles_only_where_they_are_the_source() {
    let mappings = format!("{V3}/admin/roleMappings");
    admin(&guarded(json!({})).await).get(&mappings).await.refused(403, "auth.roles.source");
    let registry = guarded(json!({"auth": {"proxy": {"enabled": true}, "roles": {"source": "application"}}})).await;
    let admin = admin(&registry);
    let roles = async || {
        let request = registry.request(Method::GET, &format!("{V3}/users/me")).header("x-forwarded-user", "author");
        let me = Reply::to(request.header("x-forwarded-groups", "sr-admin")).await.ok();
        ["viewer", "developer", "admin"].into_iter().filter(|role| me[role] == true).count()
    };
    assert_eq!(roles().await, 0);
    let mapping = json!({"principalId": "author", "role": "READ_ONLY", "principalName": "Author"});
    admin.post(&mappings, mapping.clone()).await.expect(204);
    admin.post(&mappings, mapping.clone()).await.refused(409, "RoleMappingAlreadyExistsException");
    assert_eq!((admin.get(&mappings).await.ok(), roles().await), (json!({"roleMappings": [mapping], "count": 1}), 1));
    admin.put(&format!("{mappings}/author"), json!({"role": "DEVELOPER"})).await.expect(204);
    assert_eq!(roles().await, 2);
    admin.delete(&format!("{mappings}/author")).await.expect(204);
    assert_eq!(roles().await, 0);
    admin.get(&format!("{mappings}/author")).await.refused(404, "RoleMappingNotFoundException");
}

#[tokio::test]
async fn a_declaration_is_tried_whole_and_applying_it_again_changes_nothing() {
    let registry = guarded(json!({})).await;
    let admin = admin(&registry);
    let group = json!({"rules": {"compatibility": "backward"}, "grants": {"users": {"author": "admin"}}});
    let declared = json!({"rules": {"validity": "FULL"}, "groups": {"a": group, "b": group}});
    let items = |applied: Value| each(&applied["changes"], "item").join(" ");
    let expected = "rule:VALIDITY group rule:COMPATIBILITY user:author group rule:COMPATIBILITY user:author";
    assert_eq!(items(admin.post("/api/v1/apply?dryRun=true", declared.clone()).await.ok()), expected);
    admin.get(&format!("{V3}/groups/a")).await.expect(404);
    assert_eq!(items(admin.post("/api/v1/apply", declared.clone()).await.ok()), expected);
    assert_eq!(items(admin.post("/api/v1/apply", declared).await.ok()), "");
    assert_eq!(admin.get(&format!("{V3}/groups/b/rules/COMPATIBILITY")).await.ok()["config"], "BACKWARD");

    let author = admin.with_role("author", "none").await;
    author.post("/api/v1/apply", json!({"groups": {"a": {"rules": {}}, "z": {}}})).await.refused(403, "group 'z'");
    assert_eq!(author.get(&format!("{V3}/groups/a/rules")).await.ok(), json!(["COMPATIBILITY"]));
    admin
        .put(&format!("{V3}/admin/config/properties/apicurio.storage.read-only.enabled"), json!({"value": "true"}))
        .await
        .expect(204);
    author.post("/api/v1/apply", json!({"groups": {"a": {"rules": {}}}})).await.refused(409, "read-only");
    assert_eq!(items(author.put("/api/v1/groups/a/grants", json!({})).await.ok()), "user:author");
    assert_eq!(admin.get("/api/v1/groups/b/grants").await.ok()["users"], json!({"author": "admin"}));
}
