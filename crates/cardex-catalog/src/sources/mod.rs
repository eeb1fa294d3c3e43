//! Sources as records: what is followed, on whose behalf, and which entry each of its items became.

mod items;
mod terms;

pub(crate) use items::ItemPointer;
pub use items::{Origin, SourceItem};
use serde::{Deserialize, Serialize};
pub use terms::{SourceKind, SourceTerms};

use crate::ids::check_plain_id;
use crate::records::{Millis, Row};
use crate::{Action, Caller, Catalog, Error, ErrorKind, Reader, Resource, Result, Thing, View};

const SOURCE_LIMIT: usize = 100_000;
/// Of the kinds that list many items, each of which costs memory and requests.
const LISTING_LIMIT: usize = 500;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Source {
    pub terms: SourceTerms,
    /// It publishes as this caller.
    pub caller: Caller,
    pub modified_on: Millis,
}

impl<'a> Reader<'a> {
    /// By id. A source is its owner's and the admins' alone to see, since what it reports names private entries too.
    pub fn sources(self) -> impl Iterator<Item = (&'a str, &'a Source)> {
        self.view.all_rows().filter(move |(_, source)| self.manages(source))
    }

    pub fn source(&self, id: &str) -> Result<&'a Source> {
        let found = self.view.row(id).filter(|source| self.manages(source));
        found.ok_or_else(|| Error::not_found(Thing::Other, format_args!("source {}", crate::ids::quoted(id))))
    }

    /// Whether the caller may have such a source. It is asked again before each sync.
    pub fn may_follow(&self, terms: &SourceTerms) -> Result<()> {
        if matches!(terms.kind, SourceKind::Folder | SourceKind::Kubernetes) || terms.secret.is_some() {
            self.require(Action::Administer, Resource::Registry).map_err(|error| {
                let message = format!("{error}; folders, Kubernetes and secrets are for admins alone");
                Error::new(error.kind, message)
            })?;
        }
        self.require(Action::Write, Resource::Group(&terms.group))
    }

    /// Whether [`Catalog::set_source`] would take it.
    pub fn may_set_source(&self, id: &str, terms: &SourceTerms) -> Result<()> {
        self.may_follow(terms)?;
        check_plain_id(id, "source")?;
        terms.check()?;
        match self.view.row::<Source>(id) {
            None => self.view.has_room_for(terms.kind),
            Some(old) if !self.manages(old) => Err(Error::already_exists(Thing::Other, format_args!("source '{id}'"))),
            Some(old) if (old.terms.kind, &old.terms.group) == (terms.kind, &terms.group) => Ok(()),
            Some(_) => {
                let message = format!("source '{id}' has another kind or group; remove it first, or take another id");
                Err(Error::new(ErrorKind::Conflict, message))
            }
        }
    }

    fn manages(&self, source: &Source) -> bool {
        let is_own = self.is_signed_in() && !self.caller.name.is_empty() && self.caller.name == source.caller.name;
        self.may(Action::Administer, Resource::Registry)
            || (is_own && self.may(Action::Read, Resource::Group(&source.terms.group)))
    }
}

impl View {
    /// The ids of the sources that were added, changed or removed since `older`. It costs only what has changed.
    pub fn sources_changed_since(&self, older: &View) -> Vec<String> {
        use imbl::ordmap::DiffItem::{Add, Remove, Update};
        let changes = Source::table(&older.tables).diff(Source::table(&self.tables));
        changes.map(|(Add(id, _) | Remove(id, _) | Update { new: (id, _), .. })| id.clone()).collect()
    }

    fn has_room_for(&self, kind: SourceKind) -> Result<()> {
        let all = Source::table(&self.tables);
        let listings = || all.values().filter(|source| source.terms.kind != SourceKind::Url).count();
        if all.len() < SOURCE_LIMIT && (kind == SourceKind::Url || listings() < LISTING_LIMIT) {
            return Ok(());
        }
        let message =
            format!("there can be at most {SOURCE_LIMIT} sources, and {LISTING_LIMIT} that are no single URL");
        Err(Error::new(ErrorKind::LimitExceeded, message))
    }
}

impl Catalog {
    /// Adds a source, or changes its terms. Either way it publishes as `caller` from now on.
    pub async fn set_source(&self, caller: &Caller, id: String, terms: SourceTerms) -> Result<()> {
        self.write(caller, move |change| {
            change.reader().may_set_source(&id, &terms)?;
            if change.view.row::<Source>(&id).is_none_or(|old| (&old.terms, &old.caller) != (&terms, change.caller)) {
                let source = Source { terms, caller: change.caller.clone(), modified_on: change.now };
                change.log("source.set", &id);
                change.set_row(id, Some(source));
            }
            Ok(())
        })
        .await
    }

    /// Its entries stay as they are.
    pub async fn remove_source(&self, caller: &Caller, id: String) -> Result<()> {
        self.write(caller, move |change| {
            let group = &change.reader().source(&id)?.terms.group;
            if !change.reader().may(Action::Write, Resource::Registry) {
                change.reader().require(Action::Write, Resource::Group(group))?;
            }
            change.forget_items(&id, group);
            change.log("source.remove", &id);
            change.set_row::<Source>(id, None);
            Ok(())
        })
        .await
    }
}
