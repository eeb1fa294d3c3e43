//! API descriptions and XML.

mod agent_card;
mod asyncapi;
mod detection;
mod limits;
mod openapi;
mod openapi_compare;
mod properties;
mod stored;
mod wsdl;
mod xml;
mod xsd;
mod xsd_compare;

use cardex_formats::{Analysis, ArtifactType, Bump, Comparison, Document, KeyKind, Referenced, Unreadable};
use serde_json::{Value, json};

fn document(text: &str) -> Document<'_> {
    Document::new(text.as_bytes(), "")
}

fn referenced<'a>(name: &'a str, text: &'a str) -> Referenced<'a> {
    Referenced { name, bytes: text.as_bytes(), media_type: "" }
}

#[track_caller]
fn analyze(kind: ArtifactType, text: &str) -> Analysis {
    kind.analyze(&document(text)).unwrap()
}

fn keys(analysis: &Analysis, kind: KeyKind) -> Vec<&str> {
    analysis.description.values(kind).collect()
}

#[track_caller]
fn compare(kind: ArtifactType, older: &str, newer: &str) -> Comparison {
    kind.compare(&document(older), &document(newer)).unwrap().unwrap()
}

/// Each expected text is a part of one `path: message`, in order.
#[track_caller]
fn assert_lines(found: Vec<String>, expected: &[&str], input: &str) {
    let matches = found.len() == expected.len() && found.iter().zip(expected).all(|(line, part)| line.contains(part));
    assert!(matches, "expected {expected:#?}\nfound {found:#?}\nin {input}");
}

#[track_caller]
fn check_problems(kind: ArtifactType, text: &str, expected: &[&str]) {
    let problems = analyze(kind, text).problems;
    assert_lines(problems.iter().map(|each| format!("{}: {}", each.path, each.message)).collect(), expected, text);
}

#[track_caller]
fn check_breaks(kind: ArtifactType, older: &str, newer: &str, expected: &[&str]) -> Bump {
    let comparison = compare(kind, older, newer);
    assert_lines(comparison.breaks().map(|each| format!("{}: {}", each.path, each.message)).collect(), expected, newer);
    comparison.bump()
}

#[track_caller]
fn check_syntax_error(kind: ArtifactType, text: &str, expected: &str) {
    match kind.analyze(&document(text)) {
        Err(Unreadable::Syntax(problem)) => {
            assert_lines(vec![format!("{}: {}", problem.path, problem.message)], &[expected], text)
        }
        other => panic!("expected a syntax error, found {other:?}"),
    }
}

fn schema(body: &str) -> String {
    format!(r#"<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema">{body}</xs:schema>"#)
}

/// A description with a version marker, an `info` and the given members.
fn api(marker: &str, version: &str, mut members: Value) -> String {
    members[marker] = version.into();
    members["info"] = json!({"title": "Pets", "version": "1"});
    members.to_string()
}

fn openapi(version: &str, members: Value) -> String {
    api(if version == "2.0" { "swagger" } else { "openapi" }, version, members)
}
