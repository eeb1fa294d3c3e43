//! References, links, the INTEGRITY rule, and promotion.

use serde_json::{Value, json};

use super::merged;
use crate::harness::{Registry, Reply, V3, each};

fn path(entry: &str) -> String {
    let (group, rest) = entry.split_once('/').unwrap();
    let (id, version) = rest.split_once('@').unwrap();
    format!("{V3}/groups/{group}/artifacts/{id}/versions/{version}")
}

/// A schema with a property for each name that it refers to.
fn schema(title: &str, names: &[&str]) -> Value {
    let properties: Value = names.iter().map(|name| (name.to_owned(), json!({"$ref": name}))).collect();
    json!({"title": title, "type": "object", "properties": properties})
}

impl Registry {
    /// Stores `GROUP/ID@VERSION` as a schema, with references from names to entries.
    pub(super) async fn refer(&self, entry: &str, references: &[(&str, &str)]) -> Reply {
        let names: Vec<_> = references.iter().map(|(name, _)| *name).collect();
        self.refer_in(entry, &schema(entry, &names), references).await
    }

    async fn refer_in(&self, entry: &str, document: &Value, references: &[(&str, &str)]) -> Reply {
        let reference = |(name, target): &(&str, &str)| {
            let parts: Vec<_> = target.split(['/', '@']).collect();
            json!({"groupId": parts[0], "artifactId": parts[1], "version": parts.get(2), "name": name})
        };
        let (name, version) = entry.split_once('@').unwrap();
        let content = merged(
            super::content(document),
            json!({"references": references.iter().map(reference).collect::<Value>()}),
        );
        let more = json!({"artifactType": "JSON", "firstVersion": {"version": version, "content": content}});
        self.create(name, "ifExists=CREATE_VERSION", document, more).await
    }
}

#[tokio::test]
async fn references_are_listed_both_ways_by_version_id_and_hash() {
    let registry = Registry::start().await;
    let city = registry.refer("g/city@1", &[]).await.ok();
    registry.refer("g/city@2", &[]).await.ok();
    let person = registry.refer("g/person@1", &[("city.json", "g/city@1")]).await.ok();
    registry.refer("h/shop@1", &[("place", "g/city")]).await.ok();

    let outbound = json!([{"groupId": "g", "artifactId": "city", "version": "1", "name": "city.json"}]);
    let hashed = format!("{}{outbound}", schema("g/person@1", &["city.json"]));
    let hash = cardex_catalog::Digest::of(&[hashed.as_bytes()]);
    let (global_id, content_id) = (&person["version"]["globalId"], &person["version"]["contentId"]);
    let by_key =
        [format!("globalIds/{global_id}"), format!("contentIds/{content_id}"), format!("contentHashes/{hash}")];
    for place in by_key.map(|key| format!("{V3}/ids/{key}")).into_iter().chain([path("g/person@1")]) {
        assert_eq!(registry.get(&format!("{place}/references")).await.ok(), outbound);
    }
    let inbound =
        registry.get(&format!("{V3}/ids/globalIds/{}/references?refType=INBOUND", city["version"]["globalId"])).await;
    assert_eq!(inbound.ok(), json!([{"groupId": "g", "artifactId": "person", "version": "1", "name": "city.json"}]));
    let of_latest = format!("{}/references?refType=INBOUND", path("g/city@2"));
    assert_eq!(each(&registry.get(&of_latest).await.ok(), "artifactId"), ["shop"]);
    registry.delete("/api/v1/groups/h/entries/shop").await.ok();
    assert_eq!(registry.get(&of_latest).await.ok(), json!([]));
    registry.get(&format!("{}/references?refType=UP", path("g/city@1"))).await.exception(400, "BadRequest");
}

