//! Interfaces that came, went, or speak another version of A2A.

use std::collections::{BTreeMap, BTreeSet};

use compact_str::CompactString;

use crate::agent_card::card::Card;
use crate::agent_card::interfaces::{interfaces, major_minor};
use crate::manifest::edits::listing;
use crate::{Comparison, Interface};

const PATH: &str = "/supportedInterfaces";

/// A URL, a binding in upper case, and a tenant.
type Endpoint<'a> = (&'a str, CompactString, Option<&'a str>);

pub(super) fn compare(older: &Card, newer: &Card, into: &mut Comparison) {
    let (older, newer) = (interfaces(older.root), interfaces(newer.root));
    let (older, newer) = (versions_by_endpoint(&older), versions_by_endpoint(&newer));
    for (endpoint, before) in &older {
        let Some(after) = newer.get(endpoint) else {
            into.broke(PATH, format!("{} was removed", name(endpoint)));
            continue;
        };
        if let Some(lost) = listing(before.difference(after)) {
            let offered = listing(after.iter()).unwrap_or_default();
            into.broke(PATH, format!("{} no longer offers protocol version {lost}, only {offered}", name(endpoint)));
        } else if let Some(gained) = listing(after.difference(before)) {
            into.added(PATH, format!("{} now also offers protocol version {gained}", name(endpoint)));
        }
    }
    for endpoint in newer.keys().filter(|endpoint| !older.contains_key(endpoint)) {
        into.added(PATH, format!("{} was added", name(endpoint)));
    }
}

fn versions_by_endpoint(interfaces: &[Interface]) -> BTreeMap<Endpoint<'_>, BTreeSet<&str>> {
    let mut versions = BTreeMap::<_, BTreeSet<_>>::new();
    for Interface { url, protocol_binding, protocol_version, tenant } in interfaces {
        let endpoint = (&**url, protocol_binding.to_ascii_uppercase(), tenant.as_deref());
        versions.entry(endpoint).or_default().insert(major_minor(protocol_version));
    }
    versions
}

fn name((url, binding, tenant): &Endpoint) -> String {
    let tenant = tenant.map(|tenant| format!(" for tenant '{tenant:.100}'")).unwrap_or_default();
    format!("the {:.100} interface at '{url:.200}'{tenant}", binding.as_str())
}
