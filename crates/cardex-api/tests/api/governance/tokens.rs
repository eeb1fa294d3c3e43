//! Credentials that are obtained from a token endpoint.

use std::sync::atomic::{AtomicUsize, Ordering};

use aws_lc_rs::encoding::{AsDer, Pkcs8V1Der};
use aws_lc_rs::rsa::{KeyPair, KeySize};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use futures_util::future::join_all;
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Header, Validation};

use super::mock::{answer, echo};
use super::*;

/// Numbers its tokens, which last this long.
async fn provider(seconds: u32) -> Mock {
    let count = AtomicUsize::new(0);
    Mock::start(move |_| {
        let number = count.fetch_add(1, Ordering::Relaxed);
        answer(
            200,
            json!({"access_token": format!("a{number}"), "id_token": format!("i{number}"), "expires_in": seconds}),
        )
    })
    .await
}

/// In PEM, to sign with, and to publish.
fn rsa_key() -> (String, EncodingKey, Jwk) {
    let der: Pkcs8V1Der = KeyPair::generate(KeySize::Rsa2048).unwrap().as_der().unwrap();
    let pem =
        format!("-----BEGIN {0}-----\n{1}\n-----END {0}-----\n", "PRIVATE KEY", BASE64_STANDARD.encode(der.as_ref()));
    let key = EncodingKey::from_rsa_pem(pem.as_bytes()).unwrap();
    let public = Jwk::from_encoding_key(&key, Algorithm::RS256).unwrap();
    (pem, key, public)
}

impl User {
    async fn offer(&self, agent: &Mock, auth: Value) {
        self.set("credentials/c", json!({"prefix": agent.url, "when": "true", "auth": auth})).await;
    }

    fn as_client(&self, kind: &str, token_url: &str) -> Value {
        json!({"kind": kind, "tokenUrl": token_url, "clientId": "the client", "secret": self.secret("s3cr3t")})
    }

    /// What the agent is shown for a call of this user's.
    async fn shows(&self, agent: &Mock) -> String {
        self.say("g/a", "hi").await.ok();
        agent.last().header("authorization").into()
    }
}

#[tokio::test]
async fn many_calls_at_once_ask_for_one_token() {
    let ((admin, agent), provider) = (two_agents().await, provider(3600).await);
    let other = admin.invite("other").await;
    admin.offer(&agent, admin.as_client("client-credentials", &format!("{}/slow", provider.url))).await;
    let calls =
        join_all([(&admin, "g/a"), (&other, "g/b")].repeat(10).into_iter().map(|(user, entry)| user.say(entry, "hi")));
    let answer_late = async {
        eventually("a token is asked for", async || !provider.heard().is_empty()).await;
        tokio::time::sleep(Duration::from_millis(200)).await;
        provider.brake.add_permits(20);
    };
    assert!(tokio::join!(calls, answer_late).0.iter().all(|reply| reply.status == 200));
    assert!(agent.heard().iter().all(|heard| heard.header("authorization") == "Bearer a0"));
    let [asked] = &provider.heard()[..] else { panic!("{:?}", provider.heard()) };
    assert_eq!(asked.form(), json!({"grant_type": "client_credentials"}));
    assert_eq!(asked.header("authorization"), format!("Basic {}", BASE64_STANDARD.encode("the+client:s3cr3t")));
}

#[tokio::test]
async fn a_token_is_renewed_when_it_runs_out_or_is_refused() {
    let ((admin, agent), brief, lasting) = (two_agents().await, provider(1).await, provider(3600).await);
    admin.offer(&agent, admin.as_client("client-credentials", &brief.url)).await;
    assert_eq!(admin.shows(&agent).await, "Bearer a0");
    eventually("it is renewed", async || admin.shows(&agent).await != "Bearer a0").await;

    let picky = |heard: &mock::Heard| {
        if heard.header("authorization") == "Bearer a0" { answer(401, json!({})) } else { echo(heard) }
    };
    let agent = Mock::start(picky).await;
    admin.register("g/a", &agent.url).await;
    admin.offer(&agent, admin.as_client("client-credentials", &lasting.url)).await;
    eventually("a new one is taken", async || admin.say("g/a", "hi").await.status == 200).await;
    assert_eq!(lasting.heard().len(), 2);
}

