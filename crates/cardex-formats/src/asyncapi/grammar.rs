//! The objects of AsyncAPI. Bindings are taken as they are, since each protocol versions its own.

use super::rules;
use crate::api::common::{self, EXTERNAL_DOCS, TEXTS};
use crate::api::grammar::Shape::{Any, Changed, Flag, IfHas, List, Map, Named, Object, Referable, Text, Word};
use crate::api::grammar::{Field, Kind, Shape, kind, may, must};
use crate::api::schema::JSON_SCHEMA;

pub(super) static DOCUMENT: Kind = kind(
    "an AsyncAPI document",
    &[&[
        must("asyncapi", Text),
        must("info", Object(&INFO)),
        may("id", Text),
        may("servers", Map(&Referable(&SERVER))),
        may("defaultContentType", Text),
        must("channels", Map(&Referable(&CHANNEL))).until(26),
        may("channels", Map(&Referable(&CHANNEL))).since(30),
        may("operations", Map(&Referable(&OPERATION))).since(30),
        may("components", Object(&COMPONENTS)),
        may("tags", TAGS).until(26),
        may("externalDocs", DOCS).until(26),
    ]],
)
.with(rules::check_document);

static INFO: Kind =
    kind("the info", &[&common::INFO, &[may("tags", TAGS).since(30), may("externalDocs", DOCS).since(30)]]);

static DOCS: Shape = Referable(&EXTERNAL_DOCS);
static TAGS: Shape = List(&Referable(&TAG));
static TAG: Kind = kind("a tag", &[&[must("name", Text), may("description", Text), may("externalDocs", DOCS)]]);
static BINDINGS: Kind = kind("the bindings", &[]).open();
static SECURITY: Shape = List(&Changed(30, &Map(&TEXTS), &Referable(&SECURITY_SCHEME)));

/// What every server, channel, operation and message may have.
static BASICS: [Field; 4] = [
    may("description", Text),
    may("bindings", Referable(&BINDINGS)),
    may("title", Text).since(30),
    may("externalDocs", DOCS).since(30),
];

static COMPONENTS: Kind = kind(
    "the components",
    &[&[
        may("schemas", Named(&SCHEMA)),
        may("messages", Named(&Referable(&MESSAGE))),
        may("securitySchemes", Named(&Referable(&SECURITY_SCHEME))),
        may("parameters", Named(&Referable(&PARAMETER))),
        may("correlationIds", Named(&Referable(&LOCATION))),
        may("operationTraits", Named(&Referable(&OPERATION_TRAIT))),
        may("messageTraits", Named(&Referable(&MESSAGE_TRAIT))),
        may("serverBindings", Named(&Referable(&BINDINGS))),
        may("channelBindings", Named(&Referable(&BINDINGS))),
        may("operationBindings", Named(&Referable(&BINDINGS))),
        may("messageBindings", Named(&Referable(&BINDINGS))),
        may("servers", Named(&Referable(&SERVER))).since(23),
        may("channels", Map(&Referable(&CHANNEL))).since(23),
        may("serverVariables", Named(&Referable(&SERVER_VARIABLE))).since(24),
        may("operations", Named(&Referable(&OPERATION))).since(30),
        may("replies", Named(&Referable(&REPLY))).since(30),
        may("replyAddresses", Named(&Referable(&LOCATION))).since(30),
        may("externalDocs", Named(&DOCS)).since(30),
        may("tags", Named(&Referable(&TAG))).since(30),
    ]],
);

static SERVER: Kind = kind(
    "a server",
    &[
        &BASICS,
        &[
            must("url", Text).until(26),
            must("host", Text).since(30),
            must("protocol", Text),
            may("protocolVersion", Any),
            may("pathname", Text).since(30),
            may("summary", Text).since(30),
            may("variables", Map(&Referable(&SERVER_VARIABLE))),
            may("security", SECURITY),
            may("tags", TAGS).since(25),
        ],
    ],
)
.with(rules::check_security);

static SERVER_VARIABLE: Kind = kind(
    "a server variable",
    &[&[may("enum", TEXTS), may("default", Text), may("examples", TEXTS), may("description", Text)]],
);

static CHANNEL: Kind = kind(
    "a channel",
    &[
        &BASICS,
        &[
            may("parameters", Map(&Referable(&PARAMETER))),
            may("servers", List(&Changed(30, &Text, &Referable(&SERVER)))).since(22),
            may("publish", Object(&OPERATION)).until(26),
            may("subscribe", Object(&OPERATION)).until(26),
            may("deprecated", Flag).until(26),
            may("address", Any).since(30),
            may("messages", Map(&Referable(&MESSAGE))).since(30),
            may("summary", Text).since(30),
            may("tags", TAGS).since(30),
        ],
    ],
)
.with(rules::check_channel);

