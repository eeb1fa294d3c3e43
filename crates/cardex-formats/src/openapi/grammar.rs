//! The objects of OpenAPI 3.0 to 3.2.

use super::operations::METHODS;
use super::rules;
use super::schema::SCHEMA;
use crate::api::common::{self, EXTERNAL_DOCS, TEXTS};
use crate::api::grammar::Shape::{Any, Changed, Flag, List, Map, Named, Object, Referable, Text, Word};
use crate::api::grammar::{Field, Kind, Shape, kind, may, must};

pub(super) static DOCUMENT: Kind = kind(
    "an OpenAPI document",
    &[&[
        must("openapi", Text),
        must("info", Object(&INFO)),
        must("paths", Object(&PATHS)).until(30),
        may("paths", Object(&PATHS)).since(31),
        may("$self", Text).since(32),
        may("jsonSchemaDialect", Text).since(31),
        may("servers", List(&Object(&SERVER))),
        may("webhooks", Map(&Referable(&PATH_ITEM))).since(31),
        may("components", Object(&COMPONENTS)),
        may("security", List(&SECURITY)),
        may("tags", List(&Object(&TAG))),
        may("externalDocs", Object(&EXTERNAL_DOCS)),
    ]],
)
.with(rules::check_document);

pub(super) static INFO: Kind = kind("the info", &[&common::INFO, &[may("summary", Text).since(31)]]);

pub(super) static SECURITY: Shape = Map(&TEXTS);

pub(super) static TAG: Kind = kind(
    "a tag",
    &[&[
        must("name", Text),
        may("description", Text),
        may("externalDocs", Object(&EXTERNAL_DOCS)),
        may("summary", Text).since(32),
        may("parent", Text).since(32),
        may("kind", Text).since(32),
    ]],
);

static SERVER: Kind = kind(
    "a server",
    &[&[
        must("url", Text),
        may("description", Text),
        may("name", Text).since(32),
        may("variables", Map(&Object(&SERVER_VARIABLE))),
    ]],
);

static SERVER_VARIABLE: Kind =
    kind("a server variable", &[&[must("default", Text), may("enum", TEXTS), may("description", Text)]])
        .with(rules::check_server_variable);

static COMPONENTS: Kind = kind(
    "the components",
    &[&[
        may("schemas", Named(&SCHEMA)),
        may("responses", Named(&Referable(&RESPONSE))),
        may("parameters", Named(&Referable(&PARAMETER))),
        may("examples", Named(&Referable(&EXAMPLE))),
        may("requestBodies", Named(&Referable(&REQUEST_BODY))),
        may("headers", Named(&Referable(&HEADER))),
        may("securitySchemes", Named(&Referable(&SECURITY_SCHEME))),
        may("links", Named(&Referable(&LINK))),
        may("callbacks", Named(&Referable(&CALLBACK))),
        may("pathItems", Named(&Referable(&PATH_ITEM))).since(31),
        may("mediaTypes", Named(&Referable(&MEDIA_TYPE))).since(32),
    ]],
);

static PATHS: Kind = kind("the paths", &[]).keyed(rules::is_path, rules::A_PATH, Referable(&PATH_ITEM));

static CALLBACK: Kind = kind("a callback", &[]).keyed(|_| true, "an expression", Referable(&PATH_ITEM));

static PATH_ITEM: Kind = kind(
    "a path item",
    &[&[
        may("$ref", Any),
        may("summary", Text),
        may("description", Text),
        may("servers", List(&Object(&SERVER))),
        may("parameters", List(&Referable(&PARAMETER))),
        may("query", Object(&OPERATION)).since(32),
        may("additionalOperations", Map(&Object(&OPERATION))).since(32),
    ]],
)
.keyed(|key| METHODS.contains(&key), "a method or a field of a path item", Object(&OPERATION))
.with(rules::check_parameter_list);

pub(super) static OPERATION_BASICS: [Field; 7] = [
    may("operationId", Text),
    may("summary", Text),
    may("description", Text),
    may("tags", TEXTS),
    may("deprecated", Flag),
    may("security", List(&SECURITY)),
    may("externalDocs", Object(&EXTERNAL_DOCS)),
];

static OPERATION: Kind = kind(
    "an operation",
    &[
        &OPERATION_BASICS,
        &[
            must("responses", Object(&RESPONSES)).until(30),
            may("responses", Object(&RESPONSES)).since(31),
            may("parameters", List(&Referable(&PARAMETER))),
            may("requestBody", Referable(&REQUEST_BODY)),
            may("callbacks", Map(&Referable(&CALLBACK))),
            may("servers", List(&Object(&SERVER))),
        ],
    ],
)
.with(rules::check_operation);

