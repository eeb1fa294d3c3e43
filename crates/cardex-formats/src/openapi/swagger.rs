//! The objects of OpenAPI 2.0 that 3.0 replaced.

use serde_json::Value;

use super::grammar::{INFO, OPERATION_BASICS, SECURITY, TAG};
use super::rules;
use super::schema::{EXCLUSIVE_FLAGS, SCHEMA};
use crate::api::Walk;
use crate::api::common::{EXTERNAL_DOCS, TEXTS, check_tags};
use crate::api::grammar::Shape::{Any, Flag, List, Map, Object, Referable, Text, Word};
use crate::api::grammar::{Field, Kind, kind, may, must};
use crate::api::schema::VALUE_KEYWORDS;

pub(super) static DOCUMENT: Kind = kind(
    "an OpenAPI 2.0 document",
    &[
        &[
            must("swagger", Word(&["2.0"])),
            must("info", Object(&INFO)),
            must("paths", Object(&PATHS)),
            may("host", Text),
            may("basePath", Text),
            may("definitions", Map(&SCHEMA)),
            may("parameters", Map(&Referable(&PARAMETER))),
            may("responses", Map(&Referable(&RESPONSE))),
            may("securityDefinitions", Map(&Object(&SECURITY_SCHEME))),
            may("security", List(&SECURITY)),
            may("tags", List(&Object(&TAG))),
            may("externalDocs", Object(&EXTERNAL_DOCS)),
        ],
        &TRANSPORT,
    ],
)
.with(check_document);

static TRANSPORT: [Field; 3] =
    [may("schemes", List(&Word(&["http", "https", "ws", "wss"]))), may("consumes", TEXTS), may("produces", TEXTS)];

static PATHS: Kind = kind("the paths", &[]).keyed(rules::is_path, rules::A_PATH, Referable(&PATH_ITEM));

static PATH_ITEM: Kind = kind("a path item", &[&[may("$ref", Any), may("parameters", List(&Referable(&PARAMETER)))]])
    .keyed(|key| key != "trace" && super::operations::METHODS.contains(&key), "a method", Object(&OPERATION))
    .with(rules::check_parameter_list);

static OPERATION: Kind = kind(
    "an operation",
    &[
        &OPERATION_BASICS,
        &TRANSPORT,
        &[must("responses", Object(&RESPONSES)), may("parameters", List(&Referable(&PARAMETER)))],
    ],
)
.with(rules::check_operation);

static RESPONSES: Kind = kind("the responses", &[])
    .keyed(rules::is_status, rules::A_STATUS, Referable(&RESPONSE))
    .with(rules::check_responses);

static RESPONSE: Kind = kind(
    "a response",
    &[&[
        must("description", Text),
        may("schema", SCHEMA),
        may("headers", Map(&Object(&VALUE))),
        may("examples", Map(&Any)),
    ]],
);

static PARAMETER: Kind = kind(
    "a parameter",
    &[
        &[
            must("name", Text),
            must("in", Word(&["query", "header", "path", "formData", "body"])),
            may("required", Flag),
            may("schema", SCHEMA),
            may("allowEmptyValue", Flag),
        ],
        &TYPING,
        &VALUE_KEYWORDS,
        &EXCLUSIVE_FLAGS,
    ],
)
.with(check_parameter);

/// A header, or the items of a list outside the body.
static VALUE: Kind = kind("a header or item", &[&TYPING, &VALUE_KEYWORDS, &EXCLUSIVE_FLAGS]).with(check_typing);

static TYPING: [Field; 4] = [
    may("description", Text),
    may("type", Word(&["string", "number", "integer", "boolean", "array", "file"])),
    may("items", Object(&VALUE)),
    may("collectionFormat", Word(&["csv", "ssv", "tsv", "pipes", "multi"])),
];

static SECURITY_SCHEME: Kind = kind(
    "a security scheme",
    &[&[
        must("type", Word(&["basic", "apiKey", "oauth2"])),
        may("description", Text),
        may("name", Text),
        may("in", Word(&["query", "header"])),
        may("flow", Word(&["implicit", "password", "application", "accessCode"])),
        may("authorizationUrl", Text),
        may("tokenUrl", Text),
        may("scopes", Map(&Any)),
    ]],
)
.with(check_security_scheme);

fn check_document<'a>(walk: &mut Walk<'a>, root: &'a Value) {
    if root["basePath"].as_str().is_some_and(|path| !rules::is_path(path)) {
        walk.report(&["basePath"], "must start with '/'");
    }
    if root["host"].as_str().is_some_and(|host| host.contains('/')) {
        walk.report(&["host"], "must be a host, without a scheme or a path");
    }
    check_tags(walk, root);
    rules::check_security(walk, root);
}

fn check_parameter<'a>(walk: &mut Walk<'a>, parameter: &'a Value) {
    if parameter["in"] == "body" {
        walk.require(parameter, &["schema"]);
    } else {
        check_typing(walk, parameter);
    }
    walk.exclude(parameter, "schema", "type");
    rules::check_path_parameter(walk, parameter);
}

fn check_typing<'a>(walk: &mut Walk<'a>, value: &'a Value) {
    walk.require(value, if value["type"] == "array" { &["items"] } else { &["type"] });
}

fn check_security_scheme<'a>(walk: &mut Walk<'a>, scheme: &'a Value) {
    let needed: &[&str] = match (scheme["type"].as_str(), scheme["flow"].as_str()) {
        (Some("apiKey"), _) => &["name", "in"],
        (Some("oauth2"), None) => &["flow"],
        (Some("oauth2"), Some("implicit")) => &["authorizationUrl"],
        (Some("oauth2"), Some("accessCode")) => &["authorizationUrl", "tokenUrl"],
        (Some("oauth2"), _) => &["tokenUrl"],
        _ => &[],
    };
    walk.require(scheme, needed);
}