static PARAMETER: Kind = kind(
    "a parameter",
    &[&[
        may("description", Text),
        may("location", Text),
        may("schema", JSON_SCHEMA).until(26),
        may("enum", TEXTS).since(30),
        may("default", Text).since(30),
        may("examples", TEXTS).since(30),
    ]],
);

static OPERATION_FIELDS: [Field; 5] = [
    may("summary", Text),
    may("tags", TAGS),
    may("externalDocs", DOCS),
    may("operationId", Text).until(26),
    may("security", SECURITY).since(24),
];

static OPERATION_TRAIT: Kind = kind("an operation trait", &[&BASICS, &OPERATION_FIELDS]).with(rules::check_security);

static OPERATION: Kind = kind(
    "an operation",
    &[
        &BASICS,
        &OPERATION_FIELDS,
        &[
            may("traits", List(&Referable(&OPERATION_TRAIT))),
            may("message", Referable(&MESSAGE)).until(26),
            must("action", Word(&["send", "receive"])).since(30),
            must("channel", Referable(&CHANNEL)).since(30),
            may("messages", List(&Referable(&MESSAGE))).since(30),
            may("reply", Referable(&REPLY)).since(30),
        ],
    ],
)
.with(rules::check_operation);

static REPLY: Kind = kind(
    "a reply",
    &[&[
        may("address", Referable(&LOCATION)),
        may("channel", Referable(&CHANNEL)),
        may("messages", List(&Referable(&MESSAGE))),
    ]],
);

static LOCATION: Kind =
    kind("a location", &[&[must("location", Text), may("description", Text)]]).with(rules::check_location);

static MESSAGE_FIELDS: [Field; 12] = [
    may("name", Text),
    may("title", Text),
    may("summary", Text),
    may("contentType", Text),
    may("headers", SCHEMA),
    may("correlationId", Referable(&LOCATION)),
    may("tags", TAGS),
    may("externalDocs", DOCS),
    may("examples", List(&Map(&Any))),
    may("deprecated", Flag),
    may("schemaFormat", Text).until(26),
    may("messageId", Text).since(24).until(26),
];

static MESSAGE_TRAIT: Kind = kind("a message trait", &[&BASICS, &MESSAGE_FIELDS]);

static MESSAGE: Kind = kind(
    "a message",
    &[
        &BASICS,
        &MESSAGE_FIELDS,
        &[
            may("payload", Changed(30, &Any, &SCHEMA)),
            may("traits", List(&Referable(&MESSAGE_TRAIT))),
            may("oneOf", List(&Referable(&MESSAGE))).until(26),
        ],
    ],
)
.with(rules::check_message);

static SCHEMA: Shape = Changed(30, &JSON_SCHEMA, &IfHas("schemaFormat", &Object(&MULTI_FORMAT), &JSON_SCHEMA));

static MULTI_FORMAT: Kind = kind("a schema with a format", &[&[must("schemaFormat", Text), must("schema", Any)]])
    .with(rules::check_multi_format);

static SECURITY_SCHEME: Kind = kind(
    "a security scheme",
    &[&[
        must("type", Word(SCHEME_TYPES)),
        may("description", Text),
        may("name", Text),
        may("in", Word(&["user", "password", "query", "header", "cookie"])),
        may("scheme", Text),
        may("bearerFormat", Text),
        may("flows", Object(&FLOWS)),
        may("openIdConnectUrl", Text),
        may("scopes", TEXTS).since(30),
    ]],
)
.with(common::check_security_scheme);

const SCHEME_TYPES: &[&str] = &[
    "userPassword",
    "apiKey",
    "X509",
    "symmetricEncryption",
    "asymmetricEncryption",
    "httpApiKey",
    "http",
    "oauth2",
    "openIdConnect",
    "plain",
    "scramSha256",
    "scramSha512",
    "gssapi",
];

static FLOWS: Kind =
    kind("the OAuth flows", &[]).keyed(common::is_flow, "an OAuth flow", Object(&FLOW)).with(common::check_flows);

static FLOW: Kind = kind(
    "an OAuth flow",
    &[&common::FLOW_URLS, &[must("scopes", Map(&Text)).until(26), must("availableScopes", Map(&Text)).since(30)]],
);
