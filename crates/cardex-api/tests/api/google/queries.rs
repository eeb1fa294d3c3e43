//! Filters, search strings, orders and pages.

use cardex_testkit::cards::card;
use futures_util::StreamExt;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use super::{NAME, P, agent, endpoint, ids};
use crate::harness::{Registry, Reply};

async fn three_agents() -> Registry {
    let registry = Registry::start().await;
    for (id, name, skill) in
        [("cloud-one", "Best_A2A_Planner", "plan"), ("two", "Booking works", "book"), ("three", "Workshop", "plan")]
    {
        let mut own = card(name, "1.0.0", &[skill]);
        own["skills"][0]["examples"] = json!([format!("Try {id}, Édith")]);
        registry.register(id, agent(own)).await;
    }
    registry
}

async fn search(registry: &Registry, body: Value) -> Reply {
    registry.post(&format!("{P}/agents:search"), body).await
}

#[tokio::test]
async fn a_search_string_matches_words() {
    let registry = three_agents().await;
    let urn = "urn:agent:projects-p:projects:p:locations:global:agentregistry:services:two";
    for (text, expected) in [
        ("", "cloud-one three two"),
        (&format!("agentId=\"{urn}\""), "two"),
        (&format!("agentId:{urn}"), "two"),
        ("displayName:Best_A2A_*", "cloud-one"),
        ("name:cloud-*", "cloud-one"),
        ("name:clou", ""),
        ("displayName:works", "two"),
        ("display_name:works*", "three two"),
        ("skills.id:PLAN", "cloud-one three"),
        ("skills:édith NOT skills.examples:three", "cloud-one two"),
        ("planner OR booking", "cloud-one two"),
        ("skills.id:plan AND workshop OR booking", "three"),
        ("(skills.id:plan AND workshop) OR booking", "three two"),
        ("displayName:(planner OR workshop)", "cloud-one three"),
        ("\"booking works\"", "two"),
        ("-booking", "cloud-one three"),
        ("booking", "two"),
        ("agentregistry", "cloud-one three two"),
    ] {
        let mut found = ids(&search(&registry, json!({"searchString": text})).await.ok());
        found.sort();
        assert_eq!(found.join(" "), expected, "{text}");
    }
    let keywords = json!({"searchString": "booking zebra", "searchType": "KEYWORD"});
    assert_eq!(search(&registry, keywords).await.ok(), json!({}));
    let ordered = json!({"searchString": "plan", "orderBy": "displayName desc", "filter": "version=1.0.0"});
    assert_eq!(ids(&search(&registry, ordered).await.ok()), ["three", "cloud-one"]);
}

#[tokio::test]
async fn a_filter_compares_fields() {
    let registry = three_agents().await;
    registry.register("model", endpoint("https://model.example/v1")).await;
    for (collection, filter, expected) in [
        ("services", &*format!("name = \"{NAME}/services/two\""), "two"),
        ("services", "labels.env = prod", ""),
        ("endpoints", "interfaces.transport = \"HTTP_JSON\" AND interfaces.url:model.example", "model"),
        ("agents", "display_name != 'Workshop'", "cloud-one two"),
        ("agents", "displayName = \"B*\" -description:BOOK", "cloud-one"),
        ("agents", "displayName > Booking", "two three"),
        ("agents", "skills.id:pla", ""),
        ("agents", "skills.id:plan createTime > 2020-01-01T00:00:00Z", "cloud-one three"),
        ("agents", "update_time < \"2020-01-01T00:00:00+01:00\" OR NOT version:*", ""),
        ("agents", "attributes.\"agentregistry.googleapis.com/system/RuntimeReference\".uri:\"/a/b\"", ""),
    ] {
        assert_eq!(ids(&registry.ask(collection, &[("filter", filter)]).await.ok()).join(" "), expected, "{filter}");
    }
}

#[tokio::test]
async fn a_bad_query_is_refused_with_its_position() {
    let registry = Registry::start().await;
    for (text, cause) in [
        ("é AND", "position 6 needs a word"),
        ("name:a OR OR b", "position 11 needs a condition before OR"),
        ("a (b", "position 3 has a '(' that is never closed"),
        ("a) b", "position 2 has a ')'"),
        ("name = \"a", "position 8 has a quote"),
        ("name =", "position 7 needs a value"),
        ("name == a", "position 7 needs a value"),
        ("a colour:red", "position 3 names the unknown field 'colour'"),
        ("createTime > soon", "position 14 needs a time"),
        ("protocols.type = B2B", "needs one of A2A_AGENT, CUSTOM"),
        (&"(".repeat(4000), "deeper than the limit of 32"),
        (&"NOT ".repeat(1000), "deeper than the limit of 32"),
        (&"a OR ".repeat(65), "over 64 conditions"),
        (&"a".repeat(5000), "over 4096 bytes"),
    ] {
        registry.ask("agents", &[("filter", text)]).await.refused(400, cause);
        search(&registry, json!({"searchString": text})).await.refused(400, cause);
        registry.post(&format!("{P}/skills:search"), json!({"search_string": text})).await.ok();
    }
    search(&registry, json!({"searchString": "name:*a"})).await.refused(400, "position 6 has a '*'");
    search(&registry, json!({"pageSize": -1})).await.refused(400, "negative");
    registry.ask("agents", &[("orderBy", "colour")]).await.refused(400, "orderBy");
}

