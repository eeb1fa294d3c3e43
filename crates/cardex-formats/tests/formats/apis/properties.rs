//! What holds for any document, on trees that are put together at random from each language's words.

use cardex_formats::ArtifactType::{self, *};
use cardex_formats::Document;
use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::{api, document, openapi, schema};

fn word(words: &'static str) -> impl Strategy<Value = &'static str> {
    select(words.split_whitespace().collect::<Vec<_>>())
}

fn json_tree() -> impl Strategy<Value = Value> {
    let key = || {
        word(
            "$ref parameters requestBody responses 200 content a/b schema type properties items name in required \
              security callbacks headers get publish message payload traits address fields é",
        )
    };
    let text = word("# #/paths #/x-part other.json object array path query body struct {a} é").prop_map(Value::from);
    let leaf = prop_oneof![text, any::<bool>().prop_map(Value::from), (-1..3).prop_map(Value::from)];
    leaf.prop_recursive(5, 40, 4, move |inner| {
        prop_oneof![1 => vec(inner.clone(), 0..3).prop_map(Value::from), 4 => btree_map(key(), inner, 0..5).prop_map(|map| json!(map))]
    })
}

fn xml_tree() -> impl Strategy<Value = String> {
    let leaf = word("é &amp; &#13; <!--a--> <?a?> <![CDATA[<]]> <b/>").prop_map(String::from);
    leaf.prop_recursive(5, 30, 4, |inner| {
        let tag = word(
            "element complexType simpleType sequence choice group attribute restriction extension union any \
                        enumeration maxLength include types message",
        );
        let attribute = word("name type ref base value minOccurs maxOccurs use memberTypes xmlns:p");
        (tag, btree_map(attribute, word("a T xs:int p:a 0 2 unbounded"), 0..3), vec(inner, 0..4)).prop_map(
            |(tag, attributes, children)| {
                let attributes: String = attributes.iter().map(|(name, value)| format!(" {name}='{value}'")).collect();
                format!("<xs:{tag}{attributes}>{}</xs:{tag}>", children.join(" "))
            },
        )
    })
}

fn check(kind: ArtifactType, text: &str, other: &str) {
    let (this, other) = (document(text), document(other));
    ArtifactType::detect(&this);
    kind.compare(&this, &other);
    kind.dereference(&this);
    let Ok(analysis) = kind.analyze(&this) else { return };
    let canonical = analysis.canonical.unwrap();
    assert_eq!(kind.analyze(&Document::new(&canonical, "")).unwrap().canonical.as_ref(), Some(&canonical));
    if let Some(Ok(comparison)) = kind.compare(&this, &this) {
        assert_eq!(comparison.changes, []);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Default::default() })]

    #[test]
    fn openapi_holds(version in word("2.0 3.0.0 3.1.0 3.2.0"), one in json_tree(), other in json_tree(), part in json_tree()) {
        let [one, other] = [one, other].map(|tree| openapi(version, json!({"paths": {"/{a}": {"put": tree}, "/": tree}, "x-part": part})));
        check(OpenApi, &one, &other);
    }

    #[test]
    fn asyncapi_holds(version in word("2.0.0 2.6.0 3.0.0"), tree in json_tree()) {
        check(AsyncApi, &api("asyncapi", version, json!({"channels": {"a": tree}, "operations": {"a": tree}})), "");
    }

    #[test]
    fn stored_types_hold(tree in json_tree()) {
        for kind in [IcebergTable, IcebergView, OpenRpc, OdcsContract, KafkaConnect] {
            check(kind, &json!({"type": "string", "more": tree}).to_string(), "");
            check(kind, &tree.to_string(), "");
        }
    }

    #[test]
    fn xml_types_hold(one in xml_tree(), other in xml_tree()) {
        let [one, other] = [one, other].map(|tree| schema(&format!("{tree}<xs:complexType name='T'>{tree}</xs:complexType>")));
        check(Xml, &one, &other);
        check(Xsd, &one, &other);
        let wsdl = one.replace("xs:schema", "xs:definitions").replace("www.w3.org/2001/XMLSchema", "schemas.xmlsoap.org/wsdl/");
        check(Wsdl, &wsdl, "");
    }

    #[test]
    fn broken_markup_is_refused_without_a_panic(pieces in vec(word("< > </ /> <a <!-- --> <![ ]]> <? ?> ' \" = é <!"), 0..12)) {
        check(Xml, &pieces.concat(), "");
    }
}
