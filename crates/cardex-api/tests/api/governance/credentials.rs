//! Where a credential goes, and for whom.

use jsonwebtoken::jwk::JwkSet;
use jsonwebtoken::{Algorithm, DecodingKey, Validation};

use super::mock::answer;
use super::*;
use crate::harness::V3;

#[tokio::test]
async fn each_static_kind_is_sent_and_no_secret_is_kept() {
    let (admin, agent) = two_agents().await;
    let secret = admin.secret("s3cr3t\n");
    for (auth, header, value) in [
        (json!({"kind": "api-key", "secret": secret}), "x-api-key", "s3cr3t"),
        (json!({"kind": "api-key", "secret": secret, "header": "Ocp-Key"}), "ocp-key", "s3cr3t"),
        (json!({"kind": "bearer", "secret": secret}), "authorization", "Bearer s3cr3t"),
        (json!({"kind": "basic", "username": "u", "secret": secret}), "authorization", "Basic dTpzM2NyM3Q="),
    ] {
        admin.set("credentials/c", json!({"prefix": agent.url, "when": "true", "auth": auth})).await;
        admin.say("g/a", "hi").await.ok();
        assert_eq!(agent.last().header(header), value);
    }
    admin.recorded(4).await;
    for file in std::fs::read_dir(admin.folder.path().join("data")).unwrap() {
        let stored = std::fs::read(file.unwrap().path()).unwrap_or_default();
        assert!(!String::from_utf8_lossy(&stored).contains("s3cr3t"));
    }
}

#[tokio::test]
async fn neither_a_new_url_nor_another_caller_draws_a_credential() {
    let ((admin, agent), elsewhere) = (two_agents().await, Mock::agent().await);
    let (billing, intern) = (admin.invite("billing").await, admin.invite("intern").await);
    let bearer = |secret| json!({"kind": "bearer", "secret": admin.secret(secret)});
    let prefix = format!("{}/a", agent.url);
    admin
        .set("credentials/wide", json!({"prefix": prefix, "when": "caller.name == 'billing'", "auth": bearer("wide")}))
        .await;
    admin
        .set(
            "credentials/z",
            json!({"prefix": format!("{prefix}/deep"), "when": "caller.name == 'billing'", "auth": bearer("deep")}),
        )
        .await;
    admin
        .set("credentials/fails", json!({"prefix": prefix, "when": "labels.none == ''", "auth": bearer("fails")}))
        .await;
    intern.say("g/a", "hi").await.ok();
    assert_eq!(agent.last().header("authorization"), "");

    for (path, sent) in [
        ("/a", "Bearer wide"),
        ("/a/x", "Bearer wide"),
        ("/a/deep", "Bearer deep"),
        ("/ab", ""),
        ("/a/../b", ""),
        ("/b/%2e%2e/a", ""),
    ] {
        intern.register("mine/a", &format!("{}{path}", agent.url)).await;
        billing.say("mine/a", "hi").await.ok();
        assert_eq!(agent.last().header("authorization"), sent, "{path}");
    }
    admin.register("g/a", &format!("{}/a", elsewhere.url)).await;
    billing.say("g/a", "hi").await.ok();
    assert_eq!(elsewhere.last().header("authorization"), "");
}

#[tokio::test]
async fn a_credential_follows_no_redirect() {
    let (admin, elsewhere) = (User::admin().await, Mock::agent().await);
    for location in ["/outside".to_owned(), format!("{}/a", elsewhere.url)] {
        let redirect = http::Response::builder().status(307).header("location", location).body("".into()).unwrap();
        let agent = Mock::start(move |_| redirect.clone()).await;
        let (url, auth) = (format!("{}/a", agent.url), json!({"kind": "api-key", "secret": admin.secret("s")}));
        admin.register("g/a", &url).await;
        admin.register_tools("g/files", &url).await;
        admin.set("credentials/c", json!({"prefix": url, "when": "true", "auth": auth})).await;
        assert_ne!(admin.say("g/a", "hi").await.status, 200);
        assert!(admin.mcp("g/files", "tools/list", json!({})).await.text().contains("error"));
        let heard: Vec<_> = agent.heard().iter().map(|it| format!("{} {}", it.path, it.header("x-api-key"))).collect();
        assert_eq!(heard, ["/a s", "/a s"]);
    }
    assert!(elsewhere.heard().is_empty());
}

