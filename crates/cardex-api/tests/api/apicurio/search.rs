//! Searches by metadata and by content.

use cardex_testkit::cards::card;
use reqwest::Method;

use super::*;
use crate::harness::each;

async fn sample() -> Registry {
    let registry = Registry::start().await;
    let entries = [
        (
            "team-a/weather",
            "forecast",
            json!({"name": "Zulu", "description": "Rain or shine", "labels": {"Env": "Prod", "a:b": "c"}}),
        ),
        ("team-a/whisper", "speech", json!({"labels": {"env": "dev"}})),
        ("default/maps", "Routes", json!({"name": "Atlas"})),
    ];
    for (entry, skill, more) in entries {
        registry.create(entry, "", &card("A", "1", &[skill]), more).await.ok();
    }
    registry
}

#[tokio::test]
async fn artifacts_are_found_by_each_filter() {
    let registry = sample().await;
    let cases = [
        ("", "maps weather whisper"),
        ("orderby=createdOn&order=desc&offset=1&limit=1", "whisper"),
        ("name=Zulu", "weather"),
        ("name=Zul", ""),
        ("name=w*", "weather whisper"),
        ("name=*tla*", "maps"),
        ("artifactId=w*e*r", "weather whisper"),
        ("groupId=team-*", "weather whisper"),
        ("groupId=Default", "maps"),
        ("description=or%20sh", "weather"),
        ("labels=ENV", "weather whisper"),
        ("labels=env:pr*", "weather"),
        ("labels=e*:dev", "whisper"),
        ("labels=env&labels=a:b:c", "weather"),
        ("labels=agent_card:skill:routes", "maps"),
        (
            "labels=agent_card:url:https://agent.example/a2a&labels=agent_card:tag:demo&labels=agent_card:skill:s*",
            "whisper",
        ),
        ("labels=agent_card:capability:streaming", ""),
        ("globalId=2", "whisper"),
        ("contentId=3", "maps"),
        ("artifactType=AVRO", ""),
    ];
    for (query, expected) in cases {
        let found = registry.get(&format!("{V3}/search/artifacts?{query}")).await.ok();
        assert_eq!(each(&found["artifacts"], "artifactId").join(" "), expected, "{query}");
    }
    for query in ["labels=:x", "orderby=size", "limit=many", "artifactType=POEM"] {
        registry.get(&format!("{V3}/search/artifacts?{query}")).await.expect(400);
    }
}

#[tokio::test]
async fn versions_and_groups_are_found() {
    let registry = sample().await;
    let cases = [
        ("", "weather whisper maps"),
        ("groupId=team-a&artifactId=whisper&version=1&state=ENABLED", "whisper"),
        ("state=DRAFT", ""),
        ("structure=agent_card:skill:speech", "whisper"),
        ("structure=skill:forecast", "weather"),
        ("structure=routes", "maps"),
    ];
    for (query, expected) in cases {
        let found = registry.get(&format!("{V3}/search/versions?{query}")).await.ok();
        assert_eq!(each(&found["versions"], "artifactId").join(" "), expected, "{query}");
    }
    registry.put(&format!("{V3}/groups/team-a"), json!({"labels": {"tier": "1"}})).await.expect(204);
    assert_eq!(
        each(&registry.get(&format!("{V3}/search/groups?labels=tier:1")).await.ok()["groups"], "groupId"),
        ["team-a"]
    );
    assert_eq!(registry.get(&format!("{V3}/search/versions?skipCount=true")).await.ok()["count"], 0);
}

#[tokio::test]
async fn posted_content_is_found_by_its_hash() {
    let (registry, document) = (sample().await, card("A", "1", &["speech"]));
    let find = async |query: &str, body: String| {
        Reply::to(registry.request(Method::POST, &format!("{V3}/search/{query}")).body(body)).await
    };
    assert_eq!(find("artifacts", document.to_string()).await.ok()["artifacts"][0]["artifactId"], "whisper");
    assert_eq!(find("versions", format!("{document:#}")).await.ok()["count"], 0);
    assert_eq!(find("versions?canonical=true&artifactType=AGENT_CARD", format!("{document:#}")).await.ok()["count"], 1);
    find("versions?canonical=true", document.to_string()).await.refused(400, "artifactType");
}

#[tokio::test]
async fn an_index_that_is_built_on_first_use_follows_later_writes() {
    let registry = Registry::start().await;
    let mut names = Vec::new();
    for batch in [0..300, 300..310] {
        let added: Vec<_> = batch.map(|number| format!("agent-{}", number * 7919 % 1000)).collect();
        let create = async |id: &String| {
            registry.create(&format!("g/{id}"), "", &card("A", "1", &["a"]), json!({"labels": {"id": id}})).await.ok()
        };
        futures_util::future::join_all(added.iter().map(create)).await;
        names.extend(added);
        names.sort();
        let found = registry
            .get(&format!("{V3}/search/artifacts?name=agent*&labels=id:agent*&order=desc&offset=5&limit=1000"))
            .await
            .ok();
        assert!(each(&found["artifacts"], "artifactId").into_iter().eq(names.iter().rev().skip(5)));
    }
}
