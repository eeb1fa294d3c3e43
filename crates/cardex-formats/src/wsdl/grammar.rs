//! The elements of WSDL 1.1 and 2.0.

use crate::xml::grammar::Slot::{Many, Maybe};
use crate::xml::grammar::{Grammar, Rule, Slot, rule};

pub(super) static WSDL_1: Grammar =
    Grammar { rule: wsdl_1, qualified: "element type message binding", extensible: true };
pub(super) static WSDL_2: Grammar =
    Grammar { rule: wsdl_2, qualified: "element extends ref interface binding", extensible: true };

const NOTE: Slot = Maybe("documentation");
const NOTES: Slot = Many("documentation");

fn wsdl_1(_parent: &str, name: &str) -> Option<Rule> {
    match name {
        "definitions" => {
            rule("", "name targetNamespace", &[Many("documentation import types message portType binding service")])
        }
        "import" => rule("namespace", "location", &[NOTE]),
        "types" => rule("", "", &[NOTES]),
        "message" => rule("name", "", &[Many("documentation part")]),
        "part" => rule("name", "element type", &[NOTE]),
        "portType" => rule("name", "", &[Many("documentation operation")]),
        "binding" => rule("name type", "", &[Many("documentation operation")]),
        "operation" => rule("name", "parameterOrder", &[Many("documentation input output fault")]),
        "input" | "output" => rule("", "name message", &[NOTE]),
        "fault" => rule("name", "message", &[NOTE]),
        "service" => rule("name", "", &[Many("documentation port")]),
        "port" => rule("name binding", "", &[NOTE]),
        _ => None,
    }
}

fn wsdl_2(parent: &str, name: &str) -> Option<Rule> {
    const MEMBERS: &[Slot] = &[NOTES, Many("operation fault")];
    const MESSAGES: &[Slot] = &[NOTES, Many("input output infault outfault")];
    match (parent, name) {
        (_, "description") => rule(
            "targetNamespace",
            "",
            &[NOTES, Many("import include"), Maybe("types"), Many("interface binding service")],
        ),
        (_, "import") => rule("namespace", "location", &[NOTES]),
        (_, "include") => rule("location", "", &[NOTES]),
        (_, "types") => rule("", "", &[NOTES]),
        (_, "interface") => rule("name", "extends styleDefault", MEMBERS),
        (_, "binding") => rule("name type", "interface", MEMBERS),
        ("interface", "operation") => rule("name", "pattern safe style", MESSAGES),
        ("interface", "fault") => rule("name", "element", &[NOTES]),
        (_, "operation") => rule("ref", "", MESSAGES),
        (_, "fault") => rule("ref", "", &[NOTES]),
        (_, "input" | "output") => rule("", "messageLabel element", &[NOTES]),
        (_, "infault" | "outfault") => rule("ref", "messageLabel", &[NOTES]),
        (_, "service") => rule("name interface", "", &[NOTES, Many("endpoint")]),
        (_, "endpoint") => rule("name binding", "address", &[NOTES]),
        _ => None,
    }
}