static PARAMETER: Kind = kind(
    "a parameter",
    &[
        &[
            must("name", Text),
            must("in", Word(&["query", "header", "path", "cookie"])).until(31),
            must("in", Word(&["query", "querystring", "header", "path", "cookie"])).since(32),
        ],
        &HEADER_FIELDS,
        &SERIALIZATION,
        &EXAMPLES,
    ],
)
.with(rules::check_parameter);

static HEADER: Kind = kind("a header", &[&HEADER_FIELDS, &SERIALIZATION, &EXAMPLES]).with(rules::check_header);

static HEADER_FIELDS: [Field; 6] = [
    may("description", Text),
    may("required", Flag),
    may("schema", SCHEMA),
    may("content", CONTENT),
    may("deprecated", Flag),
    may("allowEmptyValue", Flag),
];

static SERIALIZATION: [Field; 3] = [may("style", Text), may("explode", Flag), may("allowReserved", Flag)];

static EXAMPLES: [Field; 2] = [may("example", Any), may("examples", Map(&Referable(&EXAMPLE)))];

static EXAMPLE: Kind = kind(
    "an example",
    &[&[
        may("summary", Text),
        may("description", Text),
        may("value", Any),
        may("externalValue", Text),
        may("dataValue", Any).since(32),
        may("serializedValue", Text).since(32),
    ]],
)
.with(|walk, example| walk.exclude(example, "value", "externalValue"));

static REQUEST_BODY: Kind =
    kind("a request body", &[&[must("content", CONTENT), may("description", Text), may("required", Flag)]]);

static CONTENT: Shape = Map(&Changed(32, &Object(&MEDIA_TYPE), &Referable(&MEDIA_TYPE)));

static MEDIA_TYPE: Kind = kind(
    "a media type",
    &[
        &[
            may("schema", SCHEMA),
            may("itemSchema", SCHEMA).since(32),
            may("description", Text).since(32),
            may("encoding", Map(&Object(&ENCODING))),
        ],
        &EXAMPLES,
        &POSITIONAL_ENCODING,
    ],
)
.with(|walk, media_type| walk.exclude(media_type, "example", "examples"));

static ENCODING: Kind = kind(
    "an encoding",
    &[
        &[
            may("contentType", Text),
            may("headers", Map(&Referable(&HEADER))),
            may("encoding", Map(&Object(&ENCODING))).since(32),
        ],
        &SERIALIZATION,
        &POSITIONAL_ENCODING,
    ],
);

static POSITIONAL_ENCODING: [Field; 2] =
    [may("prefixEncoding", List(&Object(&ENCODING))).since(32), may("itemEncoding", Object(&ENCODING)).since(32)];

static RESPONSES: Kind = kind("the responses", &[])
    .keyed(rules::is_status, rules::A_STATUS, Referable(&RESPONSE))
    .with(rules::check_responses);

static RESPONSE: Kind = kind(
    "a response",
    &[&[
        must("description", Text).until(31),
        may("description", Text).since(32),
        may("summary", Text).since(32),
        may("content", CONTENT),
        may("headers", Map(&Referable(&HEADER))),
        may("links", Map(&Referable(&LINK))),
    ]],
);

static LINK: Kind = kind(
    "a link",
    &[&[
        may("operationRef", Text),
        may("operationId", Text),
        may("parameters", Map(&Any)),
        may("requestBody", Any),
        may("description", Text),
        may("server", Object(&SERVER)),
    ]],
)
.with(|walk, link| walk.exclude(link, "operationRef", "operationId"));

static SECURITY_SCHEME: Kind = kind(
    "a security scheme",
    &[&[
        must("type", Word(&["apiKey", "http", "oauth2", "openIdConnect"])).until(30),
        must("type", Word(&["apiKey", "http", "oauth2", "openIdConnect", "mutualTLS"])).since(31),
        may("description", Text),
        may("name", Text),
        may("in", Word(&["query", "header", "cookie"])),
        may("scheme", Text),
        may("bearerFormat", Text),
        may("flows", Object(&FLOWS)),
        may("openIdConnectUrl", Text),
        may("oauth2MetadataUrl", Text).since(32),
        may("deprecated", Flag).since(32),
    ]],
)
.with(common::check_security_scheme);

static FLOWS: Kind = kind("the OAuth flows", &[&[may("deviceAuthorization", Object(&FLOW)).since(32)]])
    .keyed(common::is_flow, "an OAuth flow", Object(&FLOW))
    .with(common::check_flows);

static FLOW: Kind = kind(
    "an OAuth flow",
    &[&common::FLOW_URLS, &[must("scopes", Map(&Text)), may("deviceAuthorizationUrl", Text).since(32)]],
);
