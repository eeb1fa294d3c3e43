//! Compatibility of XML schemas.

use cardex_formats::ArtifactType::Xsd;
use cardex_formats::{Bump, Document};

use super::{check_breaks, document, referenced, schema};

#[track_caller]
fn check(older: &str, newer: &str, expected: &[&str]) -> Bump {
    check_breaks(Xsd, &schema(older), &schema(newer), expected)
}

/// The step from `narrow` to `wide` is an addition, and the way back is a break.
#[track_caller]
fn check_widening(narrow: &str, wide: &str, reason: &str) {
    assert_eq!(check(narrow, wide, &[]), Bump::Minor, "{wide}");
    check(wide, narrow, &[reason]);
}

fn complex(body: &str) -> String {
    format!(r#"<xs:complexType name="T">{body}</xs:complexType>"#)
}

fn sequence(body: &str) -> String {
    complex(&format!("<xs:sequence>{body}</xs:sequence>"))
}

fn simple(base: &str, facets: &str) -> String {
    format!(r#"<xs:simpleType name="T"><xs:restriction base="xs:{base}">{facets}</xs:restriction></xs:simpleType>"#)
}

const A: &str = r#"<xs:element name="a" type="xs:int"/>"#;
const B: &str = r#"<xs:element name="b" type="xs:int"/>"#;
const OPTIONAL: &str = r#"<xs:element name="c" minOccurs="0"/>"#;

#[test]
fn globals_may_be_added_but_not_removed() {
    check_widening("", A, "/element[a]: the element was removed");
    check_widening("", &complex(""), "/type[T]: the type was removed");
    check_widening("", r#"<xs:attribute name="a"/>"#, "/attribute[a]: the attribute was removed");
}

#[test]
fn elements_may_be_loosened_but_not_tightened() {
    for (wide, reason) in [
        (r#"type="xs:int" minOccurs="0""#, "/type[T]/a: minOccurs changed from 0 to 1"),
        (r#"type="xs:int" maxOccurs="unbounded""#, "maxOccurs changed from unbounded to 1"),
        (r#"type="xs:int" nillable="true""#, "no longer nillable"),
        (r#"type="xs:long""#, "from long to int"),
        (r#"type="xs:string""#, "from string to int"),
        ("", "narrowed from anyType"),
    ] {
        check_widening(&sequence(A), &sequence(&format!(r#"<xs:element name="a" {wide}/>"#)), reason);
    }
}

#[test]
fn content_may_gain_only_what_is_optional() {
    let choice = |body: &str| format!("<xs:choice>{body}</xs:choice>");
    check_widening(&sequence(A), &sequence(&format!("{OPTIONAL}{A}")), "/type[T]/c: the element was removed");
    check_widening(&complex(""), &sequence(OPTIONAL), "c: the element was removed");
    check_widening(&sequence(A), &complex(&choice(&format!("{A}{B}"))), "b: the element was removed");
    let either = choice(&format!("{A}{B}"));
    check_widening(&sequence(&either), &sequence(&format!("{either}{OPTIONAL}")), "c: the element was removed");
    check(&sequence(A), &sequence(&format!("{A}{B}")), &["b: a required element was added"]);
    check(&complex(""), &complex(&either), &["a required element was added"]);
    check(&sequence(&format!("{A}{B}")), &sequence(&format!("{B}{A}")), &["changed its place"]);
    check(&sequence(&format!("{A}{B}")), &complex(&either), &["cannot decide"]);
}

#[test]
fn attributes_may_be_loosened_but_not_tightened() {
    let attribute = |usage: &str| complex(&format!(r#"<xs:attribute name="id" use="{usage}"/>"#));
    check_widening(&complex(""), &attribute("optional"), "/type[T]/@id: the attribute was removed");
    check_widening(&attribute("required"), &attribute("optional"), "it became required");
    check_widening(&complex(""), &complex("<xs:anyAttribute/>"), "other attributes");
    check(&complex(""), &attribute("required"), &["a required attribute was added"]);
}

#[test]
fn facets_may_be_loosened_but_not_tightened() {
    let one = r#"<xs:enumeration value="1"/>"#;
    for (base, narrow, wide, reason) in [
        ("int", one, &*format!(r#"{one}<xs:enumeration value="2"/>"#), "'2' was removed"),
        ("int", one, "", "limited to an enumeration"),
        ("int", r#"<xs:maxInclusive value="9"/>"#, r#"<xs:maxInclusive value="10"/>"#, "changed to maxInclusive 9"),
        ("int", r#"<xs:minExclusive value="0"/>"#, r#"<xs:minInclusive value="0"/>"#, "changed to minExclusive 0"),
        ("date", r#"<xs:minInclusive value="2021-01-01"/>"#, r#"<xs:minInclusive value="2020-01-01"/>"#, "2021"),
        ("string", r#"<xs:maxLength value="5"/>"#, "", "maxLength 5 was added"),
        ("string", r#"<xs:pattern value="a"/>"#, "", "pattern 'a' was added"),
    ] {
        check_widening(&simple(base, narrow), &simple(base, wide), reason);
    }
    let pattern = |value: &str| simple("string", &format!(r#"<xs:pattern value="{value}"/>"#));
    check(&pattern("a"), &pattern("a+"), &["cannot decide"]);
}

#[test]
fn moving_content_into_a_base_type_or_group_changes_nothing() {
    let refactored = format!(
        r#"<xs:group name="G"><xs:sequence>{B}</xs:sequence></xs:group>
        <xs:complexType name="Base"><xs:sequence>{A}</xs:sequence></xs:complexType>{}"#,
        complex(
            r#"<xs:complexContent><xs:extension base="Base"><xs:group ref="G"/></xs:extension></xs:complexContent>"#
        )
    );
    check(&sequence(&format!("{A}{B}")), &refactored, &[]);
}

#[test]
fn a_change_in_an_included_schema_counts() {
    let text = schema(r#"<xs:include schemaLocation="b.xsd"/><xs:element name="a" type="T"/>"#);
    let (wide, narrow) = (schema(&simple("long", "")), schema(&simple("int", "")));
    let older = Document { references: &[referenced("b.xsd", &wide)], ..document(&text) };
    let newer = Document { references: &[referenced("b.xsd", &narrow)], ..document(&text) };
    assert_eq!(Xsd.compare(&older, &newer).unwrap().unwrap().bump(), Bump::Major);
    check_breaks(Xsd, &text, &text.replace(r#""T""#, r#""U""#), &["cannot decide"]);
}

#[test]
fn new_documentation_is_a_patch() {
    assert_eq!(check(A, &format!("<xs:annotation/>{A}"), &[]), Bump::Patch);
}
