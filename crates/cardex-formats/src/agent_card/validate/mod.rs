//! The FULL level: what each dialect asks of a card.

pub(crate) mod address;
mod scheme;

use serde_json::Value;

use self::address::{address, http_url};
use self::scheme::flat_scheme;
use super::card::{Card, Dialect};
use crate::Problem;
use crate::manifest::shape::Shape::{Custom, Filled, FilledList, Flag, List, MapOf, Object, Text};
use crate::manifest::shape::{ANY_OBJECT, Member, Path, Report, STRINGS, Shape, optional, required};

const HTTP_URL: Shape = Custom("an http or https URL", http_url);
const PROVIDER: Shape = Object(&[required("organization", Text), required("url", HTTP_URL)]);
const CAPABILITIES: Shape = Object(&[
    optional("streaming", Flag),
    optional("pushNotifications", Flag),
    optional("extendedAgentCard", Flag),
    optional("extensions", List(&ANY_OBJECT)),
]);

/// Only has to be there: its form depends on the binding beside it, which [`address()`] can see.
const ADDRESS: Member = required("url", Custom("the agent's address", |_, _, _| ()));

const EVERY_DIALECT: &[Member] = &[
    required("name", Filled),
    required("version", Text),
    required("capabilities", CAPABILITIES),
    optional("protocolVersion", Text),
    optional("iconUrl", Text),
    optional("documentationUrl", Text),
    optional("signatures", List(&Object(&[required("protected", Text), required("signature", Text)]))),
];

const V1: &[Member] = &[
    required("description", Filled),
    required("supportedInterfaces", FilledList(&Custom("an object", v1_interface))),
    required("skills", FilledList(&V1_SKILL)),
    required("defaultInputModes", STRINGS),
    required("defaultOutputModes", STRINGS),
    optional("provider", PROVIDER),
    optional("securitySchemes", MapOf(&ANY_OBJECT)),
    optional("securityRequirements", List(&ANY_OBJECT)),
];

const V1_SKILL: Shape = Object(&[
    required("id", Filled),
    required("name", Text),
    required("description", Text),
    required("tags", FilledList(&Text)),
    optional("examples", STRINGS),
    optional("inputModes", STRINGS),
    optional("outputModes", STRINGS),
    optional("securityRequirements", List(&Shape::Any)),
]);

const BEFORE_V1: &[Member] = &[
    required("url", Custom("the agent's address, or write a 1.0 card with 'supportedInterfaces'", |_, _, _| ())),
    optional("preferredTransport", Text),
    optional("additionalInterfaces", List(&Custom("an object", v03_interface))),
    optional("securitySchemes", MapOf(&Custom("an object", flat_scheme))),
    optional("security", V03_SECURITY),
    optional("supportsAuthenticatedExtendedCard", Flag),
];

const V03_SECURITY: Shape = List(&MapOf(&STRINGS));

const V03: &[Member] = &[
    required("description", Text),
    required("skills", List(&V03_SKILL)),
    required("defaultInputModes", STRINGS),
    required("defaultOutputModes", STRINGS),
    optional("provider", PROVIDER),
];

const V03_SKILL: Shape = Object(&[
    required("id", Filled),
    required("name", Text),
    required("description", Text),
    required("tags", STRINGS),
    optional("examples", STRINGS),
    optional("inputModes", STRINGS),
    optional("outputModes", STRINGS),
    optional("security", V03_SECURITY),
]);

const LEGACY: &[Member] = &[
    optional("description", Text),
    required("skills", List(&LEGACY_SKILL)),
    optional("defaultInputModes", STRINGS),
    optional("defaultOutputModes", STRINGS),
    optional("provider", Object(&[required("organization", Text), optional("url", HTTP_URL)])),
    optional("authentication", Object(&[optional("schemes", STRINGS)])),
];

const LEGACY_SKILL: Shape = Object(&[
    required("id", Filled),
    required("name", Text),
    optional("description", Text),
    optional("tags", STRINGS),
    optional("examples", STRINGS),
    optional("inputModes", STRINGS),
    optional("outputModes", STRINGS),
]);

pub(super) fn problems(card: &Card) -> Vec<Problem> {
    let tables: &[&[Member]] = match card.dialect {
        Dialect::V1 => &[EVERY_DIALECT, V1],
        Dialect::V03 => &[EVERY_DIALECT, BEFORE_V1, V03],
        Dialect::Legacy => &[EVERY_DIALECT, BEFORE_V1, LEGACY],
    };
    let mut report = Report::default();
    tables.iter().for_each(|table| report.check_members(card.root, table, &Path::Root));
    if card.dialect != Dialect::V1 {
        address(card.root, "preferredTransport", &Path::Root, &mut report);
    }
    report.finish()
}

fn v1_interface(entry: &Value, path: &Path, report: &mut Report) {
    const SHAPE: Shape = Object(&[ADDRESS, required("protocolBinding", Text), required("protocolVersion", Text)]);
    report.check(entry, &SHAPE, path);
    address(entry, "protocolBinding", path, report);
}

fn v03_interface(entry: &Value, path: &Path, report: &mut Report) {
    const SHAPE: Shape = Object(&[ADDRESS, required("transport", Text)]);
    report.check(entry, &SHAPE, path);
    address(entry, "transport", path, report);
}