#[tokio::test]
async fn the_graph_has_a_depth_directions_and_circles() {
    let registry = Registry::start().await;
    for (from, to) in [("a", "b"), ("b", "c"), ("c", "d"), ("d", "e"), ("e", "d"), ("z", "a"), ("lost", "absent")] {
        registry.refer(&format!("g/{from}@1"), &[("next", &format!("g/{to}@1"))]).await.ok();
    }
    let graph =
        async |root: &str, query: &str| registry.get(&format!("{}/references/graph?{query}", path(root))).await.ok();
    let near = graph("g/a@1", "").await;
    assert_eq!(each(&near["nodes"], "id"), ["g:a:1", "g:b:1", "g:c:1", "g:d:1"]);
    assert_eq!(near["metadata"], json!({"totalNodes": 4, "totalEdges": 3, "maxDepth": 3, "hasCycles": false}));
    assert_eq!(near["edges"][0], json!({"sourceNodeId": "g:a:1", "targetNodeId": "g:b:1", "name": "next"}));

    let whole = graph("g/a@1", "depth=0&direction=BOTH").await;
    assert_eq!(whole["metadata"], json!({"totalNodes": 6, "totalEdges": 6, "maxDepth": 4, "hasCycles": true}));
    let circle: Value =
        whole["nodes"].as_array().unwrap().iter().filter(|node| node["isCycleNode"] == true).cloned().collect();
    assert_eq!(each(&circle, "artifactId"), ["d", "e"]);
    assert_eq!(each(&graph("g/b@1", "direction=INBOUND").await["edges"], "sourceNodeId"), ["g:a:1", "g:z:1"]);
    assert_eq!(each(&graph("g/lost@1", "").await["nodes"], "artifactType"), ["JSON", ""]);
}