#[tokio::test]
async fn a_binding_draws_only_what_was_offered_to_its_group() {
    let (admin, agent) = two_agents().await;
    let provider = Mock::start(|heard| answer(200, json!({"access_token": heard.form()["scope"]}))).await;
    let auth = json!({
        "kind": "client-credentials", "tokenUrl": provider.url, "clientId": "c", "secret": admin.secret("s"),
        "scopes": ["read", "write"],
    });
    admin.set("credentials/crm", json!({"prefix": agent.url, "when": "true", "bindings": ["g"], "auth": auth})).await;
    let urn = admin.get("/v1/projects/g/locations/global/agents/a").await["agentId"].take();
    for (group, source, scopes, sent) in [
        ("other", "", json!(["read"]), ""),
        ("g", "", json!(["root"]), ""),
        ("g", "urn:agent:another", json!([]), ""),
        ("g", "", json!(["read"]), "Bearer read"),
        ("g", "", json!([]), "Bearer read write"),
    ] {
        let place = format!("projects/{group}/locations/global");
        let binding = json!({
            "source": {"identifier": source}, "target": {"identifier": urn},
            "authProviderBinding": {"authProvider": format!("{place}/authProviders/crm"), "scopes": scopes},
        });
        admin.ask(Method::POST, &format!("/v1/{place}/bindings?bindingId=b"), binding).await.ok();
        for (entry, sent) in [("g/a", sent), ("g/b", "")] {
            admin.say(entry, "hi").await.ok();
            assert_eq!(agent.last().header("authorization"), sent, "{group} {source} {scopes} {entry}");
        }
        admin.ask(Method::DELETE, &format!("/v1/{place}/bindings/b"), Value::Null).await.ok();
    }
}

#[tokio::test]
async fn an_agent_is_told_who_called_in_a_token_that_the_published_keys_check() {
    let (admin, agent) = two_agents().await;
    let billing = admin.invite("billing").await;
    admin.set("credentials/who", json!({"prefix": agent.url, "when": "true", "auth": {"kind": "caller-token"}})).await;
    let token_of = async |user: &User| {
        user.say("g/a", "hi").await.ok();
        agent.last().header("x-cardex-caller").to_owned()
    };
    let claims_of = async |token: &str| {
        let keys: JwkSet = serde_json::from_value(admin.get("/api/v1/jwks.json").await).unwrap();
        let key = DecodingKey::from_jwk(keys.find(&jsonwebtoken::decode_header(token).unwrap().kid.unwrap())?).unwrap();
        let mut validation = Validation::new(Algorithm::ES256);
        validation.set_audience(&[&agent.url]);
        Some(jsonwebtoken::decode::<Value>(token, &key, &validation).unwrap().claims)
    };
    assert_eq!(admin.get("/api/v1/jwks.json").await["keys"].as_array().unwrap().len(), 1);
    let first = token_of(&billing).await;
    let claims = claims_of(&first).await.unwrap();
    assert_eq!(
        [&claims["iss"], &claims["sub"], &claims["role"], &claims["target"]],
        ["cardex", "billing", "developer", "g/a"]
    );
    assert_eq!(claims_of(&token_of(&admin).await).await.unwrap()["sub"], "admin");
    assert_eq!(token_of(&billing).await, first);

    for still_holds in [true, false] {
        admin.ask(Method::POST, "/api/v1/signing-keys", Value::Null).await.expect(204);
        assert!(claims_of(&token_of(&billing).await).await.is_some());
        assert_eq!(claims_of(&first).await.is_some(), still_holds);
    }
    let export = admin.ask(Method::GET, &format!("{V3}/admin/export"), Value::Null).await.bytes;
    let mut archive = zip::ZipArchive::new(std::io::Cursor::new(export)).unwrap();
    let files = 0..archive.len();
    let read = |index| std::io::read_to_string(archive.by_index(index).unwrap()).unwrap_or_default();
    let exported: String = files.map(read).collect();
    assert!(exported.contains("credential:who") && !exported.contains("signing_keys"));
}
