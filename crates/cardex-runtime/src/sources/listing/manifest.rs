//! The entries of an ARD or AI Catalog manifest, and of the catalogs nested in it.

use std::collections::{HashSet, VecDeque};

use cardex_catalog::escaping::unescape;
use cardex_catalog::{Caller, Result};
use cardex_formats::{ArtifactType, syntax};
use serde_json::Value;
use url::Url;

use super::{Body, Item, Listing, Page, Pager, below, parse_url, unexpected, url_of};
use crate::sources::pass::Pass;

const DEPTH_LIMIT: usize = 4;
const NESTED_LIMIT: usize = 100;

/// It takes one catalog at a time, so that only one is in memory.
struct Walk<'a> {
    pass: &'a Pass<'a>,
    listing: Listing,
    seen: HashSet<Url>,
    /// The key, address and depth of each catalog that is still to be read.
    waiting: VecDeque<(String, Url, usize)>,
}

pub(super) async fn list(pass: &Pass<'_>, pager: &mut Pager<'_>) -> Result<Listing> {
    let (url, Page { base, items, .. }) = first(&url_of(&pass.source.terms)?, pager).await?;
    let mut walk = Walk { pass, listing: Listing::new(), seen: HashSet::from([url]), waiting: VecDeque::new() };
    walk.take(&base, items, 0)?;
    while let Some((key, url, depth)) = walk.waiting.pop_front() {
        match pager.read(&url, "entries").await {
            Ok(page) => walk.take(&page.base, page.items, depth)?,
            Err(error) => walk.miss(key, error.message)?,
        }
    }
    Ok(walk.listing)
}

impl Walk<'_> {
    fn take(&mut self, base: &Url, entries: Vec<Value>, depth: usize) -> Result<()> {
        for mut entry in entries {
            let media_type = entry["type"].as_str().or(entry["mediaType"].as_str()).unwrap_or_default();
            let Some(key) = entry["identifier"].as_str().or(entry["url"].as_str()).map(str::to_owned) else { continue };
            let url = entry["url"].as_str().map(|url| parse_url(Some(base), url));
            if !media_type.starts_with("application/ai-catalog") {
                let body =
                    url.map_or_else(|| inline(&entry["data"]), |url| url.map_or_else(Body::Unusable, Body::Download));
                let item = item(key, media_type, body).filter(|item| !is_own(self.pass, item));
                item.into_iter().try_for_each(|item| self.listing.add(item))?;
                continue;
            }
            match (url, entry["data"].get_mut("entries").map(Value::take)) {
                (Some(Ok(url)), _) if !self.seen.insert(url.clone()) => {}
                _ if depth == DEPTH_LIMIT || self.seen.len() > NESTED_LIMIT => {
                    self.miss(key, format!("catalogs are nested up to {DEPTH_LIMIT} deep, and {NESTED_LIMIT} in all"))?;
                }
                (Some(Ok(url)), _) => self.waiting.push_back((key, url, depth + 1)),
                (_, Some(Value::Array(entries))) => self.take(base, entries, depth + 1)?,
                _ => self.miss(key, "the nested catalog has neither a usable url nor entries".into())?,
            }
        }
        Ok(())
    }

    /// Notes a nested catalog that cannot be read.
    fn miss(&mut self, key: String, cause: String) -> Result<()> {
        self.listing.is_whole = false;
        self.listing.add(Item::new(key, Body::Unusable(cause)))
    }
}

/// The manifest at the location, or at a well-known path below it.
async fn first(location: &Url, pager: &mut Pager<'_>) -> Result<(Url, Page)> {
    let names = ["ard.json", "ai-catalog.json"].into_iter().filter(|_| !location.path().ends_with(".json"));
    let places: Vec<_> = names.map(|name| below(location, &[".well-known", name])).chain([location.clone()]).collect();
    let mut causes = Vec::new();
    for url in places {
        match pager.read(&url, "entries").await {
            Ok(page) => return Ok((url, page)),
            Err(error) => causes.push(error.message),
        }
        // The next place may hold another manifest, and all that only this one lists would seem to have left.
        if pager.met_outage {
            break;
        }
    }
    Err(unexpected(format!("no manifest was found; tried {}", causes.join("; "))))
}

fn inline(data: &Value) -> Body {
    match data {
        Value::Null => Body::Unusable("it has neither url nor data".into()),
        Value::String(text) => Body::Inline(text.clone().into()),
        document => Body::Inline(syntax::indented(document).into()),
    }
}

/// `None` for what is no agent, server or skill, such as a registry.
fn item(key: String, media_type: &str, body: Body) -> Option<Item> {
    let is = |part: &str| media_type.contains(part);
    let (artifact_type, body) = match () {
        () if is("agent-card") => (Some(ArtifactType::AgentCard), body),
        // Apicurio gives a single tool this type too, so the content has to tell.
        () if is("mcp-server") => (None, body),
        () if is("skill") && is("gzip") => (None, Body::Unusable("a skill is taken as a ZIP or as Markdown".into())),
        () if is("skill") => (Some(ArtifactType::AgentSkill), body),
        () => return None,
    };
    let identifier = is_identifier(&key).then(|| key.clone());
    Some(Item { artifact_type, identifier, ..Item::new(key, body) })
}

fn is_identifier(text: &str) -> bool {
    let is_word = |word: &str, marks: &[u8]| {
        !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || marks.contains(&byte))
    };
    let parts = text.strip_prefix("urn:air:").and_then(|rest| rest.split_once(':'));
    parts.is_some_and(|(publisher, rest)| is_word(publisher, b".-") && rest.split(':').all(|it| is_word(it, b"._-")))
}

/// An entry of this registry that has come back by way of another.
fn is_own(pass: &Pass<'_>, item: &Item) -> bool {
    let local = || {
        let own = item.key.strip_prefix("urn:air:")?.strip_prefix(&pass.around.publisher)?.strip_prefix(':')?;
        let (group, id) = own.split_once(':')?;
        let (group, id) = (unescape(group)?.parse().ok()?, unescape(id)?.parse().ok()?);
        let (view, server) = (pass.around.catalog.view(), Caller::UNRESTRICTED);
        let reader = view.reader(&server);
        // An import may have the very group and id that it had where it came from.
        Some(reader.origin(reader.artifact(&group, &id).ok()?).is_none_or(|origin| origin.key != item.key))
    };
    local() == Some(true)
}
