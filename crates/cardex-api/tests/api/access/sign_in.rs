//! The mechanisms that need no other server, and the guards around them. `conformance/access` has the others.

use std::sync::{Arc, LazyLock};

use cardex_api::{App, Server, Settings};
use cardex_catalog::Catalog;
use cardex_store::{Location, Store};
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use super::{ADMIN_KEY, admin, guarded};
use crate::harness::{Registry, Reply, V3};

const PASSWORD: &str = "pass:wörd";

fn users() -> Value {
    static HASH: LazyLock<String> = LazyLock::new(|| cardex_api::hash_password(PASSWORD).unwrap());
    json!({"author": {"password": *HASH, "groups": ["sr-developer"]}})
}

fn me(registry: &Registry) -> RequestBuilder {
    registry.request(Method::GET, &format!("{V3}/users/me"))
}

async fn start(settings: Value) -> (tempfile::TempDir, cardex_catalog::Result<App>) {
    let folder = tempfile::tempdir().unwrap();
    let catalog = Catalog::open(Store::open(&Location::Folder(folder.path().into())).unwrap(), Default::default());
    let app = App::new(Arc::new(catalog.await.unwrap()), serde_json::from_value(settings).unwrap());
    (folder, app)
}

#[tokio::test]
async fn a_server_for_other_machines_turns_keys_on_and_issues_the_first_one_once() {
    let (_folder, app) = start(json!({"server": {"listen": "0.0.0.0:0"}})).await;
    let app = Arc::new(app.unwrap());
    let (key, again) = (app.first_key().await.unwrap().unwrap(), app.first_key().await.unwrap());
    assert_eq!(again, None);
    // The app takes itself for exposed, though the test listens on loopback only.
    let loopback: Settings = serde_json::from_value(json!({"server": {"listen": "127.0.0.1:0"}})).unwrap();
    let server = Server::bind(&loopback.server).await.unwrap();
    let keys = format!("http://{}/api/v1/keys", server.address().unwrap());
    tokio::spawn(server.serve(app, std::future::pending()));
    let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
    Reply::to(client.get(&keys)).await.expect(401);
    Reply::to(client.get(&keys).bearer_auth(key)).await.ok();
    let (_folder, open) = start(json!({"server": {"listen": "0.0.0.0:0", "open": true}})).await;
    assert_eq!(open.unwrap().first_key().await.unwrap(), None);
}

#[tokio::test]
async fn settings_that_would_let_nobody_or_everybody_in_are_refused() {
    for (auth, cause) in [
        (json!({"admin_key": " "}), "auth.admin_key"),
        (json!({"oidc": {"enabled": true, "url": "https://id.example"}}), "audiences"),
        (json!({"issuers": {"ci": {"url": "https://ci.example", "audiences": ["cardex"]}}}), "claims that say whose"),
        (json!({"basic": true, "users": {"author": {"password": "written out"}}}), "no Argon2 hash"),
        (json!({"form": true}), "auth.users"),
    ] {
        let message = start(json!({"auth": auth})).await.1.err().unwrap().message;
        assert!(message.contains(cause), "{message}");
    }
}

#[tokio::test]
async fn the_card_and_the_challenges_name_exactly_what_is_on() {
    let oidc = json!({"enabled": true, "url": "https://id.example", "client_id": "cardex"});
    for (auth, schemes, challenges) in [
        (json!({}), "", ""),
        (json!({"api_keys": true}), "apiKey", "Bearer"),
        (json!({"basic": true, "users": users()}), "basic", "Basic"),
        (json!({"oidc": oidc, "client_credentials": {"enabled": true}}), "bearer oidc basic", "Bearer Basic"),
    ] {
        let registry = Registry::with(json!({"auth": auth})).await;
        let card = registry.get("/.well-known/agent-card.json").await.ok();
        assert_eq!(Vec::from_iter(card["securitySchemes"].as_object().unwrap().keys().cloned()).join(" "), schemes);
        let reply = registry.get(&format!("{V3}/groups")).await;
        let named =
            reply.headers.get_all("www-authenticate").iter().filter_map(|value| value.to_str().ok()?.split(' ').next());
        assert_eq!(Vec::from_iter(named).join(" "), challenges);
    }
}

#[tokio::test]
async fn passwords_are_checked_and_guessing_is_slowed_for_that_address_only() {
    let limits = json!({"failed_sign_ins_per_minute": 4});
    let registry = guarded(json!({"auth": {"basic": true, "users": users(), "limits": limits}})).await;
    let from = |address: &str| me(&registry).header("x-forwarded-for", address);
    Reply::to(from("192.0.2.1").basic_auth("author", Some("wrong"))).await.refused(401, "name or the password");
    Reply::to(from("192.0.2.1").basic_auth("nobody", Some(PASSWORD))).await.refused(401, "name or the password");
    Reply::to(from("192.0.2.1").header("authorization", "Basic !")).await.refused(401, "Base64");
    Reply::to(from("192.0.2.1").header("authorization", "Digest x")).await.refused(401, "no credential");

    let slowed = Reply::to(from("198.51.100.7, 192.0.2.1").basic_auth("author", Some(PASSWORD))).await;
    slowed.refused(429, "too many failed sign-ins");
    assert!((1..=15).contains(&slowed.header("retry-after").parse().unwrap()));
    Reply::to(from("192.0.2.1").bearer_auth(ADMIN_KEY)).await.ok();
    let author = Reply::to(from("192.0.2.2").basic_auth("author", Some(PASSWORD))).await.ok();
    assert_eq!(
        (&author["username"], &author["developer"], &author["admin"]),
        (&json!("author"), &json!(true), &json!(false))
    );
}

