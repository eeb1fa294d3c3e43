//! One sync of one source, whatever its kind.

use std::collections::{HashMap, HashSet};
use std::sync::{LazyLock, Mutex, OnceLock};
use std::time::Duration;

use cardex_catalog::records::State;
use cardex_catalog::sources::{Source, SourceItem, SourceKind};
use cardex_catalog::{ArtifactId, Error, ErrorKind, Result};
use futures_util::{StreamExt, stream};
use reqwest::header::HeaderMap;
use tokio::time::Instant;
use url::Url;

use super::item::{Item, Trace};
use super::listing::{Listing, Pages};
use super::settle::Fate;
use super::status::{Held, Outcome};
use super::{Surroundings, reading};
use crate::finder::Finder;
use crate::kubernetes::Cluster;

/// How many items of one source are read at once.
const WIDTH: usize = 16;
const LINKS_PER_WRITE: usize = 500;
const TIME_LIMIT: Duration = Duration::from_secs(30 * 60);
/// For a page of a listing, or a document that it points to.
const DOWNLOAD_LIMIT: Duration = Duration::from_secs(30);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Trigger {
    Schedule,
    /// Of the whole source, or of the item with this key.
    Refresh(Option<String>),
    /// The source was just added or changed.
    Set,
}

/// What makes the next pass cheaper.
#[derive(Default)]
pub(super) struct Memory {
    pub pages: Pages,
    pub cluster: Option<Box<Cluster>>,
    traces: HashMap<String, Trace>,
    /// When the last pass that someone asked for began, and what they asked for.
    pub last_request: Option<(Instant, Trigger)>,
}

pub(super) struct Pass<'a> {
    pub around: &'a Surroundings,
    pub id: &'a str,
    pub source: &'a Source,
    pub trigger: Trigger,
    /// The latest that the next pass comes.
    pub next_in: Duration,
    /// The headers for the location's origin.
    credentials: Option<(url::Origin, HeaderMap)>,
    /// The keys of a listing that is known to be whole.
    listed: OnceLock<HashSet<String>>,
    /// The ids that this pass has given out.
    pub claimed: Mutex<HashSet<ArtifactId>>,
}

impl<'a> Pass<'a> {
    pub fn new(around: &'a Surroundings, id: &'a str, source: &'a Source, trigger: Trigger, next_in: Duration) -> Self {
        let (credentials, listed, claimed) = Default::default();
        Self { around, id, source, trigger, next_in, credentials, listed, claimed }
    }

    pub async fn run(mut self, memory: &mut Memory) -> Result<Outcome> {
        let terms = &self.source.terms;
        self.may_go_on()?;
        if terms.secret.is_some() {
            let origin = super::listing::url_of(terms)?.origin();
            self.credentials = Some((origin, reading::credentials(terms).await?));
        }
        let late = |_| Error::new(ErrorKind::Unavailable, "the sync did not end within 30 minutes");
        tokio::time::timeout(TIME_LIMIT, self.sync(memory)).await.map_err(late)?
    }

    /// While a pass waits for replies, its source may be removed or changed, or its owner lose the right to it.
    pub fn may_go_on(&self) -> Result<()> {
        if !self.around.still_has(self.id, self.source) {
            return Err(Error::new(ErrorKind::Conflict, "the source was changed or removed meanwhile"));
        }
        self.around.catalog.view().reader(&self.source.caller).may_follow(&self.source.terms)
    }

