//! Deep, cyclic and explosive input, on a small stack.

use cardex_formats::ArtifactType::{self, *};
use cardex_formats::Unreadable;
use serde_json::{Map, Value, json};

use super::{api, document, openapi, schema};

/// Runs every operation on a 2 MiB stack, and gives the message of the first limit that is met.
fn limit_met(kind: ArtifactType, text: &str) -> Option<String> {
    let run = || {
        let document = document(text);
        ArtifactType::detect(&document);
        kind.analyze(&document)?;
        kind.compare(&document, &document).transpose()?;
        kind.dereference(&document).transpose().map(drop)
    };
    let thread = std::thread::Builder::new().stack_size(2 << 20);
    match std::thread::scope(|scope| thread.spawn_scoped(scope, run).unwrap().join().unwrap()) {
        Ok(()) => None,
        Err(Unreadable::Limit(message)) => Some(message),
        Err(error) => panic!("{kind} is unreadable: {error}"),
    }
}

#[track_caller]
fn check_refused(kind: ArtifactType, text: &str, limit: &str) {
    let message = limit_met(kind, text).unwrap_or_default();
    assert!(message.contains(limit), "{kind}: '{message}' does not name '{limit}'");
}

fn nested(open: &str, inner: &str, close: &str, depth: usize) -> String {
    [open.repeat(depth), inner.into(), close.repeat(depth)].concat()
}

fn numbered(count: usize, each: impl Fn(usize) -> String) -> String {
    (0..count).map(each).collect()
}

#[test]
fn xml_is_bounded_in_depth_and_width_and_has_no_entities() {
    for kind in [Xml, Xsd, Wsdl] {
        check_refused(kind, &nested("<a b='/>'>", "", "</a>", 20_000), "128 levels");
        check_refused(kind, r#"<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>"#, "DTD");
    }
    check_refused(Xml, &format!("<a {}/>", numbered(257, |n| format!("b{n}='' "))), "256 attributes");
    check_refused(Xml, &nested("<a xmlns:a='a' xmlns:b='b' xmlns:c='c'>", "", "</a>", 100), "256 namespace");
    check_refused(Xml, &format!("<a xmlns='{}'/>", "a".repeat(2049)), "2048 bytes");
    assert_eq!(limit_met(Xml, &nested("<a><!-- <b> --><![CDATA[<b>]]>", "", "</a>", 128)), None);
}

#[test]
fn json_is_bounded_in_depth() {
    for kind in [OpenApi, AsyncApi, IcebergTable, IcebergView, OpenRpc, OdcsContract, KafkaConnect] {
        check_refused(kind, &nested(r#"{"a":"#, "1", "}", 20_000), "128 levels");
    }
}

#[test]
fn the_deepest_allowed_documents_fit_the_stack() {
    let arrays = nested(r#"{"type":"array","items":"#, r#"{"type":"string"}"#, "}", 118);
    let body = json!({"requestBody": {"content": {"a/b": {"schema": "HERE"}}}});
    let messages = json!({"components": {"messages": {"A": {"payload": "HERE"}}}});
    let groups = nested("<xs:sequence minOccurs='0'><xs:element name='a'/>", "", "</xs:sequence>", 125);
    let pattern = format!("<xs:pattern value='{}'/>", nested("(", "a", ")", 20_000));
    for (kind, text) in [
        (OpenApi, openapi("3.0.0", json!({"paths": {"/": {"put": body}}})).replace(r#""HERE""#, &arrays)),
        (AsyncApi, api("asyncapi", "2.6.0", messages).replace(r#""HERE""#, &arrays)),
        (KafkaConnect, arrays),
        (Xsd, schema(&format!("<xs:complexType name='T'>{groups}</xs:complexType>"))),
        (
            Xsd,
            schema(&format!(
                "<xs:simpleType name='T'><xs:restriction base='xs:string'>{pattern}</xs:restriction></xs:simpleType>"
            )),
        ),
    ] {
        assert_eq!(limit_met(kind, &text), None, "{kind}");
    }
}

/// A document whose one operation takes schema 0, which leads on to the next, up to the last.
fn linked_schemas(count: usize, link: impl Fn(Value) -> Value, last: Value) -> String {
    let to = |n: usize| json!({"$ref": format!("#/components/schemas/{n}")});
    let mut schemas: Map<_, _> = (0..count).map(|n| (n.to_string(), link(to(n + 1)))).collect();
    schemas.insert(count.to_string(), last);
    let put = json!({"requestBody": {"content": {"a/b": {"schema": to(0)}}}});
    openapi("3.1.0", json!({"paths": {"/": {"put": put}}, "components": {"schemas": schemas}}))
}

#[test]
fn bare_references_may_not_circle_or_run_on() {
    let first = json!({"$ref": "#/components/schemas/0"});
    check_refused(OpenApi, &linked_schemas(1, |next| next, first.clone()), "cycle");
    check_refused(OpenApi, &linked_schemas(500, |next| next, json!({})), "128 references");
    let doubling = linked_schemas(2000, |next| json!({"properties": {"a": next, "b": next}}), first);
    assert_eq!(limit_met(OpenApi, &doubling), None);
}

#[test]
fn shared_path_items_may_not_explode() {
    let paths: Map<_, _> = (0..3000).map(|n| (format!("/{n}"), json!({"$ref": "#/x-item"}))).collect();
    let item = json!({"get": {}, "parameters": vec![json!({}); 1000]});
    check_refused(OpenApi, &openapi("3.1.0", json!({"paths": paths, "x-item": item})), "expand past");
}

#[test]
fn definitions_may_not_circle_run_on_or_explode() {
    let derived =
        |n: usize, base: usize| format!("<xs:simpleType name='T{n}'><xs:restriction base='T{base}'/></xs:simpleType>");
    check_refused(Xsd, &schema(&derived(0, 0)), "cycle");
    check_refused(Xsd, &schema(&numbered(2000, |n| derived(n, n + 1))), "128 definitions");
    check_refused(Xsd, &schema(&numbered(2000, |n| derived(n + 1, n))), "128 definitions");

    let group = |n: usize| {
        format!(
            "<xs:group name='G{n}'><xs:choice>{}</xs:choice></xs:group>",
            format!("<xs:group ref='G{}'/>", n + 1).repeat(2)
        )
    };
    let user = "<xs:complexType name='T'><xs:group ref='G0'/></xs:complexType>";
    check_refused(Xsd, &schema(&(numbered(40, group) + user)), "expands past");

    let holder = |n: usize| {
        format!(
            "<xs:complexType name='T{n}'><xs:all><xs:element name='a' type='T{}'/></xs:all></xs:complexType>",
            (n + 1) % 2000
        )
    };
    assert_eq!(limit_met(Xsd, &schema(&numbered(2000, holder))), None);
}
