//! What changed for the clients of an MCP server.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde_json::Value;

use super::Server;
use crate::endpoint::compare_interfaces;
use crate::manifest::edits;
use crate::manifest::lenient::Lenient;
use crate::manifest::references::Linked;
use crate::manifest::schemas::Slot;
use crate::{Change, Comparison, Document, mcp_tool};

/// Apicurio refuses a single tool whose parameter becomes optional. That breaks no caller, so here it passes.
const INPUT: Slot = Slot { pins_required: false, ..mcp_tool::INPUT };

pub(super) fn servers(older: &Server, newer: &Server, into: &mut Comparison) {
    if let Some(name) = older.root["name"].filled().filter(|name| newer.root["name"] != *name) {
        into.broke("/name", format!("the server is no longer named '{name:.200}', by which clients find it"));
    }
    let addresses = if newer.root.get("interfaces").is_some() { "/interfaces" } else { "/remotes" };
    compare_interfaces(&older.interfaces(), &newer.interfaces(), addresses, into);
    packages(older, newer, into);

    let mut of_tools = Comparison::default();
    tools(older, newer, &mut of_tools);
    let reported: HashSet<_> = into.changes.iter().filter_map(|change| change.path.strip_prefix('/')).collect();
    edits::list_rest(&older.root, &newer.root, |name| name == "tools" || reported.contains(name), &mut of_tools);
    into.changes.append(&mut of_tools.changes);
}

fn packages(older: &Server, newer: &Server, into: &mut Comparison) {
    let [before, after] = [older, newer].map(|server| server.packages().map(lasting_part).collect::<BTreeSet<_>>());
    before
        .difference(&after)
        .for_each(|name| into.broke("/packages", format!("the package '{name:.200}' was removed")));
    after.difference(&before).for_each(|name| into.added("/packages", format!("the package '{name:.200}' was added")));
}

/// The tag or digest of an image, and the URL of a bundle, change with every release. A registry's port does not.
fn lasting_part(package: &str) -> &str {
    if let Some((scheme @ ("http" | "https"), _)) = package.split_once("://") {
        return scheme;
    }
    let last = package.rfind('/').unwrap_or(0);
    package[last..].find(':').map_or(package, |colon| package[..last + colon].trim_end_matches("@sha256"))
}

fn tools(older: &Server, newer: &Server, into: &mut Comparison) {
    let list: String = newer.tools_at.iter().map(|member| format!("/{member}")).collect();
    let mut unmatched: HashMap<_, _> = older.tools().collect();
    for (index, after) in newer.root["tools"].items().iter().enumerate() {
        let Some(name) = after["name"].filled() else { continue };
        let place = format!("{list}/{index}");
        match unmatched.remove(name) {
            None => into.added(place, format!("the tool '{name:.100}' was added")),
            Some(before) if before == after => {}
            Some(before) => {
                for Change { path, message, bump, .. } in tool(before, after).changes {
                    into.push(&format!("{place}{path}"), &format!("in the tool '{name:.100}', {message}"), bump);
                }
            }
        }
    }
    for (name, _) in older.tools().filter(|(name, _)| unmatched.remove(name).is_some()) {
        into.broke(&list, format!("the tool '{name:.100}' was removed"));
    }
}

fn tool(older: &Value, newer: &Value) -> Comparison {
    let [older, newer] = [older, newer].map(|tool| Linked::new(tool.clone(), &Document::new(&[], "")));
    let mut comparison = Comparison::default();
    INPUT.compare(&older, &newer, &mut comparison);
    mcp_tool::OUTPUT.compare(&older, &newer, &mut comparison);
    edits::list_unreported(&older.root, &newer.root, &mut comparison);
    comparison
}