    pub fn finder(&self, url: &Url, for_listing: bool) -> Finder<'_> {
        static NONE: LazyLock<HeaderMap> = LazyLock::new(HeaderMap::new);
        let own = self.credentials.as_ref().filter(|(origin, _)| *origin == url.origin());
        let time_limit = self.around.settings.timeout();
        Finder {
            outbound: &self.around.outbound,
            headers: own.map_or(&NONE, |(_, headers)| headers),
            time_limit: if for_listing { time_limit.max(DOWNLOAD_LIMIT) } else { time_limit },
        }
    }

    /// A pass that someone asked for takes no server's word that nothing has changed.
    pub fn is_routine(&self) -> bool {
        self.trigger == Trigger::Schedule
    }

    /// False only where the item has certainly left.
    pub fn may_list(&self, key: &str) -> bool {
        self.listed.get().is_none_or(|listed| listed.contains(key))
    }

    async fn sync(&self, memory: &mut Memory) -> Result<Outcome> {
        let Listing { mut items, is_whole, is_empty, .. } = self.list(memory).await?;
        let (terms, mut outcome) = (&self.source.terms, Outcome { is_empty, ..Outcome::default() });
        let mut keys = HashSet::with_capacity(items.len());
        let is_wanted =
            |item: &Item| terms.types.is_empty() || item.artifact_type.is_none_or(|it| terms.types.contains(&it));
        items.retain(|item| is_wanted(item) && keys.insert(item.key.clone()));
        memory.traces.retain(|key, _| keys.contains(key));
        if is_whole && !is_empty {
            self.listed.get_or_init(|| keys);
        }
        if let Trigger::Refresh(Some(key)) = &self.trigger {
            items.retain(|item| item.key == *key);
        }

        let traced: Vec<_> = items.into_iter().map(|item| (memory.traces.remove(&item.key), item)).collect();
        let settle = |(trace, item): (Option<Trace>, Item)| async move {
            let mut trace = trace.unwrap_or_default();
            let fate = self.settle(&item, &mut trace).await;
            (item.key, trace, fate)
        };
        let (mut fates, mut links) = (stream::iter(traced).map(settle).buffer_unordered(WIDTH), Vec::new());
        while let Some((key, trace, fate)) = fates.next().await {
            self.may_go_on()?;
            let is_alone = terms.kind == SourceKind::Url;
            match fate {
                Fate::AsItWas => {}
                Fate::Linked(link) => links.push((key.clone(), *link)),
                Fate::Deleted => outcome.is_paused = is_alone,
                Fate::Unread(cause) if is_alone => outcome.error = Some(cause),
                Fate::Unread(cause) => outcome.held.push(Held::new(&key, Error::new(ErrorKind::Unavailable, cause))),
                Fate::Held(error) => outcome.held.push(Held::new(&key, error)),
            }
            memory.traces.insert(key, trace);
            if links.len() >= LINKS_PER_WRITE {
                self.link(std::mem::take(&mut links)).await?;
            }
        }
        self.link(links).await?;
        self.deprecate_leavers(&mut outcome).await?;
        Ok(outcome)
    }

    async fn deprecate_leavers(&self, outcome: &mut Outcome) -> Result<()> {
        let leavers: Vec<_> = {
            let view = self.around.catalog.view();
            let reader = view.reader(&self.source.caller);
            // What waited for approval when the item left may have been released since.
            let is_still_served = |item: &SourceItem| {
                let entry = reader.entry_of(self.source, item).filter(|entry| !entry.scope.retired);
                let latest = entry.and_then(|entry| entry.latest.as_ref());
                item.deprecated.as_ref() != Some(&item.version)
                    && latest.is_some_and(|it| it.version.id == item.version && it.version.state == State::Enabled)
            };
            let gone = reader.source_items(self.id)?.filter(|(key, _)| !self.may_list(key));
            let leavers = gone.filter(|(_, item)| !item.left || is_still_served(item));
            leavers.map(|(key, item)| (key.to_owned(), SourceItem { left: true, ..item.clone() })).collect()
        };
        let mut links = Vec::new();
        for (key, mut link) in leavers {
            match self.deprecate(&mut link, true).await {
                Ok(()) => links.push((key, link)),
                Err(error) => outcome.held.push(Held::new(&key, error)),
            }
        }
        self.link(links).await
    }

    async fn link(&self, links: Vec<(String, SourceItem)>) -> Result<()> {
        if links.is_empty() {
            return Ok(());
        }
        Box::pin(self.around.catalog.link_items(&self.source.caller, self.id.into(), links)).await
    }
}
