//! A service that is known by its addresses alone: a plain endpoint, or an agent without a card.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::agent_card::validate::address::address;
use crate::format::Format;
use crate::manifest::index::{Keys, links};
use crate::manifest::lenient::Lenient;
use crate::manifest::shape::Shape::{self, Any, Custom, FilledList, Object, Text};
use crate::manifest::shape::{Member, Path, Report, optional, required};
use crate::manifest::{self, edits};
use crate::{Analysis, Comparison, Description, Document, Interface, KeyKind, Unreadable, syntax};

/// One item of `interfaces`, which an MCP server may have as well.
pub(crate) const INTERFACE: Shape = Custom("an object", |interface, path, report| {
    const MEMBERS: &[Member] =
        &[required("url", Any), optional("protocolBinding", Text), optional("protocolVersion", Text)];
    report.check(interface, &Object(MEMBERS), path);
    address(interface, "protocolBinding", path, report);
});

const ENDPOINT: &[Member] = &[
    optional("kind", Custom("a string", |kind, path, report| report.one_of(kind, &["endpoint", "agent"], path))),
    optional("name", Text),
    optional("description", Text),
    optional("version", Text),
    required("interfaces", FilledList(&INTERFACE)),
];

pub(crate) struct Endpoint;

impl Format for Endpoint {
    fn detects(&self, document: &Document) -> bool {
        manifest::detects(document, &["\"interfaces\""], syntax::json, |root| {
            let is_card = ["skills", "capabilities", "supportedInterfaces"].iter().any(|name| root.get(name).is_some());
            !is_card && root["interfaces"][0]["url"].is_string()
        })
    }

    fn analyze(&self, document: &Document) -> Result<Analysis, Unreadable> {
        let root = read(document)?;
        let mut report = Report::default();
        report.check_members(&root, ENDPOINT, &Path::Root);
        let interfaces = interfaces(&root);
        let keys = Keys::new().with(KeyKind::Kind, [kind(&root)]).with(KeyKind::Url, urls(&interfaces)).finish();
        let description = Description {
            name: root["name"].label(),
            text: root["description"].filled().map(Into::into),
            version: root["version"].label(),
            links: links(&root),
            interfaces,
            keys,
            ..Description::default()
        };
        let canonical = Some(syntax::canonical_json(root));
        Ok(Analysis { description, canonical, problems: report.finish(), ..Analysis::default() })
    }

    fn compare(&self, older: &Document, newer: &Document) -> Option<Result<Comparison, Unreadable>> {
        Some(manifest::compare(read(older), read(newer), |older, newer, into| {
            if kind(older) != kind(newer) {
                into.broke("/kind", format!("the {} has become an {}", kind(older), kind(newer)));
            }
            compare_interfaces(&interfaces(older), &interfaces(newer), "/interfaces", into);
            edits::list_unreported(older, newer, into);
        }))
    }
}

fn read(document: &Document) -> Result<Value, Unreadable> {
    manifest::read(document, syntax::json, "an endpoint")
}

fn kind(root: &Value) -> &'static str {
    if root["kind"] == "agent" { "agent" } else { "endpoint" }
}

/// A binding or version that is not given is empty.
pub(crate) fn interfaces(root: &Value) -> Vec<Interface> {
    let interface = |item: &Value| {
        Some(Interface {
            url: item["url"].filled()?.into(),
            protocol_binding: item.field("protocolBinding").label().unwrap_or_default(),
            protocol_version: item.field("protocolVersion").label().unwrap_or_default(),
            tenant: None,
        })
    };
    root["interfaces"].items().iter().filter_map(interface).collect()
}

pub(crate) fn urls(interfaces: &[Interface]) -> impl Iterator<Item = &str> {
    interfaces.iter().map(|interface| &*interface.url)
}

pub(crate) fn compare_interfaces(older: &[Interface], newer: &[Interface], path: &str, into: &mut Comparison) {
    let [older, newer] = [older, newer].map(|interfaces| {
        let named = interfaces.iter().map(|each| (&*each.url, each.protocol_binding.to_ascii_uppercase()));
        named.collect::<BTreeSet<_>>()
    });
    let name = |url: &str, binding: &str| format!("the {} at '{url:.200}'", format!("{binding:.100} interface").trim());
    older.difference(&newer).for_each(|(url, binding)| into.broke(path, name(url, binding) + " was removed"));
    newer.difference(&older).for_each(|(url, binding)| into.added(path, name(url, binding) + " was added"));
}
