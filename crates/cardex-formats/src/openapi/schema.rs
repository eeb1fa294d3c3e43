//! The Schema Object: a subset of JSON Schema up to 3.0, and all of it from 3.1.

use crate::api::common::EXTERNAL_DOCS;
use crate::api::grammar::Shape::{Any, Changed, Either, Flag, List, Map, Object, Referable, Text, Word};
use crate::api::grammar::{Field, Kind, Shape, kind, may, must};
use crate::api::schema::{JSON_SCHEMA, OBJECT_KEYWORDS, TYPE, VALUE_KEYWORDS};

pub(super) static SCHEMA: Shape = Changed(31, &Referable(&SUBSET), &JSON_SCHEMA);

pub(super) static EXCLUSIVE_FLAGS: [Field; 2] = [may("exclusiveMinimum", Flag), may("exclusiveMaximum", Flag)];

static SUBSET: Kind = kind(
    "a schema",
    &[
        &[
            may("type", Either(&List(&TYPE), &Word(SWAGGER_TYPES))).until(20),
            may("type", Word(&["string", "number", "integer", "boolean", "array", "object"])).since(30),
            may("properties", Map(&SCHEMA)),
            may("items", Changed(30, &Either(&List(&SCHEMA), &SCHEMA), &SCHEMA)),
            may("example", Any),
            may("nullable", Flag).since(30),
            may("additionalProperties", Either(&Flag, &SCHEMA)),
            may("allOf", List(&SCHEMA)),
            may("anyOf", List(&SCHEMA)).since(30),
            may("oneOf", List(&SCHEMA)).since(30),
            may("not", SCHEMA).since(30),
            may("discriminator", Changed(30, &Text, &Object(&DISCRIMINATOR))),
            may("writeOnly", Flag).since(30),
            may("deprecated", Flag).since(30),
            may("xml", Object(&XML)),
            may("externalDocs", Object(&EXTERNAL_DOCS)),
        ],
        &OBJECT_KEYWORDS,
        &VALUE_KEYWORDS,
        &EXCLUSIVE_FLAGS,
    ],
)
.with(|walk, schema| {
    if walk.edition == 30 && schema["type"] == "array" {
        walk.require(schema, &["items"]);
    }
});

const SWAGGER_TYPES: &[&str] = &["string", "number", "integer", "boolean", "array", "object", "null", "file"];

static DISCRIMINATOR: Kind =
    kind("a discriminator", &[&[must("propertyName", Text), may("mapping", Map(&Text))]]).open();

static XML: Kind = kind(
    "an XML object",
    &[&[may("name", Text), may("namespace", Text), may("prefix", Text), may("attribute", Flag), may("wrapped", Flag)]],
);
