//! WSDL.

use cardex_formats::ArtifactType::Wsdl;
use cardex_formats::KeyKind;

use super::{analyze, check_problems, keys, schema};

fn definitions(body: &str) -> String {
    format!(r#"<definitions xmlns="http://schemas.xmlsoap.org/wsdl/" xmlns:t="urn:t" name="Pets">{body}</definitions>"#)
}

#[test]
fn it_is_described_with_its_imports() {
    let types = schema(r#"<xs:import schemaLocation="pet.xsd"/><xs:element name="pet"/>"#);
    let text = definitions(&format!(
        r#"<import namespace="urn:b" location="base.wsdl"/><types>{types}</types>
        <message name="Ask"><part name="body" element="t:pet"/></message>
        <portType name="Port"><operation name="find"><input message="t:Ask"/></operation></portType>
        <service name="Shop"><documentation>Sells
          pets</documentation><port name="P" binding="t:B"><t:address/></port></service>"#
    ));
    let analysis = analyze(Wsdl, &text);
    assert_eq!(analysis.problems, []);
    assert_eq!(analysis.reference_names, ["base.wsdl", "pet.xsd"]);
    assert_eq!(analysis.description.text.as_deref(), Some("Sells pets"));
    assert_eq!(analysis.description.dialect.as_deref(), Some("1.1"));
    let found =
        [KeyKind::Service, KeyKind::Operation, KeyKind::Message, KeyKind::Element].map(|kind| keys(&analysis, kind));
    assert_eq!(found, [["Shop"], ["find"], ["Ask"], ["pet"]]);
}

#[test]
fn flaws_of_structure_are_problems() {
    for (body, expected) in [
        (r#"<types><element name="a"/></types>"#, "<element> is not allowed"),
        ("<message/>", "needs the attribute 'name'"),
        (r#"<message name="a"/><message name="a"/>"#, "declared twice"),
        (r#"<binding name="a" type="q:a"/>"#, "prefix of 'q:a'"),
        (r#"<portType name="a"><operation name="b"><input/></operation></portType>"#, "needs the attribute 'message'"),
    ] {
        check_problems(Wsdl, &definitions(body), &[expected]);
    }
    check_problems(Wsdl, "<definitions/>", &["the root must be"]);
}

#[test]
fn version_two_has_its_own_elements() {
    let text = r##"<description xmlns="http://www.w3.org/ns/wsdl" xmlns:t="urn:t" targetNamespace="urn:t">
        <interface name="I"><operation name="find"><input element="#any"/></operation></interface>
        <service name="Shop" interface="t:I"><endpoint name="E" binding="t:B"/></service></description>"##;
    check_problems(Wsdl, text, &[]);
    check_problems(Wsdl, &text.replace("endpoint", "port"), &["<port> is not allowed"]);
}