#[tokio::test]
async fn content_is_dereferenced_rewritten_and_canonicalised() {
    let registry = Registry::start().await;
    registry.refer("g/outer@1", &[]).await.ok();
    registry.refer("g/inner@1", &[]).await.ok();
    registry.refer("g/city@1", &[("kind.json", "g/inner@1")]).await.ok();
    registry.refer("g/person@1", &[("kind.json", "g/outer@1"), ("city/city.json", "g/city@1")]).await.ok();
    let content = format!("{}/content", path("g/person@1"));

    // One name stands for two documents, and each user gets its own.
    let inlined = registry.get(&format!("{content}?references=DEREFERENCE")).await.ok();
    assert_eq!(inlined["properties"]["kind.json"]["title"], "g/outer@1");
    assert_eq!(inlined["properties"]["city/city.json"]["properties"]["kind.json"]["title"], "g/inner@1");

    let rewritten = registry.get(&format!("{content}?references=REWRITE")).await.ok();
    let address =
        rewritten["properties"]["city/city.json"]["$ref"].as_str().unwrap().strip_prefix(&registry.url).unwrap();
    assert_eq!(address, format!("{}/content?references=REWRITE", path("g/city@1")));
    assert_eq!(registry.get(address).await.ok()["title"], "g/city@1");

    let canonical = registry.get(&format!("{}/content?canonical=true", path("g/inner@1"))).await;
    assert_eq!(canonical.text(), r#"{"properties":{},"title":"g/inner@1","type":"object"}"#);
    assert_eq!(canonical.header("content-disposition"), "attachment");
}

#[tokio::test]
async fn each_level_of_integrity_refuses_only_its_own_fault() {
    let registry = Registry::start().await;
    registry.refer("g/there@1", &[]).await.ok();
    registry.refer("g/back@1", &[("x", "g/new@1")]).await.ok();
    let faults: [(&str, &[(&str, &str)]); 4] = [
        ("REFS_EXIST", &[("x", "g/absent@1")]),
        ("ALL_REFS_MAPPED", &[]),
        ("NO_DUPLICATES", &[("x", "g/there@1"), ("x", "g/there@1")]),
        ("NO_CIRCULAR_REFERENCES", &[("x", "g/back@1")]),
    ];
    let (rules, document) = (format!("{V3}/groups/g/rules"), schema("new", &["x"]));
    registry.post(&rules, json!({"ruleType": "INTEGRITY", "config": "FULL"})).await.expect(204);
    for (number, (level, references)) in faults.iter().enumerate() {
        for config in ["FULL", level] {
            registry.put(&format!("{rules}/INTEGRITY"), json!({"config": config})).await.ok();
            let refusal = registry.refer_in("g/new@1", &document, references).await.exception(400, "RuleViolation");
            assert_eq!(each(&refusal["causes"], "context"), ["x"], "{level}");
        }
        let others: Vec<_> = faults.iter().map(|(other, _)| *other).filter(|other| other != level).collect();
        registry.put(&format!("{rules}/INTEGRITY"), json!({"config": others.join(",")})).await.ok();
        registry.refer_in(&format!("g/other{number}@1"), &document, references).await.ok();
    }
}

#[tokio::test]
async fn dependants_follow_references_and_links() {
    let registry = Registry::start().await;
    registry.refer("default/leaf@1", &[]).await.ok();
    registry.refer("default/leaf@2", &[]).await.ok();
    registry.refer("g/middle@1", &[("leaf", "default/leaf@1")]).await.ok();
    registry.refer("g/middle@2", &[]).await.ok();
    let card =
        |link: &str| json!({"name": "A", "skills": [{"id": "s", "outputSchema": format!("urn:apicurio:{link}")}]});
    registry.publish("g/pinned", card("g/middle@1")).await;
    registry.publish("g/floating", card("DEFAULT/leaf")).await;
    let users =
        async |query: &str| registry.get(&format!("/api/v1/groups/default/entries/leaf/dependants?{query}")).await.ok();

    assert_eq!(each(&users("").await["dependants"], "entry"), ["g/floating@1", "g/pinned@1"]);
    assert_eq!(each(&users("version=1&all=true").await["dependants"], "uses"), ["default/leaf@1", "g/middle@1"]);
    let floating = json!({"entry": "g/floating@1", "artifactType": "AGENT_CARD", "uses": "default/leaf@2", "reference": null, "pinned": false});
    assert_eq!(users("limit=1").await, json!({"count": 2, "dependants": [floating]}));
    // A link is not a stored reference.
    assert_eq!(registry.get(&format!("{}/references", path("g/floating@1"))).await.ok(), json!([]));
}

#[tokio::test]
async fn a_promoted_version_keeps_its_visibility_and_refers_within_its_new_group() {
    let registry = Registry::start().await;
    registry.refer("dev/city@1", &[]).await.ok();
    registry.refer("dev/person@3", &[("city.json", "dev/city@1")]).await.ok();
    let labels = json!({"apicurio.agent.visibility": "private"});
    registry.put(&format!("{V3}/groups/dev/artifacts/person"), json!({"labels": labels})).await.expect(204);
    let promote = async |id: &str, query: &str| {
        registry.post(&format!("/api/v1/groups/dev/entries/{id}/promote?{query}"), json!({})).await
    };

    promote("person", "to=prod&dryRun=true").await.refused(200, "still refers to dev/city@1");
    registry.get(&format!("{V3}/groups/prod")).await.expect(404);
    promote("city", "to=prod").await.ok();
    let copy = promote("person", "to=prod").await.ok();
    assert_eq!((&copy["entry"], &copy["warnings"]), (&json!("prod/person@3"), &json!([])));
    assert_eq!(promote("person", "to=prod").await.ok()["outcome"], "unchanged");
    assert_eq!(each(&registry.get(&format!("{}/references", path("prod/person@3"))).await.ok(), "groupId"), ["prod"]);
    assert_eq!(registry.get(&format!("{V3}/groups/prod/artifacts/person")).await.ok()["labels"], labels);
    assert_eq!(
        registry.get(&path("prod/person@3")).await.ok()["labels"],
        json!({"cardex.promoted-from": "dev/person@3"})
    );
    promote("city", "to=dev").await.refused(400, "already");
    registry.put(&format!("{V3}/groups/dev/artifacts/city"), json!({"labels": labels})).await.expect(204);
    promote("city", "to=prod").await.refused(409, "dev/city@1 is private and prod/city is not");
}
