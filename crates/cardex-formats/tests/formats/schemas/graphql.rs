//! Reading and comparing GraphQL schemas.

use cardex_formats::ArtifactType::GraphQl;

use super::support::{Sample, analyze, canonical, check_breaks, check_verdicts, keys};

#[test]
fn the_full_level_validates_but_lets_a_subgraph_in() {
    check_verdicts(
        GraphQl,
        &[
            ("type A @key(fields: \"id\") { id: ID } extend type B { a: A }", "valid"),
            ("type A {\n  a Int }", "syntax: at line 2"),
            ("type A { b: B }", "problem: `B`"),
            ("type A { a: Int } type A { b: Int }", "problem: multiple times"),
            ("interface I { a: Int } type A implements I { b: Int }", "problem: `I`"),
        ],
    );
}

#[test]
fn referenced_types_resolve_but_are_not_indexed() {
    let schema = "\"The shop\" schema { query: Query } type Query { order: Order } enum Size { S }";
    let analysis = analyze(GraphQl, Sample(schema, &[("order", "type Order { id: ID }")])).unwrap();
    assert_eq!(analysis.problems, []);
    assert_eq!(keys(&analysis), "type:Query type:Size enum:Size field:order operation:order");
    assert_eq!(analysis.description.text.as_deref(), Some("The shop"));
}

#[test]
fn the_canonical_form_drops_layout_and_comments() {
    assert_eq!(canonical(GraphQl, "type A{a:Int,b:ID}"), canonical(GraphQl, "# A\ntype A {\n  a: Int\n  b: ID\n}"));
}

#[test]
fn outputs_may_narrow_and_inputs_may_widen() {
    check_breaks(
        GraphQl,
        str::to_owned,
        &[
            ("type A { a: [Int] }", "type A { a: [Int!]! b: ID }", &[]),
            ("type A { a: Int! }", "type A { a: Int }", &["/A/a"]),
            ("type A { a: Int b: ID }", "type A { a: Int }", &["/A/b"]),
            ("type A { a(x: Int!): ID }", "type A { a(x: Int, y: Int! = 1): ID }", &[]),
            ("type A { a: ID }", "type A { a(x: Int!): ID }", &["/A/a/x"]),
            ("input A { a: [Int] }", "input A { a: [Int!] }", &["/A/a"]),
            ("enum A { X Y }", "enum A { X Z }", &["/A"]),
            ("scalar A", "enum A { X }", &["/A"]),
            ("directive @a on FIELD | QUERY", "directive @a on FIELD", &["/@a"]),
        ],
    );
}
