//! The built-in datatypes, and which of them hold all the values of another.

use xmlschema::datatype::Datatype;

use crate::xml::grammar::listed;

pub(super) fn exists(name: &str) -> bool {
    Datatype::from_name(name).is_some()
        || listed("anyAtomicType dateTimeStamp dayTimeDuration yearMonthDuration error", name)
}

/// Whether the type takes any text at all.
pub(super) fn takes_any_text(name: &str) -> bool {
    listed("anyType anySimpleType anyAtomicType string normalizedString token", name)
}

/// Whether each value of `narrow` is a value of `wide`, and means the same to a facet.
pub(super) fn contains(wide: &str, narrow: &str) -> bool {
    wide == narrow || next_wider(narrow).split_ascii_whitespace().any(|next| contains(wide, next))
}

fn next_wider(name: &str) -> &'static str {
    match name {
        "byte" => "short",
        "short" => "int",
        "int" => "long",
        "unsignedByte" => "unsignedShort short",
        "unsignedShort" => "unsignedInt int",
        "unsignedInt" => "unsignedLong long",
        "unsignedLong" | "positiveInteger" => "nonNegativeInteger",
        "negativeInteger" => "nonPositiveInteger",
        "long" | "nonNegativeInteger" | "nonPositiveInteger" => "integer",
        "integer" => "decimal",
        "decimal" | "float" => "double",
        "ID" | "IDREF" | "ENTITY" => "NCName",
        "NCName" | "language" => "Name",
        "Name" => "NMTOKEN",
        "NMTOKEN" => "token",
        "token" => "normalizedString",
        "normalizedString" => "string",
        "dateTimeStamp" => "dateTime",
        "dayTimeDuration" | "yearMonthDuration" => "duration",
        _ => "",
    }
}
