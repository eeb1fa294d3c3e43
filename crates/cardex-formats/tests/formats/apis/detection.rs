//! Telling the type from the content.

use cardex_formats::ArtifactType::{self, *};

use super::{document, schema};

#[test]
fn each_type_is_told_by_its_mark() {
    let cases = [
        (r#"{"openapi": "3.0.0"}"#, OpenApi),
        ("swagger: 2.0\n", OpenApi),
        ("asyncapi: 3.0.0\ninfo: {description: not openapi}\n", AsyncApi),
        (r#"<definitions xmlns="http://schemas.xmlsoap.org/wsdl/"/>"#, Wsdl),
        (r#"<description xmlns="http://www.w3.org/ns/wsdl"/>"#, Wsdl),
        (&schema(""), Xsd),
        (r#"<a xmlns:xs="http://www.w3.org/2001/XMLSchema"/>"#, Xml),
        ("<!DOCTYPE a><a/>", Xml),
        (r#"{"format-version": 2, "table-uuid": "1"}"#, IcebergTable),
        (r#"{"format-version": 1, "view-uuid": "1", "schemas": []}"#, IcebergView),
        (r#"{"openrpc": "1.3.2"}"#, OpenRpc),
        ("kind: DataContract\napiVersion: v3.0.2\n", OdcsContract),
    ];
    for (text, expected) in cases {
        assert_eq!(ArtifactType::detect(&document(text)), Some(expected), "{text}");
    }
}

#[test]
fn a_mere_mention_is_no_mark() {
    for text in [r#"{"about": {"openapi": "3.0.0"}}"#, "<a><b></a>", "kind: DataContract\napiVersion: v2\n"] {
        assert_eq!(ArtifactType::detect(&document(text)), None, "{text}");
    }
}
