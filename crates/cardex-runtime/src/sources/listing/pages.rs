//! Reads the pages of a listing, within limits that end one which would go on for ever.

use std::collections::{HashMap, HashSet};

use bytes::Bytes;
use cardex_catalog::Result;
use cardex_formats::syntax;
use serde_json::Value;
use url::Url;

use super::unexpected;
use crate::finder::Download;
use crate::outbound::Failure;
use crate::sources::pass::Pass;

pub(super) const PAGE_BYTES: usize = 32 << 20;
pub(super) const LISTING_BYTES: usize = 256 << 20;
const PAGE_LIMIT: usize = 2000;
/// In one page. A value of two bytes takes about a hundred in memory, so the limit on bytes is not enough.
const VALUE_LIMIT: usize = 2_000_000;

/// The pages of the last listing that can be asked for conditionally.
pub(in crate::sources) type Pages = HashMap<Url, Download>;

pub(super) struct Page {
    /// What its relative URLs are relative to.
    pub base: Url,
    pub items: Vec<Value>,
    /// All but the items.
    pub rest: Value,
}

/// What one listing has used up.
#[derive(Default)]
pub(super) struct Allowance {
    seen: HashSet<String>,
    bytes: usize,
}

pub(super) struct Pager<'a> {
    pass: &'a Pass<'a>,
    earlier: Pages,
    kept: &'a mut Pages,
    allowance: Allowance,
    /// A request has failed in a way that leaves it open whether the page is there.
    pub met_outage: bool,
}

impl Allowance {
    /// `cursor` tells the page from the others.
    pub fn turn_to(&mut self, cursor: &str) -> Result<()> {
        if self.seen.len() == PAGE_LIMIT || self.bytes > LISTING_BYTES {
            let limit = format!("{PAGE_LIMIT} pages and {} MiB", LISTING_BYTES >> 20);
            return Err(unexpected(format!("the listing did not end within {limit}")));
        }
        if self.seen.insert(cursor.into()) { Ok(()) } else { Err(unexpected("the paging runs in a circle")) }
    }

    /// Null unless it is JSON.
    pub async fn parse(&mut self, bytes: Bytes) -> Result<Value> {
        self.bytes += bytes.len();
        let parse = move || {
            // Each value follows one of these marks. The few within strings count too.
            if bytes.iter().filter(|byte| matches!(byte, b',' | b'[' | b'{')).count() > VALUE_LIMIT {
                return Err(unexpected(format!("a page has more than the limit of {VALUE_LIMIT} values")));
            }
            Ok(syntax::text(&bytes).and_then(|text| syntax::json(&text)).unwrap_or_default())
        };
        tokio::task::spawn_blocking(parse).await?
    }
}

impl<'a> Pager<'a> {
    pub fn new(pass: &'a Pass<'a>, pages: &'a mut Pages) -> Self {
        let earlier = Some(std::mem::take(pages)).filter(|_| pass.is_routine()).unwrap_or_default();
        Self { pass, earlier, kept: pages, allowance: Allowance::default(), met_outage: false }
    }

    /// The page must have a list under `member`.
    pub async fn read(&mut self, url: &Url, member: &str) -> Result<Page> {
        self.allowance.turn_to(url.as_str())?;
        let failed = |cause: String| unexpected(format!("GET {}: {cause}", &url[..url::Position::AfterPath]));
        let earlier = self.earlier.remove(url).unwrap_or_default();
        let download = self.pass.finder(url, true).get(url, &earlier.validators, PAGE_BYTES).await;
        self.met_outage |= download.as_ref().is_err_and(is_outage);
        let download = download.map_err(|failure| failed(failure.to_string()))?.unwrap_or(earlier);
        let mut rest = self.allowance.parse(download.bytes.clone()).await.inspect_err(|_| self.met_outage = true)?;
        let base = download.moved_to.as_ref().unwrap_or(url).clone();
        // A redirect may lead elsewhere next time, which a reply of 304 would hide.
        if !download.validators.is_empty() && download.moved_to.is_none() {
            self.kept.insert(url.clone(), download);
        }
        let items = match rest.get_mut(member).map(Value::take) {
            Some(Value::Array(items)) => items,
            _ if rest.is_null() => return Err(failed("the reply is not JSON".into())),
            // Servers written in Go say null for an empty list.
            Some(Value::Null) => Vec::new(),
            _ => return Err(failed(format!("the reply has no list of {member}"))),
        };
        Ok(Page { base, items, rest })
    }
}

fn is_outage(failure: &Failure) -> bool {
    failure.may_pass() || !matches!(failure, Failure::Status(_))
}