#[tokio::test]
async fn each_caller_has_a_rate_of_their_own() {
    let registry = guarded(json!({"auth": {"limits": {"requests_per_second": 1, "burst": 3}}})).await;
    let (admin, groups) = (admin(&registry), format!("{V3}/groups"));
    let author = admin.with_role("author", "reader").await;
    let replies = futures_util::future::join_all((0..30).map(|_| author.get(&groups))).await;
    assert!(replies.iter().filter(|reply| reply.status == 200).count() >= 3);
    assert_eq!(replies.iter().find(|reply| reply.status == 429).unwrap().header("retry-after"), "1");
    admin.get(&groups).await.ok();
    author.get("/health/ready").await.ok();
}

#[tokio::test]
async fn a_cookie_signs_a_browser_in_but_changes_nothing_for_another_site() {
    let server = json!({"cors_origins": ["https://portal.example"]});
    let registry = Registry::with(json!({"auth": {"form": true, "users": users()}, "server": server})).await;
    let browser = reqwest::Client::builder().no_proxy().tls_certs_only([]).redirect(reqwest::redirect::Policy::none());
    let (browser, url) = (browser.build().unwrap(), &registry.url);
    let log_in =
        async |path: &str, form: [(&str, &str); 2]| Reply::to(browser.post(format!("{url}{path}")).form(&form)).await;
    let asking = Reply::to(browser.get(format!("{url}/auth/login?return=/%22%3E%3Cscript%3E"))).await;
    assert_eq!(asking.header("location"), format!("{url}/sign-in?return=%2F%22%3E%3Cscript%3E"));
    log_in("/auth/login", [("username", "author"), ("password", "wrong")]).await.refused(401, "password is wrong");
    let elsewhere =
        log_in("/j_security_check?return=@evil.example", [("j_username", "author"), ("j_password", PASSWORD)]).await;
    assert_eq!((elsewhere.status, elsewhere.header("location")), (303, &*format!("{url}/")));
    let reply = log_in("/auth/login?return=/agents", [("username", "author"), ("password", PASSWORD)]).await;
    assert_eq!(reply.header("location"), format!("{url}/agents"));
    let (cookie, attributes) = reply.header("set-cookie").split_once(';').unwrap();
    assert!(attributes.contains("HttpOnly; SameSite=Lax"));

    let create = || {
        registry.request(Method::POST, &format!("{V3}/groups")).header("cookie", cookie).json(&json!({"groupId": "a"}))
    };
    Reply::to(create()).await.refused(403, "own pages");
    Reply::to(create().header("origin", "https://portal.example")).await.refused(403, "own pages");
    Reply::to(create().header("origin", "https://evil.example")).await.refused(403, "another site");
    assert_eq!(Reply::to(create().header("origin", url)).await.ok()["owner"], "author");
    Reply::to(browser.post(format!("{url}/auth/logout")).header("cookie", cookie).header("origin", url))
        .await
        .expect(303);
    Reply::to(create().header("origin", url)).await.expect(401);
}

#[tokio::test]
async fn proxy_headers_count_only_from_a_listed_proxy() {
    let proxy = json!({"enabled": true});
    let by_user = json!({"enabled": true, "by": "user", "user": "author"});
    for (settings, expected) in [
        (json!({"auth": {"proxy": proxy}}), "author viewer"),
        (json!({"auth": {"proxy": proxy}, "server": {"trusted_proxies": ["192.0.2.0/24"]}}), ""),
        (json!({"auth": {"proxy": {"enabled": true, "trust_authorization": true}}}), "author viewer developer"),
        (json!({"auth": {"proxy": proxy, "roles": {"required": false}}}), "author viewer developer"),
        (json!({"auth": {"proxy": proxy, "roles": {"source": "header"}}}), "author viewer developer admin"),
        (json!({"auth": {"proxy": proxy, "admin_override": by_user}}), "author viewer developer admin"),
    ] {
        let registry = Registry::with(settings).await;
        let request = me(&registry).header("x-forwarded-user", "author").header("x-forwarded-groups", "x,sr-readonly");
        let me = Reply::to(request.header("x-registry-role", "sr-admin")).await.ok();
        let roles = ["viewer", "developer", "admin"].into_iter().filter(|role| me[role] == true);
        assert_eq!(Vec::from_iter(me["username"].as_str().into_iter().chain(roles)).join(" "), expected);
    }
}

#[tokio::test]
async fn listed_sites_may_use_the_api_with_a_token_of_their_own() {
    let registry = guarded(json!({"server": {"cors_origins": ["https://portal.example"]}})).await;
    let from = |method, origin| registry.request(method, &format!("{V3}/groups")).header("origin", origin);
    let asking = |origin| from(Method::OPTIONS, origin).header("access-control-request-method", "POST");
    let preflight =
        Reply::to(asking("https://portal.example").header("access-control-request-headers", "x-api-key")).await;
    assert_eq!((preflight.status, preflight.header("access-control-allow-headers")), (204, "x-api-key"));
    let refusal = Reply::to(from(Method::GET, "https://portal.example")).await;
    assert_eq!((refusal.status, refusal.header("access-control-allow-origin")), (401, "https://portal.example"));
    assert_eq!(refusal.header("access-control-allow-credentials"), "");
    for origin in ["https://portal.example.org", "null"] {
        let foreign = Reply::to(asking(origin)).await;
        assert_eq!((foreign.status, foreign.header("access-control-allow-origin")), (403, ""));
    }
}
