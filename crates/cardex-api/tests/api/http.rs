//! What holds on every route: guards, limits, request ids and metrics.

use std::io::Write;

use cardex_testkit::cards::card;
use flate2::write::GzEncoder;
use reqwest::Method;
use serde_json::json;

use crate::harness::{Registry, Reply, V3};

const PUBLISH: &str = "/api/v1/groups/g/entries?type=AGENT_CARD";

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[tokio::test]
async fn a_local_server_refuses_foreign_hosts_and_origins() {
    let registry = Registry::with(json!({"server": {"public_url": "https://agents.example"}})).await;
    let cases = [
        ("host", "localhost:1", 200),
        ("host", "[::1]:1", 200),
        ("host", "agents.example", 200),
        ("host", "evil.example", 403),
        ("host", "localhost.evil.example", 403),
        ("origin", &registry.url, 200),
        ("origin", "https://agents.example", 200),
        ("origin", "https://evil.example", 403),
        ("origin", "http://127.0.0.1:1", 403),
        ("origin", "null", 403),
    ];
    for (header, value, status) in cases {
        let reply = Reply::to(registry.request(Method::GET, "/.well-known/agents").header(header, value)).await;
        assert_eq!(reply.status, status, "{header}: {value}");
    }
}

#[tokio::test]
async fn forwarded_headers_count_only_from_a_listed_proxy() {
    for (proxies, believed) in [(json!(["127.0.0.0/8"]), true), (json!(["10.0.0.0/8"]), false)] {
        let registry = Registry::with(json!({"server": {"trusted_proxies": proxies}})).await;
        let request = registry.request(Method::GET, "/.well-known/agent.json");
        let card =
            Reply::to(request.header("x-forwarded-host", "agents.example:443").header("x-forwarded-proto", "https"))
                .await
                .ok();
        assert_eq!(card["provider"]["url"], if believed { "https://agents.example" } else { &registry.url });
    }
}

#[tokio::test]
async fn a_gzipped_body_is_read() {
    let registry = Registry::start().await;
    let packed = gzip(card("Packed", "1", &["a"]).to_string().as_bytes());
    let request = registry.request(Method::POST, PUBLISH).header("content-encoding", "gzip");
    assert_eq!(Reply::to(request.body(packed)).await.ok()["entry"], "g/packed@1");
}

#[tokio::test]
async fn input_past_a_limit_is_refused_by_name_and_nothing_is_stored() {
    let registry = Registry::start().await;
    let post = |path: &str, body: Vec<u8>| registry.request(Method::POST, path).body(body);
    let nested = |depth| format!(r#"{{"name": "deep", "x": {}{}}}"#, "[".repeat(depth), "]".repeat(depth)).into_bytes();
    let bomb = gzip(&[b' '; 1 << 20]).repeat(51);
    let large_card = json!({"name": "large", "description": "x".repeat(1 << 20)}).to_string();
    let create = format!("{V3}/groups/g/artifacts");

    Reply::to(post(&create, vec![b' '; (50 << 20) + 1])).await.refused(413, "50 MiB");
    Reply::to(post(&create, bomb).header("content-encoding", "gzip")).await.refused(413, "50 MiB");
    Reply::to(post(&create, b"plain".into()).header("content-encoding", "gzip")).await.refused(400, "not valid gzip");
    Reply::to(post(&create, nested(100_000))).await.refused(400, "128");
    Reply::to(post(&create, b"{\"artifactId\": ".into())).await.refused(400, "line 1 column 15");
    Reply::to(post(&create, b"{\"labels\": {\"a\": 1}}".into())).await.refused(400, "labels.a");
    Reply::to(post(PUBLISH, large_card.into())).await.refused(400, "1 MiB");
    Reply::to(post(PUBLISH, nested(128))).await.refused(400, "128");
    registry.get(&format!("{V3}/ids/globalIds/99999999999999999999")).await.refused(400, "out of range");
    assert_eq!(registry.get(&format!("{V3}/groups")).await.ok()["count"], 0);
    Reply::to(post(PUBLISH, nested(127))).await.ok();
}

#[tokio::test]
async fn a_body_that_stalls_is_given_up_after_the_time_that_is_set() {
    let registry = Registry::with(json!({"overload": {"slow_client_seconds": 5}})).await;
    let stall = async |path: &str| {
        let body = reqwest::Body::wrap_stream(futures_util::stream::pending::<std::io::Result<String>>());
        Reply::to(registry.request(Method::POST, path).body(body)).await.refused(400, "stalled for over 5 seconds");
    };
    let import = format!("{V3}/admin/import");
    tokio::join!(stall(PUBLISH), stall(&import));
}

#[tokio::test]
async fn unknown_routes_and_methods_are_worded_by_their_face() {
    let registry = Registry::start().await;
    assert_eq!(registry.get(&format!("{V3}/nothing")).await.expect(404)["name"], "NotFoundException");
    assert_eq!(registry.get("/api/v1/nothing").await.header("content-type"), "application/problem+json");
    let reply = registry.put(&format!("{V3}/groups"), json!({})).await;
    assert_eq!((reply.status, reply.header("allow")), (405, "GET, POST"));
}

#[tokio::test]
async fn each_reply_has_a_request_id_and_is_counted() {
    let registry = Registry::start().await;
    let (first, second) = (registry.get("/health/live").await, registry.get("/health/ready").await);
    assert_eq!((first.ok(), second.ok()), (json!({"status": "UP"}), json!({"status": "UP"})));
    assert_ne!(first.header("x-request-id"), second.header("x-request-id"));
    let given =
        Reply::to(registry.request(Method::HEAD, "/.well-known/agents/g/a").header("x-request-id", "trace-7")).await;
    assert_eq!(given.header("x-request-id"), "trace-7");

    let labels = r#"method="GET",route="/.well-known/agents/{groupId}/{artifactId}",status="4xx""#;
    let metrics = registry.get("/metrics").await.text();
    assert!(metrics.contains(&format!("cardex_http_request_duration_seconds_count{{{labels}}} 1")), "{metrics}");
}
