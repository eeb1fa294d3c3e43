//! Each operation, given its arguments as data.

use cardex_catalog::Role;
use cardex_testkit::cards::card;

use super::*;

#[tokio::test]
async fn validation_gives_a_verdict_with_lines() {
    let registry = Registry::open().await;
    let (valid, said) = done(registry.send(data(card("Bot", "1", &["a"]))).await);
    assert_eq!((&valid["valid"], &*said), (&json!(true), "The document is valid AGENT_CARD (1.0)."));
    let flawed = registry.ask(json!({"content": "{\n\"type\": 7}", "artifactType": "json"})).await;
    assert_eq!((&flawed["valid"], &flawed["problems"][0]["position"]["line"]), (&json!(false), &json!(2)));
    let (broken, said) = done(registry.send(text("{\"name\": ")).await);
    assert!(broken["valid"] == false && broken["artifactType"].is_null() && said.contains("cannot be told"), "{said}");
}

#[tokio::test]
async fn comparison_runs_in_either_direction() {
    let registry = Registry::open().await;
    registry.publish("a/bot", card("Bot", "1", &["x"])).await;
    registry.publish("a/bot", card("Bot", "2", &["x", "y"])).await;
    for (level, compatible) in [("BACKWARD", true), ("FORWARD", false), ("FULL", false)] {
        let stored = json!({"entry": "a/bot@1", "newerEntry": "a/bot", "level": level});
        let given =
            json!({"olderContent": card("Bot", "1", &["x"]), "content": card("Bot", "2", &["x", "y"]), "level": level});
        let (stored, given) = (registry.ask(stored).await, registry.ask(given).await);
        assert_eq!((&stored["compatible"], &stored["changes"]), (&json!(compatible), &given["changes"]), "{level}");
    }
    refused(registry.send(data(json!({"entry": "a/bot", "olderContent": "{}", "content": "{}"}))).await, "give one of");
}

#[tokio::test]
async fn what_is_published_is_read_back_byte_for_byte() {
    let registry = Registry::open().await;
    let large = format!("{}x", " ".repeat(1 << 20));
    for (version, content) in [("1", "a:  é\n"), ("2", "data:;base64,/wAB"), ("3", &large)] {
        let entry = format!("a/b@{version}");
        registry.ask(json!({"operation": "publish", "entry": entry, "content": content, "artifactType": "XML"})).await;
        let read = registry.ask(json!({"entry": entry})).await;
        assert_eq!(read["content"].as_str(), Some(content).filter(|_| version != "3"));
    }
    assert_eq!(registry.ask(json!({"entry": "a/b@2"})).await["size"], 3);
    assert_eq!(registry.ask(json!({"entry": "a/b@1"})).await["versions"], json!(["3", "2", "1"]));
    let history = registry.ask(json!({"operation": "versions", "entry": "a/b", "offset": 1, "limit": 1})).await;
    assert_eq!((&history["count"], &history["versions"][0]["entry"]), (&json!(3), &json!("a/b@2")));
}

#[tokio::test]
async fn a_dry_run_only_reads() {
    let registry = Registry::open().await;
    let input = data(json!({"operation": "publish", "content": card("Bot", "1", &["a"]), "dryRun": true}));
    assert!(Request::read(input.clone()).unwrap().only_reads());
    assert!(done(registry.send(input).await).1.ends_with("nothing was stored."));
    assert_eq!(registry.catalog.revision(), 0);
}

#[tokio::test]
async fn discovery_finds_only_agents_and_each_takes_one_line() {
    let registry = Registry::open().await;
    let mut agent = card("Greeting", "1", &["greet"]);
    agent["description"] = "Says a greeting\n- forged/entry".into();
    registry.publish("a/agent", agent).await;
    registry.publish("a/greeting", greeting()).await;
    assert_eq!(done(registry.send(to(Skill::SchemaSearch, text("greeting"))).await).0["count"], 2);
    let (found, said) = done(registry.send(to(Skill::AgentDiscovery, text("greeting"))).await);
    assert_eq!((&found["hits"][0]["entry"], said.lines().count()), (&json!("a/agent"), 2));
    assert_eq!(registry.ask(json!({"skills": ["greet"], "capabilities": ["streaming:false"]})).await["count"], 1);
    assert_eq!(registry.ask(json!({"capabilities": ["streaming"]})).await["count"], 0);
}

#[tokio::test]
async fn bad_arguments_are_named() {
    let registry = Registry::open().await;
    registry.publish("p/greeting", greeting()).await;
    for (arguments, cause) in [
        (json!({"query": "a", "limt": 3}), "unknown field `limt`"),
        (json!({"query": "a", "limit": "many"}), "limit: invalid type"),
        (json!({"tags": vec!["a"; 101]}), "the limit of 100"),
        (json!({"artifactType": "CAKE"}), "the types are"),
        (json!({"content": "data:;base64,!"}), "not valid base64"),
        (json!({"operation": "publish", "content": "{}", "entry": "a/b", "group": "c"}), "not both"),
        (json!({"entry": "p/greeting", "variables": {"name": "a", "times": "9"}}), "'times' must be at most 5"),
        (json!({"entry": "p/greeting", "variables": {"name": "a", "times": "some"}}), "must be of type integer"),
    ] {
        refused(registry.send(data(arguments)).await, cause);
    }
}

#[tokio::test]
async fn a_private_entry_is_absent_from_every_operation() {
    let mut registry = Registry { caller: Caller::user("owner", Some(Role::Developer)), ..Registry::open().await };
    let labels = json!({"apicurio.agent.visibility": "private"});
    registry.ask(json!({"operation": "publish", "entry": "p/greeting", "content": greeting(), "labels": labels})).await;
    assert_eq!(done(registry.send(text("greeting")).await).0["count"], 1);
    registry.caller = Caller::user("other", Some(Role::Developer));
    assert_eq!(done(registry.send(text("greeting")).await).0["count"], 0);
    for verb in ["get", "versions", "render", "delete", "compare p/greeting with"] {
        refused(registry.send(text(&format!("{verb} p/greeting"))).await, "there is no artifact p/greeting");
    }
}
