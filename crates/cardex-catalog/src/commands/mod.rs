//! Everything that changes the catalog, as methods of [`crate::Catalog`].

mod artifacts;
mod branches;
mod comments;
mod generated_card;
mod groups;
mod new_version;
mod promote;
mod publish;
mod purge;
mod redescribe;
mod review;
mod revise;
mod rules;
mod stages;
mod versions;

pub use artifacts::Deletion;
pub(crate) use branches::add as add_branch;
pub use new_version::NewVersion;
pub use publish::{IfExists, Naming, Outcome, Publish, Published};
pub use review::Judgement;
pub use revise::{Revise, Revised};
pub(crate) use rules::default_group_takes_no_rules;
pub use rules::{RuleEdit, RuleScope};
pub use stages::Stage;

use crate::change::Change;
use crate::{Action, ArtifactEntry, ArtifactId, Error, GroupId, Resource, Result, VersionEntry, VersionPath};

impl<'a> Change<'a> {
    /// An artifact that the caller may change.
    pub(crate) fn writable(&self, group: &GroupId, id: &ArtifactId) -> Result<&'a ArtifactEntry> {
        let entry = self.reader().artifact(group, id)?;
        self.reader().require(Action::Write, Resource::Artifact(&entry.scope))?;
        Ok(entry)
    }

    /// A version that the caller may change.
    pub(crate) fn writable_version(&self, path: &VersionPath) -> Result<&'a VersionEntry> {
        self.writable(&path.group, &path.artifact)?;
        Ok(self.reader().version(path)?)
    }

    /// Passes on ownership, if `new_owner` differs.
    fn hand_over(
        &self,
        owner: &mut compact_str::CompactString,
        new_owner: Option<String>,
        resource: Resource,
    ) -> Result<()> {
        let Some(new_owner) = new_owner else { return Ok(()) };
        if new_owner.trim().is_empty() || new_owner.len() > 512 {
            return Err(Error::new(
                crate::ErrorKind::MissingParameter,
                "the owner takes 1 to 512 bytes, and cannot be blank",
            ));
        }
        if *owner != new_owner {
            self.reader().require_owner(owner, resource)?;
            *owner = new_owner.into();
        }
        Ok(())
    }
}
