//! What the FULL level objects to in a schema.

use std::collections::{HashMap, HashSet};

use xmlschema::datatype::Datatype;

use super::grammar::XSD;
use super::schemas::{Schemas, Space, Target};
use super::{NAMESPACE, facets};
use crate::Problem;
use crate::xml::grammar::listed;
use crate::xml::{Findings, Node, PlainAttributes, children, children_named, qualify};

pub(super) fn check(schemas: &Schemas) -> Vec<Problem> {
    let root = schemas.roots[0];
    let mut findings = Findings::default();
    if !root.has_tag_name((NAMESPACE, "schema")) {
        findings.report(root, format_args!("the root must be <schema> in the namespace {NAMESPACE}"));
        return findings.into_problems();
    }
    for &inclusion in schemas.unusable.iter().filter(|inclusion| inclusion.parent() == Some(root)) {
        let location = inclusion.plain("schemaLocation").unwrap_or_default();
        findings.report(
            inclusion,
            format_args!("the reference '{location}' is not an XML schema for the namespace that it is used for"),
        );
    }
    for import in children_named(root, &["import"]) {
        if import.plain("namespace").is_some_and(|namespace| namespace == schemas.namespace_of(root)) {
            findings.report(import, "a schema's own namespace is brought in by <include>, not <import>");
        }
    }
    XSD.check(root, &mut findings, &mut |node, findings| {
        check_values(node, findings);
        check_combinations(node, findings);
        check_mentions(schemas, node, findings);
        check_repeats(schemas, node, findings);
        facets::check(schemas, node, findings);
    });
    findings.into_problems()
}

fn check_values<'a>(node: Node<'a>, findings: &mut Findings<'a>) {
    for attribute in node.attributes().filter(|attribute| attribute.namespace().is_none()) {
        let value = attribute.value().trim();
        let is_valid = match attribute.name() {
            "name" | "id" => Datatype::NcName.accepts(value),
            "minOccurs" => Datatype::NonNegativeInteger.accepts(value),
            "maxOccurs" => value == "unbounded" || Datatype::NonNegativeInteger.accepts(value),
            "nillable" | "abstract" | "mixed" => Datatype::Boolean.accepts(value),
            "use" => listed("optional required prohibited", value),
            "form" | "elementFormDefault" | "attributeFormDefault" => listed("qualified unqualified", value),
            "processContents" => listed("strict lax skip", value),
            "type" | "base" | "ref" | "itemType" => value.split_whitespace().count() == 1,
            _ => true,
        };
        if !is_valid {
            findings.report(node, format_args!("'{value}' is not a valid value of '{}'", attribute.name()));
        }
    }
    let bound = |name| node.plain(name).map_or(Some(1), |value| value.trim().parse::<u64>().ok());
    if let (Some(min), Some(max)) = (bound("minOccurs"), bound("maxOccurs"))
        && min > max
    {
        findings.report(node, format_args!("minOccurs ({min}) is greater than maxOccurs ({max})"));
    }
}

fn check_combinations<'a>(node: Node<'a>, findings: &mut Findings<'a>) {
    let has = |attribute| node.has_plain(attribute);
    let holds = |names| children_named(node, names).next().is_some();
    let holds_type = || holds(&["simpleType", "complexType"]);
    let parent = node.parent_element().map_or("", |parent| parent.tag_name().name());
    let tag = node.tag_name().name();
    let fault = match tag {
        "element" | "attribute" if has("name") == has("ref") && parent != "schema" => "needs either 'name' or 'ref'",
        "element" | "attribute" if has("ref") && (has("type") || holds_type()) => "may not have both 'ref' and a type",
        "element" | "attribute" if has("type") && holds_type() => "may not have both 'type' and a type of its own",
        "element" | "attribute" if has("default") && has("fixed") => "may not have both 'default' and 'fixed'",
        "attribute" if has("default") && node.plain("use") == Some("required") => "is required, so has no default",
        "restriction" if parent == "simpleType" && has("base") == holds_type() => "needs either 'base' or a type",
        "list" if has("itemType") == holds_type() => "needs either 'itemType' or a type",
        "union" if !has("memberTypes") && !holds_type() => "needs member types",
        "complexType"
            if holds(&["simpleContent", "complexContent"])
                && holds(&["attribute", "attributeGroup", "anyAttribute"]) =>
        {
            "must have its attributes inside the extension or restriction"
        }
        _ => return,
    };
    findings.report(node, format_args!("<{tag}> {fault}"));
}

fn check_mentions<'a>(schemas: &Schemas<'a>, node: Node<'a>, findings: &mut Findings<'a>) {
    let parent = node.parent_element().map_or("", |parent| parent.tag_name().name());
    for (_, spelled, space, target) in schemas.mentions(node) {
        let is_complex = match target {
            Target::Declared(declared) => declared.tag_name().name() == "complexType",
            Target::Builtin(name) => name == "anyType",
            Target::Unknown(name) => {
                // The grammar has already reported an undeclared prefix.
                if !schemas.is_incomplete(name.namespace) && qualify(node, spelled).is_some() {
                    findings.report(node, format_args!("the {} '{spelled}' is not declared", space.word()));
                }
                continue;
            }
        };
        if is_complex && (parent == "simpleType" || node.tag_name().name() == "attribute") {
            findings.report(node, format_args!("'{spelled}' is a complex type, and a simple one is needed here"));
        } else if !is_complex && parent == "complexContent" {
            findings.report(node, format_args!("'{spelled}' is a simple type, and a complex one is needed here"));
        }
    }
}

/// Finds children that take the same name.
fn check_repeats<'a>(schemas: &Schemas<'a>, node: Node<'a>, findings: &mut Findings<'a>) {
    let is_global = node.tag_name().name() == "schema";
    let (mut declared, mut element_types) = (HashSet::new(), HashMap::new());
    for child in children(node) {
        let (Some(space), Some(name)) = (Space::of(child), child.plain("name")) else { continue };
        let key = (space, name, child.plain("form"));
        if is_global || space != Space::Element {
            if !declared.insert(key) {
                findings.report(child, format_args!("the {} '{name}' is declared twice", space.word()));
            }
        } else {
            let own = schemas.type_in(child, "type");
            if *element_types.entry(key).or_insert(own) != own {
                findings.report(child, format_args!("the element '{name}' has two different types in one group"));
            }
        }
    }
}
