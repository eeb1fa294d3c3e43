//! Reading, comparing and dereferencing Protobuf.

use cardex_formats::ArtifactType::Protobuf;
use prost_reflect::prost::Message;
use prost_reflect::prost_types::FileDescriptorProto;

use super::support::{
    Sample, analyze, break_paths, canonical, check_breaks, check_verdicts, compare, dereference, keys,
};

const ORDER: &str = r#"syntax = "proto3"; package shop;
import "money.proto"; import "google/protobuf/timestamp.proto";
message Order { Money total = 1; map<string, google.protobuf.Timestamp> times = 2; }
// Takes orders.
service Till { rpc Ring(Order) returns (Order); }"#;
const MONEY: (&str, &str) = ("money.proto", r#"syntax = "proto3"; package shop; message Money { int64 cents = 1; }"#);

fn proto3(body: &str) -> String {
    format!("syntax = \"proto3\";\n{body}")
}

#[test]
fn tags_and_types_count_as_syntax() {
    let methods: String = (0..200).map(|index| format!("rpc M{index}(p.A) returns (p.A) {{}}")).collect();
    check_verdicts(
        Protobuf,
        &[
            ("message A { required int32 a = 1; }", "valid"),
            (&proto3("/* é */ mesage A {}"), "syntax: at line 2, column 9"),
            (&proto3("message A { int32 a = 1; int32 b = 1; }"), "syntax: at line 2, column 36"),
            (&proto3("message A { B b = 1; }"), "syntax: 'B' is not defined"),
            (&proto3("import 'b.proto'; message A { B b = 1; }"), "problem: the import 'b.proto' is not among"),
            (&proto3("import 'b.proto'; message A {} message A {}"), "syntax: 'A'"),
            (&proto3("import '../b.proto';"), "syntax: import path"),
            (&proto3(&format!("package p; message A {{}} service S {{ {methods} }}")), "valid"),
        ],
    );
}

#[test]
fn the_description_is_the_same_with_and_without_imports() {
    for references in [&[][..], &[MONEY]] {
        let analysis = analyze(Protobuf, Sample(ORDER, references)).unwrap();
        assert_eq!(keys(&analysis), "package:shop message:Order field:total field:times service:Till method:Ring");
        assert_eq!(analysis.description.name.as_deref(), Some("shop.Till"));
        assert_eq!(analysis.description.text.as_deref(), Some("Takes orders."));
        assert_eq!(analysis.reference_names, ["money.proto"]);
        assert_eq!(analysis.problems.is_empty(), !references.is_empty());
    }
}

#[test]
fn the_canonical_form_drops_layout_and_comments() {
    let compact = "message A{optional float a=1[default=-1e-5];}";
    let loose = "// A\nmessage A {\n  optional float a = 1 [default = -1e-5]; /* a */\n}";
    assert_eq!(canonical(Protobuf, compact), canonical(Protobuf, loose));
}

#[test]
fn field_changes() {
    check_breaks(
        Protobuf,
        |fields| format!("message M {{ {fields} }}"),
        &[
            ("", "optional int32 a = 1;", &[]),
            ("", "required int32 a = 1;", &["/M/a"]),
            ("optional int32 a = 1;", "", &["/M/a"]),
            ("map<int32, int32> a = 1;", "reserved 1; reserved 'a';", &[]),
            ("optional int32 a = 1;", "optional int32 a = 2;", &["/M/a"]),
            ("optional int32 a = 1;", "optional int32 b = 1;", &["/M/a"]),
            ("optional int32 a = 1;", "optional string a = 1;", &["/M/a"]),
            ("optional int32 a = 1;", "repeated int32 a = 1;", &["/M/a"]),
            ("optional M a = 1;", "optional .M a = 1;", &[]),
            ("map<int32, int32> a = 1;", "map<int32, bool> a = 1;", &["/M.AEntry/value"]),
            ("reserved 1 to 3;", "reserved 1, 2 to 4;", &[]),
            ("reserved 1 to 3;", "optional int32 a = 2;", &["/M/a", "/M"]),
            ("optional int32 a = 1; optional int32 b = 2;", "oneof c { int32 a = 1; int32 b = 2; }", &["/M/b"]),
        ],
    );
}

#[test]
fn type_and_service_changes() {
    let service = "message A {} service S { rpc Get(A) returns (A); }";
    check_breaks(
        Protobuf,
        proto3,
        &[
            ("enum E { A = 0; }", "enum E { A = 0; B = 1; }", &[]),
            ("enum E { A = 0; B = 1; }", "enum E { A = 0; }", &["/E/B"]),
            ("message A {}", "", &["/A"]),
            ("package a;", "package b;", &["/package"]),
            (service, "message A {} service S {}", &["/S/Get"]),
            (service, &service.replace("(A);", "(stream A);"), &["/S/Get"]),
        ],
    );
}

#[test]
fn a_change_in_an_imported_type_counts() {
    let changed = MONEY.1.replace("int64", "string");
    let comparison = compare(Protobuf, Sample(ORDER, &[MONEY]), Sample(ORDER, &[(MONEY.0, &changed)]));
    assert_eq!(break_paths(&comparison), ["/shop.Money/cents"]);
    assert_eq!(compare(Protobuf, ORDER, ORDER).changes, []);
}

#[test]
fn dereferencing_gives_the_descriptor_with_names_resolved() {
    let bytes = dereference(Protobuf, Sample(ORDER, &[MONEY])).unwrap();
    assert_eq!(FileDescriptorProto::decode(&bytes[..]).unwrap().message_type[0].field[0].type_name(), ".shop.Money");
    assert!(dereference(Protobuf, ORDER.into()).unwrap_err().to_string().contains("money.proto"));
}
