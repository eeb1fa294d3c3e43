//! What references, comments and generated cards show to, and take from, other users.

use reqwest::Method;
use serde_json::{Value, json};

use super::generated_cards::api;
use crate::harness::{Registry, Reply, V3, each};

const PRIVATE: &str = "label=apicurio.agent.visibility=private";

async fn started() -> Registry {
    Registry::with(json!({"auth": {"proxy": {"enabled": true}}, "catalog": {"generate_cards": true}})).await
}

/// `root` is an admin, and anyone else a developer.
async fn ask(registry: &Registry, user: &str, method: Method, path: &str, body: Value) -> Reply {
    let role = if user == "root" { "sr-admin" } else { "sr-developer" };
    let request = registry.request(method, path).header("x-forwarded-user", user).header("x-forwarded-groups", role);
    Reply::to(request.json(&body)).await
}

async fn publish(registry: &Registry, user: &str, group: &str, query: &str, document: Value) -> Value {
    ask(registry, user, Method::POST, &format!("/api/v1/groups/{group}/entries?{query}"), document).await.ok()
}

#[tokio::test]
async fn a_private_entry_is_in_no_list_graph_or_dereferenced_content() {
    let registry = started().await;
    let schema = |title: &str| json!({"title": title, "properties": {"x": {"$ref": "x"}}});
    publish(&registry, "author", "g", &format!("id=target&{PRIVATE}"), json!({"title": "secret", "properties": {}}))
        .await;
    publish(&registry, "author", "g", "id=open&reference=x=g/target@1", schema("open")).await;
    publish(&registry, "author", "g", &format!("id=secret&{PRIVATE}&reference=x=g/open@1"), schema("user")).await;
    let open = format!("{V3}/groups/g/artifacts/open/versions/1");
    let paths = ["content?references=DEREFERENCE", "references?refType=INBOUND", "references/graph?direction=BOTH"];
    for path in paths
        .map(|rest| format!("{open}/{rest}"))
        .into_iter()
        .chain(["/api/v1/groups/g/entries/open/dependants".into()])
    {
        ask(&registry, "author", Method::GET, &path, Value::Null).await.refused(200, "secret");
        let reply = ask(&registry, "colleague", Method::GET, &path, Value::Null).await;
        assert!(reply.status != 500 && !reply.text().contains("secret"), "{path}: {}", reply.text());
    }
    ask(&registry, "colleague", Method::POST, "/api/v1/groups/g/entries/secret/promote?to=mine", json!({}))
        .await
        .expect(404);
}

#[tokio::test]
async fn only_its_author_or_an_admin_changes_a_comment() {
    let registry = started().await;
    publish(&registry, "author", "g", "id=a", json!({"properties": {}})).await;
    let comments = format!("{V3}/groups/g/artifacts/a/versions/1/comments");
    for author in ["root", "author"] {
        ask(&registry, author, Method::POST, &comments, json!({"value": "Mine"})).await.ok();
    }
    ask(&registry, "author", Method::DELETE, &format!("{comments}/1"), Value::Null).await.expect(403);
    ask(&registry, "root", Method::DELETE, &format!("{comments}/2"), Value::Null).await.expect(204);
    assert_eq!(each(&ask(&registry, "colleague", Method::GET, &comments, Value::Null).await.ok(), "owner"), ["root"]);
}

#[tokio::test]
async fn labels_do_not_let_a_source_write_to_anothers_card() {
    let registry = started().await;
    publish(&registry, "author", "default", "id=a", api("1", &["get"])).await;
    let card = format!("{V3}/groups/default/artifacts/a-agent-card");
    ask(&registry, "author", Method::PUT, &card, json!({"owner": "colleague"})).await.expect(204);
    let published = publish(&registry, "author", "default", "id=a", api("2", &["get"])).await;
    assert!(published["warnings"].to_string().contains("not yours to change"), "{published}");
    assert_eq!(
        ask(&registry, "colleague", Method::GET, &format!("{card}/versions"), Value::Null).await.ok()["count"],
        1
    );
}

#[tokio::test]
async fn a_card_follows_its_source_when_a_publish_makes_that_private() {
    let (registry, card) = (started().await, "/.well-known/agents/g/a-agent-card");
    for (query, version, status) in [("id=a".to_owned(), "1", 200), (format!("id=a&{PRIVATE}"), "2", 404)] {
        publish(&registry, "author", "g", &query, api(version, &["get"])).await;
        ask(&registry, "colleague", Method::GET, card, Value::Null).await.expect(status);
    }
}
