//! Where a card says that its agent is reached.

use std::collections::HashSet;

use compact_str::CompactString;
use serde_json::Value;

use crate::Interface;
use crate::manifest::lenient::Lenient;

/// A card's own `protocolVersion` is copied to each interface, so a huge one must not be.
const MAX_INHERITED_VERSION: usize = 64;

/// Those of `supportedInterfaces` if it has any, or else `url` and then `additionalInterfaces`, without repeats.
pub(crate) fn interfaces(root: &Value) -> Vec<Interface> {
    let declared = root.field("protocolVersion").label().filter(|version| version.len() <= MAX_INHERITED_VERSION);
    let listed = root.field("supportedInterfaces").items().iter();
    let mut found: Vec<_> = listed.filter_map(|entry| interface(entry, declared.as_deref().unwrap_or("1.0"))).collect();
    if found.is_empty() {
        // The A2A SDKs take a card that names no version for 0.3.
        let version = declared.as_deref().unwrap_or("0.3");
        found.extend(root.field("url").filled().map(|url| Interface {
            url: url.into(),
            protocol_binding: root.field("preferredTransport").filled().unwrap_or("JSONRPC").into(),
            protocol_version: version.into(),
            tenant: None,
        }));
        found.extend(root.field("additionalInterfaces").items().iter().filter_map(|entry| interface(entry, version)));
    }
    if found.len() > 1 {
        let mut seen = HashSet::new();
        found.retain(|interface| {
            let binding = interface.protocol_binding.to_ascii_uppercase();
            seen.insert((interface.url.clone(), binding, interface.protocol_version.clone(), interface.tenant.clone()))
        });
    }
    found.shrink_to_fit();
    found
}

fn interface(entry: &Value, inherited_version: &str) -> Option<Interface> {
    let binding = entry.field("protocolBinding").filled().or_else(|| entry.field("transport").filled());
    Some(Interface {
        url: entry.field("url").filled().or(entry.filled().filter(|text| text.contains("://")))?.into(),
        protocol_binding: binding.unwrap_or("JSONRPC").into(),
        protocol_version: entry.field("protocolVersion").label().unwrap_or(CompactString::new(inherited_version)),
        tenant: entry.field("tenant").filled().map(Into::into),
    })
}

/// `0.3` of `0.3.0`: patch releases of A2A do not change the wire.
pub(super) fn major_minor(version: &str) -> &str {
    version.match_indices('.').nth(1).map_or(version, |(second_dot, _)| &version[..second_dot])
}
