//! What each kind of source lists. This is all that the kinds differ in.

mod apicurio;
mod folder;
mod kubernetes;
mod manifest;
mod mcp_registry;
mod pages;

use std::path::Path;

use cardex_catalog::sources::{SourceKind, SourceTerms};
use cardex_catalog::{Error, ErrorKind, Result};
pub(super) use pages::Pages;
use pages::{LISTING_BYTES, Page, Pager};
use url::Url;

use super::item::{Body, Item, ONLY_KEY};
use super::pass::{Memory, Pass};
use crate::outbound::{Outbound, storable};

const ITEM_LIMIT: usize = 100_000;
const KEY_BYTES: usize = 1100;

pub(super) struct Listing {
    pub items: Vec<Item>,
    /// No part of it is missing, so what it lacks has left.
    pub is_whole: bool,
    /// The source answered with nothing at all, which is more often a fault than the truth.
    pub is_empty: bool,
    /// Of the documents that its items hold.
    bytes: usize,
}

impl Listing {
    fn new() -> Self {
        Self { items: Vec::new(), is_whole: true, is_empty: true, bytes: 0 }
    }

    fn add(&mut self, mut item: Item) -> Result<()> {
        if let Body::Inline(document) = &item.body {
            self.bytes += document.len();
        }
        if self.items.len() == ITEM_LIMIT || self.bytes > LISTING_BYTES {
            let message = format!("it lists more than the limit of {ITEM_LIMIT} items or {} MiB", LISTING_BYTES >> 20);
            return Err(Error::new(ErrorKind::TooLarge, message));
        }
        if item.key.len() > KEY_BYTES || item.key.contains(char::is_control) {
            let fault = format!("its name is over {KEY_BYTES} bytes, or holds a control character");
            item = Item::new(format!("{:.100}", item.key.escape_debug().to_string()), Body::Unusable(fault));
        }
        self.items.push(item);
        self.is_empty = false;
        Ok(())
    }
}

impl Pass<'_> {
    pub(super) async fn list(&self, memory: &mut Memory) -> Result<Listing> {
        let terms = &self.source.terms;
        if terms.kind != SourceKind::Url {
            // Boxed, since its state is large and most sources are single URLs.
            return Box::pin(self.list_many(memory)).await;
        }
        let item =
            Item { artifact_type: terms.types.first().copied(), ..Item::new(ONLY_KEY, Body::Live(url_of(terms)?)) };
        Ok(Listing { items: vec![item], is_empty: false, ..Listing::new() })
    }

    async fn list_many(&self, memory: &mut Memory) -> Result<Listing> {
        let (terms, mut pager) = (&self.source.terms, Pager::new(self, &mut memory.pages));
        match terms.kind {
            SourceKind::Folder => folder::list(self).await,
            SourceKind::Kubernetes => kubernetes::list(self, &mut memory.cluster).await,
            SourceKind::McpRegistry => mcp_registry::list(terms, &mut pager).await,
            SourceKind::Apicurio => apicurio::list(terms, &mut pager).await,
            SourceKind::Manifest | SourceKind::Url => manifest::list(self, &mut pager).await,
        }
    }
}

/// Refuses a location that could never work.
pub(super) fn check_location(terms: &SourceTerms, outbound: &Outbound) -> Result<()> {
    match terms.kind {
        SourceKind::Folder if Path::new(&terms.location).is_absolute() => Ok(()),
        SourceKind::Folder => Err(Error::bad_request("the folder is on the server, so give its absolute path")),
        SourceKind::Kubernetes => kubernetes::services_path(&terms.location).map(drop),
        _ => Ok(outbound.check(&url_of(terms)?)?),
    }
}

pub(super) fn url_of(terms: &SourceTerms) -> Result<Url> {
    parse_url(None, &terms.location).map_err(Error::bad_request)
}

fn parse_url(base: Option<&Url>, text: &str) -> Result<Url, String> {
    let url = Url::options().base_url(base).parse(text).map_err(|error| format!("the address is no URL: {error}"))?;
    Ok(storable(url)?)
}

/// `url` with these segments after its path.
fn below(url: &Url, segments: &[&str]) -> Url {
    let mut url = url.clone();
    url.path_segments_mut().iter_mut().for_each(|path| {
        path.pop_if_empty().extend(segments);
    });
    url
}

fn unexpected(what: impl Into<String>) -> Error {
    Error::new(ErrorKind::Unavailable, what)
}
