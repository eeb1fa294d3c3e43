//! Lists and searches services, agents, MCP servers, endpoints and skills.

use cardex_catalog::query::{Candidates, Paging, SortBy};
use cardex_catalog::records::Number;
use cardex_catalog::{ArtifactEntry, Error, Reader, Result};

use super::names::{Collection, Place};
use super::narrowing::{Narrowed, may_be_slow, narrow};
use super::paging::{LIST_SIZES, Listing, Sizes};
use super::query::{Query, Search};
use super::subjects::{self, Member};
use super::{input, views};
use crate::http::{Call, Detached, Response, reply};
use crate::written;

const SEARCH_SIZES: Sizes = (20, 100);
/// After looking at so many entries, a request lets the others of its thread have a turn.
const ENTRIES_PER_TURN: usize = 256;
/// A page ends early once its entries have this much content.
const PAGE_BYTES: u64 = 8 << 20;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Order {
    Name,
    DisplayName,
    CreateTime,
    UpdateTime,
}

struct Request {
    collection: Collection,
    place: Place,
    listing: Listing,
    filter: Query,
    /// With whether it descends.
    order: Option<(Order, bool)>,
    search: Option<Search>,
}

/// Entries, each with the place at which a page would start with it.
type Placed<'a> = Vec<(usize, &'a ArtifactEntry)>;

pub(super) async fn list(call: &Call<'_>) -> Result<Response> {
    Request::of(call, LIST_SIZES).await?.run(call).await
}

pub(super) async fn search(call: &Call<'_>) -> Result<Response> {
    let mut request = Request::of(call, SEARCH_SIZES).await?;
    // ADK hands its skill search to the model as a tool.
    let from_model = request.collection == Collection::Skills;
    let search = Search::of(&request.listing, subjects::fields(request.collection), from_model)?;
    request.search = Some(search).filter(|search| !search.literal.is_empty());
    request.run(call).await
}

impl Order {
    /// The first field of `orderBy`. Ties are in order of creation.
    pub fn of(listing: &Listing) -> Result<Option<(Self, bool)>> {
        let refusal =
            || Error::bad_request("orderBy is name, displayName, createTime or updateTime, and perhaps 'desc'");
        let words: Vec<_> = listing.asked("orderBy").split(',').take(1).flat_map(str::split_whitespace).collect();
        let (field, descending) = match words[..] {
            [] => return Ok(None),
            [field] => (field, false),
            [field, way] if way.eq_ignore_ascii_case("asc") => (field, false),
            [field, way] if way.eq_ignore_ascii_case("desc") => (field, true),
            _ => return Err(refusal()),
        };
        let order = match input::camel_case(field).as_str() {
            "name" => Self::Name,
            "displayName" => Self::DisplayName,
            "createTime" => Self::CreateTime,
            "updateTime" => Self::UpdateTime,
            _ => return Err(refusal()),
        };
        Ok(Some((order, descending)))
    }
}

impl Request {
    async fn of(call: &Call<'_>, sizes: Sizes) -> Result<Self> {
        let (collection, listing) = (Collection::of_route(call)?, Listing::of(call, sizes).await?);
        let (filter, order) = (Query::filter(&listing, subjects::fields(collection))?, Order::of(&listing)?);
        Ok(Self { collection, place: Place::of(call)?, listing, filter, order, search: None })
    }

    async fn run(self, call: &Call<'_>) -> Result<Response> {
        let is_slow = may_be_slow(&self.filter)
            || self.search.as_ref().is_some_and(|search| may_be_slow(&search.literal))
            || self.collection == Collection::Services && matches!(self.order, Some((Order::DisplayName, _)));
        call.detach_if(is_slow, |call| self.answer(call)).await
    }

    async fn answer(self, call: Detached) -> Result<Response> {
        let reader = call.reader();
        let among = self.place.narrow(subjects::members(reader, self.collection));
        let placed = match (&self.search, self.order) {
            (None, None) => self.in_order_of_creation(reader, among).await?,
            (Some(search), None) => {
                self.ranked(&call, search, self.matching(reader, among, &self.filter).await).await?
            }
            (search, Some(order)) => {
                let mut found = self.matching(reader, among, &self.filter).await;
                if let Some(search) = search {
                    found = self.hits(&call, search, found).await?;
                }
                self.sorted(&found, order)?
            }
        };
        let (mut items, mut bytes) = (Vec::with_capacity(placed.len()), 0);
        for (_, entry) in placed.iter().take(self.listing.size) {
            items.push(views::resource_at(&call.app, &call.base_url, reader, self.collection, entry).await?);
            bytes += entry.latest.as_ref().map_or(0, |latest| latest.version.content.size);
            if bytes > PAGE_BYTES && self.collection != Collection::Skills {
                break;
            }
        }
        let page = self.listing.page(self.collection.name(), &items, placed.get(items.len()).map(|(place, _)| place));
        reply::json_of_size(written::room_for(&items), &page)
    }