/// No index knows the order of names, and so none is used for a negation that has it: that answer is a plain scan's.
#[tokio::test]
async fn random_queries_never_fail_and_indexes_lose_nothing() {
    let (registry, random) = (three_agents().await, &mut StdRng::seed_from_u64(1));
    let labels = json!({"labels": {"env": "two", "team": ""}});
    registry.put("/apis/registry/v3/groups/p/artifacts/three", labels).await.expect(204);
    let mut older = card("Older", "0.9", &["book"]);
    older["supportedInterfaces"] = json!([{"url": "o.example:1", "protocolBinding": "grpc", "protocolVersion": "0.3"}]);
    registry.register("older", agent(older)).await;
    let plain = json!({"agentSpec": {"type": "NO_SPEC"}, "interfaces": [{"url": "https://plain.example"}]});
    registry.register("plain", plain).await;
    let two = registry.get(&format!("{P}/agents/two")).await.ok();
    let (time, url) = (two["createTime"].to_string(), two["protocols"][0]["interfaces"][0]["url"].to_string());
    let fields =
        ["", "name:", "name=", "agentId:", "displayName:", "displayName=", "displayName!=", "skills:"].into_iter();
    let fields =
        fields.chain(["skills.id=", "description:", "labels.env=", "labels.team:", "labels:", "attributes.a:"]);
    let values =
        ["two", "p", "plan", "Workshop", "work*", "*works", "agents/three", "global", "ÉDITH", "*", "\"\"", "a2a_"];
    let mut conditions = Vec::from_iter(fields.flat_map(|field| values.map(|value| format!("{field}{value}"))));
    for operator in ["=", "!=", ":", "<", "<=", ">", ">="] {
        for (field, value) in [
            ("createTime", &*time),
            ("updateTime", &time),
            ("version", "1.0.0"),
            ("protocols.interfaces.url", &url),
            ("protocols.interfaces.url", "https*"),
            ("protocols.interfaces.protocolBinding", "JSONRPC"),
            ("protocols.interfaces.protocolBinding", "*"),
            ("protocols.protocolVersion", "0.3"),
            ("protocols.type", "CUSTOM"),
            ("protocols", "1.0"),
            ("version", "*"),
            ("version", "0*"),
            ("location", "global"),
            ("labels", "env"),
            ("labels.env", "three"),
            ("signed", "false"),
            ("healthy", "false"),
        ] {
            conditions.push(format!("{field}{operator}{value}"));
        }
    }
    let conditions = Vec::from_iter(conditions.iter().map(String::as_str));
    let joints = [" ", " ", " OR ", " OR ", " AND ", " -", "(", ")", "'", "!", "é"];
    let mut answered = 0;
    let mut joined = || {
        let pieces = (0..random.random_range(2..4)).flat_map(|_| [&joints[..], &conditions]).skip(1);
        pieces.map(|choices| *choices.choose(random).unwrap()).collect::<String>()
    };
    let joined = Vec::from_iter((0..120).map(|_| joined()));
    for text in joined.into_iter().chain(conditions.iter().map(|condition| format!("-{condition}"))) {
        let doubled = format!("NOT (NOT (({text}) AND name>a))");
        let by_words =
            async |text| search(&registry, json!({"searchString": text, "searchType": 1, "orderBy": "name"})).await;
        let by_filter = async |text| registry.ask("agents", &[("filter", text)]).await;
        for (narrowed, scanned) in
            [(by_words(&text).await, by_words(&doubled).await), (by_filter(&text).await, by_filter(&doubled).await)]
        {
            if narrowed.status != 400 {
                assert_eq!(ids(&narrowed.ok()), ids(&scanned.ok()), "{text}");
                answered += 1;
            }
        }
    }
    assert!(answered > 400, "{answered}");
}

#[tokio::test]
async fn a_label_with_a_value_for_each_entry_is_filtered_like_any_other() {
    let registry = Registry::start().await;
    let publish = async |number: usize| {
        let path = format!("/api/v1/groups/p/entries?id=a{number}&label=commit%3Dc{number}");
        registry.post(&path, card("Agent", "1.0.0", &["plan"])).await.ok();
    };
    let found = async |filter| ids(&registry.ask("agents", &[("filter", filter)]).await.ok()).len();
    // The second batch takes the label past the number of values that are tried one by one.
    for (numbers, expected) in [(0..200, 1), (200..1100, 11)] {
        futures_util::stream::iter(numbers).for_each_concurrent(32, &publish).await;
        assert_eq!(found("labels.commit=c105*").await, expected);
        assert_eq!(found("labels.commit=c105").await, 1);
    }
}

#[tokio::test]
async fn pages_neither_skip_nor_repeat() {
    let registry = three_agents().await;
    let first = registry.ask("agents", &[("pageSize", "2")]).await.ok();
    let token = first["nextPageToken"].as_str().unwrap();
    for request in
        [json!({"searchString": "agent"}), json!({"searchString": "name:p*"}), json!({"orderBy": "updateTime"})]
    {
        let (mut request, mut found) = (request, Vec::new());
        request["pageSize"] = 1.into();
        while found.is_empty() || request["pageToken"].is_string() {
            let page = search(&registry, request.clone()).await.ok();
            found.extend(ids(&page));
            request["pageToken"] = page["nextPageToken"].clone();
        }
        found.sort();
        assert_eq!(found, ["cloud-one", "three", "two"]);
    }
    registry.delete(&format!("{P}/services/cloud-one")).await.ok();
    let last = registry.ask("agents", &[("page_token", token)]).await.ok();
    assert!(ids(&last) == ["three"] && last.get("nextPageToken").is_none());
    registry.ask("agents", &[("pageToken", token), ("filter", "a")]).await.refused(400, "not from this list");
}
