//! The servers of an MCP Registry, each at its latest version.

use cardex_catalog::Result;
use cardex_catalog::sources::SourceTerms;
use cardex_formats::{ArtifactType, syntax};
use serde_json::Value;

use super::{Body, Item, Listing, Pager, below, url_of};

pub(super) async fn list(terms: &SourceTerms, pager: &mut Pager<'_>) -> Result<Listing> {
    let location = url_of(terms)?;
    let rest: &[_] = match location.path().trim_end_matches('/').rsplit('/').next() {
        Some("servers") => &[],
        Some("v0" | "v0.1") => &["servers"],
        _ => &["v0.1", "servers"],
    };
    let (mut listing, mut cursor) = (Listing::new(), None::<String>);
    loop {
        let mut url = below(&location, rest);
        url.query_pairs_mut()
            .extend_pairs([("version", "latest"), ("limit", "100")])
            .extend_pairs(terms.select.iter().map(|part| ("search", part)))
            .extend_pairs(cursor.iter().map(|cursor| ("cursor", cursor)));
        let page = pager.read(&url, "servers").await?;
        page.items.iter().filter_map(item).try_for_each(|item| listing.add(item))?;
        cursor = page.rest["metadata"]["nextCursor"].as_str().filter(|cursor| !cursor.is_empty()).map(Into::into);
        if cursor.is_none() {
            return Ok(listing);
        }
    }
}

fn item(listed: &Value) -> Option<Item> {
    // Early releases of the API list the servers bare.
    let server = listed.get("server").unwrap_or(listed);
    let official = &listed["_meta"]["io.modelcontextprotocol.registry/official"];
    let name = server["name"].as_str().filter(|_| official["isLatest"] != false && official["status"] != "deleted")?;
    Some(Item {
        artifact_type: Some(ArtifactType::McpServer),
        deprecated: official["status"] == "deprecated",
        ..Item::new(name, Body::Inline(syntax::indented(server).into()))
    })
}
