//! Reading and comparing Thrift.

use cardex_formats::ArtifactType::Thrift;

use super::support::{Sample, analyze, canonical, check_breaks, check_verdicts, keys};

const SHOP: &str = r#"include "lib/money.thrift"
namespace * shop # every language
const map<string, list<double>> RATES = {'a': [1, -2.5e-3, 0x1e]}
enum Size { S = 1, M; L }
struct Order { 1: required money.Amount total (js.type = "Long"), optional Size size = Size.M } (final)
exception Closed {}
service Till { Order ring(1: Order order) throws (1: Closed closed); oneway void ping() }"#;

#[test]
fn the_full_level_checks_names_and_ids() {
    check_verdicts(
        Thrift,
        &[
            ("struct A {\n  1 i32 a }", "syntax: expected ':', but found 'i32' at line 2, column 5"),
            ("struct A { 1: i32 a", "syntax: found the end"),
            ("struct A {} /* open", "syntax: expected a definition"),
            ("struct A { 1: i32 a, 1: i32 b }", "problem: A: 'b' has the id 1, which is taken"),
            ("struct A { 1: list<B> b }", "problem: 'B' is not defined"),
            ("struct A {} enum A {}", "problem: 'A' is defined twice"),
            ("struct A {} service S extends A {}", "problem: 'A' is not a service"),
            ("service S { oneway i32 a() }", "problem: cannot return"),
            (SHOP, "problem: 'lib/money.thrift' is not among the references"),
        ],
    );
}

#[test]
fn included_types_resolve() {
    let analysis = analyze(Thrift, Sample(SHOP, &[("lib/money.thrift", "typedef i64 Amount")])).unwrap();
    assert_eq!(analysis.problems, []);
    assert_eq!(analysis.reference_names, ["lib/money.thrift"]);
    assert_eq!(
        keys(&analysis),
        "namespace:shop type:Size type:Order type:Closed enum:Size field:total field:size service:Till method:ring method:ping"
    );
    let analysis = analyze(Thrift, Sample(SHOP, &[("lib/money.thrift", "typedef i64 Sum")])).unwrap();
    assert_eq!(analysis.problems[0].message, "'money.Amount' is not defined");
}

#[test]
fn the_canonical_form_drops_layout_comments_and_separators() {
    assert_eq!(
        canonical(Thrift, "struct A{1:map<i8,i8> a;}"),
        canonical(Thrift, "// A\nstruct A {\n  1: map<i8, i8> a\n}")
    );
    assert_eq!(canonical(Thrift, &canonical(Thrift, SHOP)), canonical(Thrift, SHOP));
}

#[test]
fn only_what_travels_can_break() {
    check_breaks(
        Thrift,
        str::to_owned,
        &[
            ("struct A { 1: i32 a, 2: i32 b }", "struct A { 1: i32 renamed, 3: string c }", &[]),
            ("struct A { 1: list<i64> a }", "typedef i64 Id struct A { 1: list<Id> a }", &[]),
            ("struct A { 1: i32 a }", "struct A { 1: i64 a }", &["/A/a"]),
            ("struct A { 1: i32 a }", "struct A { 2: i32 a }", &["/A/a"]),
            ("struct A {}", "struct A { 1: required i32 a }", &["/A/a"]),
            ("struct A { 1: required i32 a }", "struct A {}", &["/A/a"]),
            ("enum E { A, B }", "enum E { A, C, B }", &["/E/B"]),
            ("service S { void a() void b() }", "service S { oneway void a() }", &["/S/a", "/S/b"]),
        ],
    );
}
