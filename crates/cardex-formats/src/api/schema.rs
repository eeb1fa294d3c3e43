//! The keywords of JSON Schema, as API descriptions embed it.

use super::common::TEXTS;
use super::grammar::Shape::{Any, Count, Either, Flag, List, Map, Number, Referable, Text, Word};
use super::grammar::{Field, Kind, Shape, kind, may};

/// A schema of draft 7 to 2020-12.
pub(crate) static JSON_SCHEMA: Shape = Either(&Flag, &Referable(&SCHEMA_OBJECT));

pub(crate) const TYPE: Shape = Word(&["string", "number", "integer", "boolean", "array", "object", "null"]);

/// The keywords that are the same in every draft, and that parameters have in OpenAPI 2.0.
pub(crate) static VALUE_KEYWORDS: [Field; 12] = [
    may("format", Text),
    may("enum", List(&Any)),
    may("default", Any),
    may("pattern", Text),
    may("minimum", Number),
    may("maximum", Number),
    may("multipleOf", Number),
    may("minLength", Count),
    may("maxLength", Count),
    may("minItems", Count),
    may("maxItems", Count),
    may("uniqueItems", Flag),
];

/// The other keywords that are the same in every draft.
pub(crate) static OBJECT_KEYWORDS: [Field; 6] = [
    may("description", Text),
    may("title", Text),
    may("required", TEXTS),
    may("readOnly", Flag),
    may("minProperties", Count),
    may("maxProperties", Count),
];

static SCHEMA_OBJECT: Kind = kind("a schema", &[&STRUCTURE, &OBJECT_KEYWORDS, &VALUE_KEYWORDS]).open();

static STRUCTURE: [Field; 29] = [
    may("type", Either(&List(&TYPE), &TYPE)),
    may("$ref", Any),
    may("properties", Map(&JSON_SCHEMA)),
    may("items", Either(&List(&JSON_SCHEMA), &JSON_SCHEMA)),
    may("additionalProperties", JSON_SCHEMA),
    may("allOf", List(&JSON_SCHEMA)),
    may("anyOf", List(&JSON_SCHEMA)),
    may("oneOf", List(&JSON_SCHEMA)),
    may("not", JSON_SCHEMA),
    may("if", JSON_SCHEMA),
    may("then", JSON_SCHEMA),
    may("else", JSON_SCHEMA),
    may("contains", JSON_SCHEMA),
    may("propertyNames", JSON_SCHEMA),
    may("additionalItems", JSON_SCHEMA),
    may("unevaluatedItems", JSON_SCHEMA),
    may("unevaluatedProperties", JSON_SCHEMA),
    may("prefixItems", List(&JSON_SCHEMA)),
    may("patternProperties", Map(&JSON_SCHEMA)),
    may("dependentSchemas", Map(&JSON_SCHEMA)),
    may("dependentRequired", Map(&TEXTS)),
    may("definitions", Map(&JSON_SCHEMA)),
    may("$defs", Map(&JSON_SCHEMA)),
    may("$id", Text),
    may("exclusiveMinimum", Number),
    may("exclusiveMaximum", Number),
    may("examples", List(&Any)),
    may("writeOnly", Flag),
    may("deprecated", Flag),
];
