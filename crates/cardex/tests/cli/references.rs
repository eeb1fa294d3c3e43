//! Folders whose files refer to one another, `uses`, the lifecycle commands, `export` and `import`.

use cardex_testkit::cards::card;
use serde_json::json;

use crate::harness::{Desk, http};

const CITY: &str = r#"{"title": "City", "type": "object", "properties": {"name": {"type": "string"}}}"#;
const API: &str = "openapi: 3.0.3\ninfo: {title: Shop, version: '1'}\npaths: {}\ncomponents:\n  schemas:\n    Tag: {$ref: 'parts/tag.yaml'}\n";

/// Each user sorts before what it uses.
fn write_project(desk: &Desk) {
    desk.write(
        "p/a-person.json",
        r#"{"title": "Person", "properties": {"home": {"$ref": "types/city.json#/properties/name"}}}"#,
    );
    desk.write("p/types/city.json", CITY);
    desk.write("p/api.yaml", API);
    desk.write("p/parts/tag.yaml", "type: string\n");
    desk.write(
        "p/order.avsc",
        r#"{"type": "record", "name": "shop.Order", "fields": [{"name": "s", "type": "Size"}]}"#,
    );
    desk.write("p/z.avsc", r#"{"type": "enum", "name": "Size", "namespace": "shop", "symbols": ["S"]}"#);
    desk.write("p/shop/cart.proto", "syntax = \"proto3\"; import \"shop/item.proto\"; message Cart { Item item = 1; }");
    desk.write("p/shop/item.proto", "syntax = \"proto3\"; message Item { string id = 1; }");
}

fn set_rule(desk: &Desk, place: &str, rule: &str, config: &str) {
    let url = format!("{}/apis/registry/v3/{place}/rules", desk.server.as_ref().unwrap().url);
    assert_eq!(http().post(url).json(&json!({"ruleType": rule, "config": config})).send().unwrap().status(), 204);
}

#[test]
fn references_are_checked_among_neighbouring_files() {
    let desk = Desk::new();
    write_project(&desk);
    assert_eq!(desk.run(&["check", "p"]).ok().matches(": a valid ").count(), 7);
    desk.run(&["check", "p/order.avsc", "p/shop/cart.proto"]).ok();
    desk.write("q/a-person.json", std::fs::read(desk.folder.path().join("p/a-person.json")).unwrap());
    desk.run(&["check", "q/a-person.json"]).refused("types/city.json");
    desk.write("q/types/city.json", CITY.replace("string", "integer"));
    desk.run(&["check", "q/a-person.json", "--against", "p/a-person.json"]).refused("breaking");
}

#[test]
fn a_folder_is_published_in_the_order_of_its_references() {
    let desk = Desk::with_server();
    write_project(&desk);
    set_rule(&desk, "admin", "INTEGRITY", "FULL");
    set_rule(&desk, "admin", "VALIDITY", "FULL");
    desk.run(&["publish", "p/a-person.json"]).refused("'types/city.json' is not among what is published");
    assert!(desk.run(&["publish", "p", "-g", "g"]).ok().ends_with("8 created\n"));
    assert!(desk.run(&["publish", "p", "-g", "g"]).ok().ends_with("8 unchanged\n"));
    assert_eq!(
        desk.run(&["uses", "g/shop-size"]).ok(),
        "g/shop-order@1\tAVRO\tg/shop-size@1\ta reference to that version\n"
    );

    desk.write("p/types/city.json", CITY.replace("string", "integer"));
    assert!(desk.run(&["publish", "p", "-g", "g"]).ok().ends_with("2 updated, 6 unchanged\n"));
    assert!(desk.run(&["diff", "g/person@1", "g/person@2"]).ok().contains("breaking"));
    desk.write("p/types/city.json", CITY.replace("string", "nonsense"));
    desk.run(&["publish", "p", "-g", "g"]).refused("it refers to p/types/city.json, which was refused");

    desk.write("ring/a.json", r#"{"properties": {"b": {"$ref": "b.json"}}}"#);
    desk.write("ring/b.json", r#"{"properties": {"a": {"$ref": "a.json"}}}"#);
    desk.run(&["publish", "ring"]).refused("run in a circle");
}

#[test]
fn check_names_the_dependants_of_a_breaking_change() {
    let desk = Desk::with_server();
    let mut agent = card("Guide", "1.0.0", &["route"]);
    agent["skills"][0]["outputSchema"] = "urn:apicurio:g/city".into();
    desk.write("guide.json", agent.to_string());
    desk.write("city.json", CITY);
    desk.run(&["publish", ".", "-g", "g"]).ok();
    assert!(!desk.run(&["check", "city.json", "--against", "g/city"]).ok().contains("guide"));
    desk.write("city.json", CITY.replace("string", "integer"));
    desk.run(&["check", "city.json", "--against", "g/city"])
        .refused("g/guide@1.0.0 (AGENT_CARD), which uses g/city@1 by a link");
}

#[test]
fn versions_are_promoted_under_the_targets_rules_and_change_state() {
    let desk = Desk::with_server();
    for (version, skills) in [("1.0.0", ["a"]), ("2.0.0", ["b"])] {
        desk.pipe(card("A", version, &skills).to_string().as_bytes(), &["publish", "-", "-g", "dev"]).ok();
    }
    assert_eq!(desk.run(&["promote", "dev/a@1.0.0", "prod"]).ok(), "Promoted dev/a@1.0.0 to prod/a@1.0.0.\n");
    set_rule(&desk, "groups/prod", "COMPATIBILITY", "BACKWARD");
    desk.run(&["promote", "dev/a", "prod"]).refused("/skills");

    assert_eq!(desk.run(&["deprecate", "dev/a@1.0.0", "--json"]).json()["state"], "DEPRECATED");
    for _ in 0..2 {
        assert_eq!(desk.run(&["disable", "dev/a"]).ok(), "Disabled dev/a@2.0.0. The latest version is 1.0.0.\n");
    }
    assert_eq!(desk.run(&["get", "dev/a", "--metadata"]).json()["state"], "DEPRECATED");
    assert_eq!(desk.run(&["enable", "dev/a"]).ok(), "Enabled dev/a@2.0.0. The latest version is 2.0.0.\n");
}

#[test]
fn a_registry_moves_by_file_or_by_address() {
    let old = Desk::with_server();
    write_project(&old);
    old.run(&["publish", "p", "-g", "g"]).ok();
    assert_eq!(old.run(&["export", "all.zip"]).ok(), "Exported 8 artifacts with 8 versions, and 1 group.\n");
    assert!(old.run(&["export", "theirs.zip", "--for-apicurio"]).err.contains("Left out: origin fields (8)"));
    let file = old.folder.path().join("all.zip");
    for source in [file.to_str().unwrap(), &old.server.as_ref().unwrap().url] {
        let new = Desk::with_server();
        assert_eq!(new.run(&["import", source]).ok(), "Imported 8 artifacts with 8 versions, and 1 group.\n");
        assert_eq!(new.run(&["uses", "g/city"]).ok(), old.run(&["uses", "g/city"]).ok());
        new.run(&["import", source]).refused("--merge");
    }
}
