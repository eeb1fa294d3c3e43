//! The elements of XML Schema, with the attributes and children that each may have.

use crate::xml::grammar::Slot::{Many, Maybe, One};
use crate::xml::grammar::{Grammar, Rule, Slot, listed, rule};

pub(super) static XSD: Grammar = Grammar {
    rule: rule_for,
    qualified: "type base ref itemType memberTypes substitutionGroup refer",
    extensible: false,
};

pub(super) const FACETS: &str = "enumeration pattern length minLength maxLength minInclusive maxInclusive minExclusive \
    maxExclusive totalDigits fractionDigits whiteSpace assertion explicitTimezone";

const NOTE: Slot = Maybe("annotation");
const SIMPLE: Slot = Maybe("simpleType");
const OPEN: Slot = Maybe("openContent");
const MODEL: Slot = Maybe("sequence choice all group");
const ATTRIBUTES: Slot = Many("attribute attributeGroup");
const ANY_ATTRIBUTE: Slot = Maybe("anyAttribute");
const ASSERTS: Slot = Many("assert");
const GLOBALS: Slot = Many("element complexType simpleType attribute group attributeGroup notation annotation");
const ELEMENT: &[Slot] = &[NOTE, Maybe("complexType simpleType"), Many("alternative"), Many("unique key keyref")];
const COMPLEX: &[Slot] =
    &[NOTE, OPEN, Maybe("sequence choice all group simpleContent complexContent"), ATTRIBUTES, ANY_ATTRIBUTE, ASSERTS];
const DERIVATION: &[Slot] = &[NOTE, One("restriction list union")];

fn rule_for(parent: &str, name: &str) -> Option<Rule> {
    match parent {
        "schema" | "redefine" | "override" => global(name),
        _ => local(parent, name),
    }
}

fn global(name: &str) -> Option<Rule> {
    match name {
        "import" => rule("", "namespace schemaLocation", &[NOTE]),
        "include" => rule("schemaLocation", "", &[NOTE]),
        "redefine" | "override" => rule("schemaLocation", "", &[GLOBALS]),
        "element" => rule("name", "type default fixed nillable abstract substitutionGroup block final", ELEMENT),
        "attribute" => rule("name", "type default fixed inheritable", &[NOTE, SIMPLE]),
        "complexType" => rule("name", "mixed abstract block final defaultAttributesApply", COMPLEX),
        "simpleType" => rule("name", "final", DERIVATION),
        "group" => rule("name", "", &[NOTE, One("sequence choice all")]),
        "attributeGroup" => rule("name", "", &[NOTE, ATTRIBUTES, ANY_ATTRIBUTE]),
        "notation" => rule("name", "public system", &[NOTE]),
        _ => local("", name),
    }
}

fn local(parent: &str, name: &str) -> Option<Rule> {
    match (parent, name) {
        (_, "schema") => rule(
            "",
            "targetNamespace version elementFormDefault attributeFormDefault blockDefault finalDefault \
             defaultAttributes xpathDefaultNamespace",
            &[Many("import include redefine override annotation"), Maybe("defaultOpenContent"), GLOBALS],
        ),
        (_, "element") => {
            rule("", "name type ref minOccurs maxOccurs default fixed nillable form block targetNamespace", ELEMENT)
        }
        (_, "attribute") => {
            rule("", "name type ref use default fixed form targetNamespace inheritable", &[NOTE, SIMPLE])
        }
        (_, "annotation") => rule("", "", &[Many("documentation appinfo")]),
        (_, "complexType") => rule("", "mixed defaultAttributesApply", COMPLEX),
        (_, "simpleType") => rule("", "", DERIVATION),
        (_, "sequence" | "choice") => {
            rule("", "minOccurs maxOccurs", &[NOTE, Many("element sequence choice group any")])
        }
        (_, "all") => rule("", "minOccurs maxOccurs", &[NOTE, Many("element group any")]),
        (_, "group") => rule("ref", "minOccurs maxOccurs", &[NOTE]),
        (_, "attributeGroup") => rule("ref", "", &[NOTE]),
        (_, "any") => rule("", "namespace processContents minOccurs maxOccurs notNamespace notQName", &[NOTE]),
        (_, "anyAttribute") => rule("", "namespace processContents notNamespace notQName", &[NOTE]),
        (_, "simpleContent") => rule("", "", &[NOTE, One("restriction extension")]),
        (_, "complexContent") => rule("", "mixed", &[NOTE, One("restriction extension")]),
        ("complexContent", _) => rule("base", "", &[NOTE, OPEN, MODEL, ATTRIBUTES, ANY_ATTRIBUTE, ASSERTS]),
        ("simpleContent", "restriction") => {
            rule("base", "", &[NOTE, SIMPLE, Many(FACETS), ATTRIBUTES, ANY_ATTRIBUTE, ASSERTS])
        }
        (_, "extension") => rule("base", "", &[NOTE, ATTRIBUTES, ANY_ATTRIBUTE, ASSERTS]),
        (_, "restriction") => rule("", "base", &[NOTE, SIMPLE, Many(FACETS)]),
        (_, "list") => rule("", "itemType", &[NOTE, SIMPLE]),
        (_, "union") => rule("", "memberTypes", &[NOTE, Many("simpleType")]),
        (_, "unique" | "key") => rule("name", "", &[NOTE, One("selector"), One("field"), Many("field")]),
        (_, "keyref") => rule("name refer", "", &[NOTE, One("selector"), One("field"), Many("field")]),
        (_, "selector" | "field") => rule("xpath", "xpathDefaultNamespace", &[NOTE]),
        (_, "assertion") => None,
        _ if listed(FACETS, name) => rule("value", "fixed", &[NOTE]),
        _ => None,
    }
}
