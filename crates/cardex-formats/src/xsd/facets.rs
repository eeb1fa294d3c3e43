//! Checks facets, and default and fixed values, against the built-in type that they rest on.

use std::cmp::Ordering;

use xmlschema::Pattern;
use xmlschema::datatype::Datatype;

use super::schemas::{Schemas, Target};
use crate::syntax::MAX_DEPTH;
use crate::xml::grammar::listed;
use crate::xml::{Findings, Node, PlainAttributes, children, children_named};

pub(super) fn check<'a>(schemas: &Schemas<'a>, node: Node<'a>, findings: &mut Findings<'a>) {
    match node.tag_name().name() {
        "restriction" => check_restriction(node, builtin_under(schemas, node, "base"), findings),
        "element" | "attribute" => {
            if let Some(value) = node.plain("default").or(node.plain("fixed")) {
                check_value(node, value, builtin_under(schemas, node, "type"), findings);
            }
        }
        _ => {}
    }
}

/// The built-in type at the end of a chain of restrictions. `None` for lists, unions and complex types.
fn builtin_under<'a>(schemas: &Schemas<'a>, node: Node<'a>, attribute: &str) -> Option<&'a str> {
    let mut target = schemas.type_in(node, attribute)?;
    // `chains` splits a name at white space, so it misses a cycle through an invalid one.
    for _ in 0..=MAX_DEPTH {
        match target {
            Target::Builtin(name) => return Some(name),
            Target::Declared(simple) if simple.tag_name().name() == "simpleType" => {
                let restriction = children_named(simple, &["restriction"]).next()?;
                target = schemas.type_in(restriction, "base")?;
            }
            _ => return None,
        }
    }
    None
}

fn check_restriction<'a>(restriction: Node<'a>, builtin: Option<&str>, findings: &mut Findings<'a>) {
    for facet in children(restriction) {
        let Some(value) = facet.plain("value") else { continue };
        let kind = facet.tag_name().name();
        if let Some(builtin) = builtin.filter(|builtin| !applies(kind, builtin)) {
            findings.report(facet, format_args!("<{kind}> does not apply to the type '{builtin}'"));
            continue;
        }
        match kind {
            "pattern" => check_pattern(facet, value, findings),
            "length" | "minLength" | "maxLength" | "fractionDigits" => {
                check_value(facet, value, Some("nonNegativeInteger"), findings);
            }
            "totalDigits" => check_value(facet, value, Some("positiveInteger"), findings),
            "whiteSpace" if !listed("preserve replace collapse", value.trim()) => {
                findings.report(facet, format_args!("'{value}' is not a valid value of <whiteSpace>"));
            }
            "whiteSpace" | "explicitTimezone" => {}
            _ => check_value(facet, value, builtin, findings),
        }
    }
    let ordered = builtin.and_then(Datatype::from_name);
    check_range(restriction, &["minLength"], &["maxLength"], Some(Datatype::Integer), findings);
    check_range(restriction, &["fractionDigits"], &["totalDigits"], Some(Datatype::Integer), findings);
    check_range(restriction, &["minInclusive", "minExclusive"], &["maxInclusive", "maxExclusive"], ordered, findings);
}

fn applies(facet: &str, builtin: &str) -> bool {
    let is_decimal = super::builtin::contains("decimal", builtin);
    let has_length = super::builtin::contains("string", builtin)
        || listed("anyURI hexBinary base64Binary QName NOTATION NMTOKENS IDREFS ENTITIES", builtin);
    match facet {
        "length" | "minLength" | "maxLength" => has_length,
        "totalDigits" | "fractionDigits" => is_decimal,
        "minInclusive" | "minExclusive" | "maxInclusive" | "maxExclusive" => !has_length && builtin != "boolean",
        _ => true,
    }
}

fn check_value<'a>(node: Node<'a>, value: &str, builtin: Option<&str>, findings: &mut Findings<'a>) {
    if let Some(builtin) = builtin
        && Datatype::from_name(builtin).is_some_and(|datatype| !datatype.accepts(value))
    {
        findings.report(node, format_args!("'{value}' is not a valid {builtin}"));
    }
}

fn check_pattern<'a>(facet: Node<'a>, pattern: &str, findings: &mut Findings<'a>) {
    // The library knows only some Unicode categories, and a pattern that uses another is not wrong.
    if let Err(error) = Pattern::compile(pattern)
        && !error.message.contains("not supported")
    {
        findings.report(facet, format_args!("the pattern is not valid: {error}"));
    }
}

fn check_range<'a>(
    restriction: Node<'a>,
    lower: &[&str],
    upper: &[&str],
    datatype: Option<Datatype>,
    findings: &mut Findings<'a>,
) {
    let value = |names| children_named(restriction, names).next()?.plain("value");
    if let (Some(low), Some(high), Some(datatype)) = (value(lower), value(upper), datatype)
        && datatype.compare(low, high) == Some(Ordering::Greater)
    {
        findings.report(restriction, format_args!("{} ({low}) is greater than {} ({high})", lower[0], upper[0]));
    }
}
