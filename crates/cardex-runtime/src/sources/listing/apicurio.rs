//! The artifacts of an Apicurio Registry or a Cardex, each at its latest version.

use std::collections::HashSet;

use cardex_catalog::access::VISIBILITY_LABEL;
use cardex_catalog::sources::SourceTerms;
use cardex_catalog::{Result, Visibility};
use serde_json::Value;
use url::Url;

use super::{Body, Item, Listing, Page, Pager, below, unexpected, url_of};

/// On each copy. A source of all groups passes over copies, or two registries that follow each other would never end.
const COPY_LABEL: &str = "cardex.copy";

pub(super) async fn list(terms: &SourceTerms, pager: &mut Pager<'_>) -> Result<Listing> {
    let location = url_of(terms)?;
    let base = if location.path().contains("/apis/registry/") { &[][..] } else { &["apis", "registry", "v3"] };
    let (base, mut listing) = (below(&location, base), Listing::new());
    let (mut offset, mut seen, mut overlap) = (0, HashSet::new(), None);
    loop {
        let mut url = below(&base, &["search", "artifacts"]);
        url.query_pairs_mut()
            .extend_pairs([
                ("orderby", "createdOn"),
                ("order", "asc"),
                ("limit", "500"),
                ("offset", &offset.to_string()),
            ])
            .extend_pairs(terms.select.iter().map(|group| ("groupId", group)));
        let Page { rest, items: artifacts, .. } = pager.read(&url, "artifacts").await?;
        let (count, before) = (rest["count"].as_u64().unwrap_or(0) as usize, seen.len());
        // Pages shift when artifacts come or go meanwhile. To notice that, each starts with the last of the one before.
        let name = |artifact: &Value| (artifact["groupId"].clone(), artifact["artifactId"].clone());
        listing.is_whole &= overlap.is_none() || overlap == artifacts.first().map(name);
        overlap = artifacts.last().filter(|_| artifacts.len() > 1).map(name);
        let end = offset + artifacts.len();
        offset = end - usize::from(overlap.is_some());
        for artifact in &artifacts {
            let Some(item) = item(&base, artifact, terms) else { continue };
            let is_copy = terms.select.is_none() && artifact["labels"].get(COPY_LABEL).is_some();
            if seen.insert(item.key.clone()) && !is_copy {
                listing.add(item)?;
            }
        }
        if end >= count || artifacts.is_empty() {
            listing.is_whole &= seen.len() == count;
            return Ok(listing);
        }
        if seen.len() == before {
            return Err(unexpected("the paging runs in a circle"));
        }
    }
}

fn item(base: &Url, artifact: &Value, terms: &SourceTerms) -> Option<Item> {
    let (group, id) = (artifact["groupId"].as_str().unwrap_or("default"), artifact["artifactId"].as_str()?);
    let content = below(base, &["groups", group, "artifacts", id, "versions", "branch=latest", "content"]);
    let artifact_type = artifact["artifactType"].as_str().and_then(|name| name.parse().ok());
    let mut item = Item { artifact_type, ..Item::new(format!("{group}/{id}"), Body::Download(content)) };
    item.name = Some(if terms.select.is_some() || group == "default" { id.into() } else { item.key.clone() });
    item.labels.insert(COPY_LABEL.into(), "true".into());
    // What is hidden there is hidden here. What is public there is for this registry to decide.
    let is_shown = |value: &str| ["public", "entitled"].iter().any(|shown| value.trim().eq_ignore_ascii_case(shown));
    // No reply tells the default there, and a secret may open what that hides.
    let may_be_hidden = terms.secret.is_some()
        && !terms.labels.contains_key(VISIBILITY_LABEL)
        && artifact_type.is_none_or(Visibility::default_covers);
    if artifact["labels"][VISIBILITY_LABEL].as_str().map_or(may_be_hidden, |value| !is_shown(value)) {
        item.labels.insert(VISIBILITY_LABEL.into(), "private".into());
    }
    Some(item)
}