#[tokio::test]
async fn a_provider_that_refuses_stops_the_call_and_is_not_quoted() {
    let (admin, agent) = two_agents().await;
    let provider =
        Mock::start(|_| answer(401, json!({"error": "invalid_client", "error_description": "s3cr3t"}))).await;
    admin.offer(&agent, admin.as_client("client-credentials", &provider.url)).await;
    let reply = admin.say("g/a", "hi").await;
    reply.refused(
        503,
        "credential 'c' cannot be obtained: the token endpoint answered 401 Unauthorized (invalid_client)",
    );
    assert!(!reply.text().contains("s3cr3t") && agent.heard().is_empty());
}

#[tokio::test]
async fn id_tokens_come_for_a_client_or_a_service_account() {
    let ((admin, agent), provider) = (two_agents().await, provider(3600).await);
    let mut auth = admin.as_client("id-token", &provider.url);
    (auth["clientAuth"], auth["audience"]) = ("body".into(), "billing".into());
    admin.offer(&agent, auth).await;
    assert_eq!(admin.shows(&agent).await, "Bearer i0");
    let form = provider.last().form();
    assert_eq!([&form["scope"], &form["audience"], &form["client_secret"]], ["openid", "billing", "s3cr3t"]);

    let (pem, _, public) = rsa_key();
    let file = json!({"client_email": "robot@project.example", "private_key": pem, "token_uri": provider.url});
    admin
        .offer(
            &agent,
            json!({"kind": "service-account", "secret": admin.secret(&file.to_string()), "audience": "billing"}),
        )
        .await;
    assert_eq!(admin.shows(&agent).await, "Bearer i1");
    let (form, mut validation) = (provider.last().form(), Validation::new(Algorithm::RS256));
    validation.set_audience(&[&provider.url]);
    let key = DecodingKey::from_jwk(&public).unwrap();
    let claims = jsonwebtoken::decode::<Value>(form["assertion"].as_str().unwrap(), &key, &validation).unwrap().claims;
    assert_eq!([&claims["iss"], &claims["target_audience"]], ["robot@project.example", "billing"]);
}

#[tokio::test]
async fn a_workloads_token_is_exchanged() {
    let ((admin, agent), provider) = (two_agents().await, provider(3600).await);
    let own = admin.secret("workload");
    admin.offer(&agent, json!({"kind": "workload-exchange", "tokenUrl": provider.url, "subjectToken": own})).await;
    assert_eq!(admin.shows(&agent).await, "Bearer a0");
    let form = provider.last().form();
    assert_eq!(form["grant_type"], "urn:ietf:params:oauth:grant-type:token-exchange");
    assert_eq!(
        [&form["subject_token"], &form["subject_token_type"]],
        ["workload", "urn:ietf:params:oauth:token-type:jwt"]
    );
}

#[tokio::test]
async fn each_users_token_is_exchanged_once_and_a_key_never() {
    let (_, key, public) = rsa_key();
    let issuer = Mock::start(move |heard| {
        let url = format!("http://{}", heard.header("host"));
        let about = json!({"issuer": url, "jwks_uri": format!("{url}/keys")});
        answer(200, if heard.path == "/keys" { json!({"keys": [public]}) } else { about })
    })
    .await;
    let settings = json!({"auth": {"oidc": {"enabled": true, "url": issuer.url, "audiences": ["cardex"]}}});
    let (admin, agent, provider) = (User::admin_of(None, settings).await, Mock::agent().await, provider(3600).await);
    admin.register("g/a", &agent.url).await;
    admin.offer(&agent, admin.as_client("user-exchange", &provider.url)).await;
    let [author, editor] = ["author", "editor"].map(|name| {
        let claims = json!({"iss": issuer.url, "aud": "cardex", "sub": name, "exp": jsonwebtoken::get_current_timestamp() + 600});
        User { token: jsonwebtoken::encode(&Header::new(Algorithm::RS256), &claims, &key).unwrap(), ..admin.clone() }
    });
    for (user, shown) in [(&author, "Bearer a0"), (&editor, "Bearer a1"), (&author, "Bearer a0")] {
        assert_eq!(user.shows(&agent).await, shown);
    }
    admin.say("g/a", "hi").await.refused(403, "credential 'c' takes a caller who signed in with a JWT");
    let exchanged: Vec<_> = provider.heard().iter().map(|heard| heard.form()["subject_token"].take()).collect();
    assert_eq!(exchanged, [author.token, editor.token]);
}
