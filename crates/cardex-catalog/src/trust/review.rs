//! Who wrote a version and what a reviewer made of it, and the queue of drafts that wait for one.

use cardex_formats::Problem;
use compact_str::CompactString;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::index::{IdSet, Term};
use crate::records::{Millis, State, Version};
use crate::*;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Review {
    /// Whoever has put content in it since it was made.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub editors: Vec<CompactString>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decision: Option<Decision>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Decision {
    pub verdict: Verdict,
    /// The hash of the content and references that were reviewed.
    #[schemars(with = "String")]
    pub digest: Digest,
    /// Empty if authentication was off.
    pub by: String,
    /// In milliseconds since 1970.
    pub at: Millis,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Approved,
    Rejected,
}

impl Version {
    /// The decision on the content that it has now.
    pub fn decision(&self) -> Option<&Decision> {
        self.review.as_ref()?.decision.as_ref().filter(|decision| decision.digest == self.content.hash)
    }

    pub fn is_approved(&self) -> bool {
        self.decision().is_some_and(|decision| decision.verdict == Verdict::Approved)
    }

    /// Who made it, and then who edited it. What was done with authentication off has no author.
    pub fn authors(&self) -> impl Iterator<Item = &str> {
        let editors = self.review.iter().flat_map(|review| &review.editors);
        [&self.stamps.owner].into_iter().chain(editors).map(|name| &**name).filter(|name| !name.is_empty())
    }

    pub(crate) fn add_author(&mut self, caller: &Caller) {
        if !caller.name.is_empty() && self.authors().all(|name| name != caller.name) {
            self.review.get_or_insert_default().editors.push(caller.name.clone());
        }
    }
}

impl<'a> Reader<'a> {
    /// The drafts in groups that require approval, oldest first, with those that were rejected.
    pub fn review_queue(&self, group: Option<&GroupId>) -> Vec<&'a VersionEntry> {
        let (view, shelf) = (self.view, &self.view.versions);
        let visible = self.visible(shelf);
        let mut required = vec![shelf.with(Term::State(State::Draft)), shelf.with(Term::Live)];
        required.extend(visible.iter().chain(group.map(|group| shelf.with(Term::Group(group)))));
        let drafts = IdSet::intersection(&mut required, &[]);
        let drafts = drafts.iter().filter_map(|number| shelf.get(number)).map(|entry| &**entry);
        drafts.filter(|entry| view.requirements(&entry.scope.group).approval).collect()
    }

    /// Whether the caller may approve the version. Its authors may only reject it.
    pub fn may_review(&self, entry: &VersionEntry, verdict: Verdict) -> Result<()> {
        self.require(Action::Write, Resource::Group(&entry.scope.group))?;
        if verdict == Verdict::Approved && entry.version.authors().any(|name| name == self.caller.name) {
            let message = format!("'{}' wrote {}, so someone else has to approve it", self.caller.name, entry.name());
            return Err(Error::new(ErrorKind::Forbidden, message));
        }
        Ok(())
    }
}

impl View {
    /// Tells a publisher why the version is not served.
    pub(crate) fn review_notice(&self, group: &GroupId, version: &Version) -> Option<Problem> {
        let waits = version.state == State::Draft && self.requirements(group).approval;
        let message = waits.then(|| match version.decision().and_then(|decision| decision.reason.as_ref()) {
            Some(reason) => format!("version {} was rejected: {reason}", version.id),
            None => format!("group '{group}' requires approval, so version {} waits as a draft", version.id),
        });
        message.map(|message| Problem::new("", message))
    }
}
