//! Validity and description of XML schemas.

use cardex_formats::ArtifactType::Xsd;
use cardex_formats::{Document, KeyKind, Position};

use super::{analyze, check_problems, document, keys, referenced, schema};

fn restricted(base: &str, facets: &str) -> String {
    format!(r#"<xs:simpleType name="T"><xs:restriction base="xs:{base}">{facets}</xs:restriction></xs:simpleType>"#)
}

#[test]
fn valid_schemas_pass() {
    for body in [
        r#"<xs:annotation/><xs:element name="a"/><xs:annotation><xs:appinfo><element id="1"/></xs:appinfo></xs:annotation>"#,
        r#"<xs:complexType name="Tree"><xs:sequence minOccurs="0">
           <xs:element name="left" type="Tree"/><xs:element name="right" type="Tree"/></xs:sequence></xs:complexType>"#,
        r#"<xs:element name="a" type="xs:int"/><xs:element name="b" substitutionGroup="a"/>"#,
        r#"<xs:attributeGroup name="G"><xs:attribute ref="xml:lang"/></xs:attributeGroup>"#,
        &restricted("string", r#"<xs:pattern value="\p{IsBasicLatin}+"/>"#),
    ] {
        check_problems(Xsd, &schema(body), &[]);
    }
}

#[test]
fn flaws_are_named() {
    for (body, expected) in [
        ("<xs:element/>", "needs the attribute 'name'"),
        ("<xs:sequence/>", "<sequence> is not allowed"),
        (r#"<xs:element name="a" minOccurs="0"/>"#, "may not have the attribute 'minOccurs'"),
        (r#"<xs:element name="a" type="xs:text"/>"#, "a: the type 'xs:text' is not declared"),
        (r#"<xs:element name="a" type="q:T"/>"#, "prefix"),
        (r#"<xs:element name="a"/><xs:element name="a"/>"#, "declared twice"),
        (r#"<xs:element name="a" type="xs:int" default="x"/>"#, "not a valid int"),
        (r#"<xs:element name="a" type="xs:int"><xs:complexType/></xs:element>"#, "both 'type'"),
        (r#"<xs:complexType name="T"/><xs:attribute name="a" type="T"/>"#, "is a complex type"),
        (r#"<xs:complexType name="T"><xs:choice minOccurs="2"/></xs:complexType>"#, "greater than maxOccurs"),
        (r#"<xs:simpleType name="T"/>"#, "needs <restriction> or <list> or <union>"),
        (&restricted("int", r#"<xs:enumeration value="x"/>"#), "not a valid int"),
        (&restricted("int", r#"<xs:maxLength value="1"/>"#), "does not apply"),
        (&restricted("int", r#"<xs:minInclusive value="9"/><xs:maxInclusive value="1"/>"#), "greater than"),
        (&restricted("string", r#"<xs:pattern value="(a"/>"#), "pattern is not valid"),
    ] {
        check_problems(Xsd, &schema(body), &[expected]);
    }
    check_problems(Xsd, "<schema/>", &["the root must be"]);
}

#[test]
fn a_problem_has_its_position() {
    let problems = analyze(Xsd, &schema("\n<!-- é --><xs:element/>")).problems;
    assert_eq!(problems[0].position, Some(Position { line: 2, column: 11 }));
}

#[test]
fn names_resolve_in_supplied_schemas_and_are_trusted_in_others() {
    let text = schema(r#"<xs:include schemaLocation="b.xsd"/><xs:element name="a" type="T"/>"#);
    let alone = analyze(Xsd, &text);
    assert_eq!((alone.problems.len(), &alone.reference_names), (0, &vec!["b.xsd".to_owned()]));
    assert_eq!(keys(&alone, KeyKind::Element), ["a"]);
    let foreign = schema(&restricted("int", "")).replace("xmlns:xs", "targetNamespace='urn:b' xmlns:xs");
    for (included, problems) in [(schema(&restricted("int", "")), 0), (schema(""), 1), ("{}".into(), 1), (foreign, 1)] {
        let whole = Document { references: &[referenced("b.xsd", &included)], ..document(&text) };
        assert_eq!(Xsd.analyze(&whole).unwrap().problems.len(), problems, "{included}");
    }
}

#[test]
fn a_cycle_through_an_invalid_name_ends() {
    for name in ["a b", ""] {
        let body = format!(r#"<xs:simpleType name="{name}"><xs:restriction base="{name}"/></xs:simpleType>"#);
        let problems = analyze(Xsd, &schema(&body)).problems;
        assert!(problems.iter().any(|each| each.message.contains("not a valid value of 'base'")), "{problems:?}");
    }
}

#[test]
fn attributes_of_other_namespaces_are_not_taken_for_the_schemas_own() {
    let text = schema(r#"<xs:element xmlns:d="urn:d" d:name="b" name="a" type="xs:string" d:ref="f"/>"#);
    check_problems(Xsd, &text, &[]);
    assert_eq!(keys(&analyze(Xsd, &text), KeyKind::Element), ["a"]);
    check_problems(Xsd, &schema(r#"<xs:element xmlns:d="urn:d" d:name="a"/>"#), &["needs the attribute 'name'"]);
}