    /// A page starts at an artifact's number, so writes in between make it neither skip nor repeat an entry.
    async fn in_order_of_creation<'a>(&self, reader: Reader<'a>, among: Candidates<'a>) -> Result<Placed<'a>> {
        let Narrowed { entries, is_exact } = narrow(among, self.collection, &self.filter);
        let (likely, limit) = (entries.starting_at(self.listing.start::<Number>()?), self.listing.size + 1);
        let found = match is_exact {
            true => likely.take(limit).collect(),
            false => self.confirmed(reader, Box::new(likely), &self.filter, limit).await,
        };
        Ok(found.into_iter().map(|entry| (entry.artifact.number as usize, entry)).collect())
    }

    fn sorted<'a>(&self, found: &Candidates<'a>, (order, descending): (Order, bool)) -> Result<Placed<'a>> {
        let (offset, limit) = self.window()?;
        let by = |sort_by| found.page(&Paging { offset, limit, sort_by, descending }).items;
        let entries = match order {
            Order::Name => by(Some(SortBy::ArtifactId)),
            Order::CreateTime => by(None),
            Order::UpdateTime => by(Some(SortBy::ModifiedOn)),
            Order::DisplayName if self.collection != Collection::Services => by(Some(SortBy::Title)),
            Order::DisplayName => {
                let mut all = found.page(&Paging::ALL).items;
                all.sort_by_cached_key(|entry| views::texts(self.collection, entry).0.map(str::to_lowercase));
                if descending {
                    all.reverse();
                }
                all.into_iter().skip(offset).take(limit).collect()
            }
        };
        Ok((offset..).zip(entries).collect())
    }

    /// The relevant entries, best first, and then any others that match to the letter.
    async fn ranked<'a>(&self, call: &'a Detached, search: &Search, among: Candidates<'a>) -> Result<Placed<'a>> {
        let (offset, limit) = self.window()?;
        let (reader, end, literal) = (call.reader(), offset + limit, &search.literal);
        let likely = |among| narrow(among, self.collection, literal).entries;
        let among = if search.is_free { among } else { likely(among) };
        let ranking = call.app.catalog.rank(&search.words, among.clone()).await?;
        let mut entries = match search.is_free {
            true => ranking.page(0, end).into_iter().map(|hit| hit.entry).collect(),
            false => self.confirmed(reader, Box::new(ranking.best_first()), literal, end).await,
        };
        if entries.len() < end {
            let others = among.except(&ranking.found());
            let others = if search.is_free { likely(others) } else { others };
            entries.extend(self.confirmed(reader, Box::new(others.starting_at(0)), literal, end - entries.len()).await);
        }
        Ok(entries.into_iter().enumerate().skip(offset).collect())
    }

    /// What [`Self::ranked`] finds, in no order.
    async fn hits<'a>(&self, call: &'a Detached, search: &Search, among: Candidates<'a>) -> Result<Candidates<'a>> {
        let literal = self.matching(call.reader(), among.clone(), &search.literal).await;
        if !search.is_free {
            return Ok(literal);
        }
        Ok(call.app.catalog.rank(&search.words, among).await?.found().or(&literal))
    }

    /// The offset of the page, and one more than its size, to learn whether another follows.
    fn window(&self) -> Result<(usize, usize)> {
        Ok((self.listing.start::<u32>()? as usize, self.listing.size + 1))
    }

    async fn matching<'a>(&self, reader: Reader<'a>, among: Candidates<'a>, query: &Query) -> Candidates<'a> {
        let Narrowed { entries, is_exact } = narrow(among, self.collection, query);
        if is_exact {
            return entries;
        }
        let found = self.confirmed(reader, Box::new(entries.starting_at(0)), query, usize::MAX).await;
        entries.only(found)
    }

    /// The first that match, up to a limit.
    async fn confirmed<'a>(
        &self,
        reader: Reader<'a>,
        likely: Box<dyn Iterator<Item = &'a ArtifactEntry> + Send + '_>,
        query: &Query,
        limit: usize,
    ) -> Vec<&'a ArtifactEntry> {
        let mut found = Vec::new();
        for (entry, count) in likely.zip(1..) {
            found.extend(query.matches(&Member { reader, collection: self.collection, entry }).then_some(entry));
            if found.len() == limit {
                break;
            }
            if count % ENTRIES_PER_TURN == 0 {
                tokio::task::yield_now().await;
            }
        }
        found
    }
}
