//! Creates, edits and erases groups.

use std::sync::Arc;

use crate::index::Term;
use crate::records::{Edit, Group, Metadata, MetadataUpdate};
use crate::*;

impl Catalog {
    pub async fn create_group(&self, caller: &Caller, id: GroupId, metadata: Metadata) -> Result<Arc<Group>> {
        self.write(caller, move |change| {
            change.reader().require(Action::Write, Resource::Registry)?;
            if id.is_default() {
                return Err(Error::bad_request(
                    "the group id 'default' is reserved for artifacts that are in no group",
                ));
            }
            if change.view.group(&id).is_some() {
                return Err(Error::already_exists(Thing::Group, format_args!("group '{id}'")));
            }
            change.reader().require(Action::Write, Resource::Group(&id))?;
            change.log("group.create", &id);
            let group = change.new_group(id, metadata.checked(&change.view.settings().limits)?);
            Ok(change.put_group(group))
        })
        .await
    }

    pub async fn update_group(
        &self,
        caller: &Caller,
        id: GroupId,
        update: MetadataUpdate,
        owner: Option<String>,
    ) -> Result<()> {
        self.write(caller, move |change| {
            let old = change.reader().group(&id)?;
            change.reader().require(Action::Write, Resource::Group(&id))?;
            let mut new =
                Group { metadata: old.metadata.updated(update, &change.view.settings().limits)?, ..old.clone() };
            change.hand_over(&mut new.stamps.owner, owner, Resource::Group(&id))?;
            change.log("group.update", &id);
            change.update_group(old, new);
            Ok(())
        })
        .await
    }

    /// Erases the group with all its artifacts.
    pub async fn erase_group(&self, caller: &Caller, id: GroupId) -> Result<()> {
        self.write(caller, move |change| {
            let reader = change.reader();
            reader.require(Action::Write, Resource::Group(&id))?;
            change.view.settings().require(Switch::EraseGroups, "erasing groups")?;
            change.edit(Edit::Group(reader.group(&id)?.number, None));
            for entry in change.view.artifacts.having(Term::Group(&id)) {
                if !reader.may(Action::Write, Resource::Artifact(&entry.scope)) {
                    return Err(Error::new(
                        ErrorKind::Forbidden,
                        format!("group '{id}' can be erased only by an admin"),
                    ));
                }
                change.erase_artifact(entry);
            }
            change.set_grants(&id, &access::Grants::default());
            change.set_requirements(&id, trust::Requirements::default())?;
            change.erase_bindings(&id);
            change.log("group.erase", &id);
            Ok(())
        })
        .await
    }

    /// Erases the artifacts of the group that the caller can see.
    pub async fn erase_artifacts_in(&self, caller: &Caller, id: GroupId) -> Result<()> {
        self.write(caller, move |change| {
            let reader = change.reader();
            reader.require(Action::Write, Resource::Group(&id))?;
            change.view.settings().require(Switch::EraseArtifacts, "erasing artifacts")?;
            for entry in change.view.artifacts.having(Term::Group(&id)).filter(|entry| reader.sees(&entry.scope)) {
                reader.require(Action::Write, Resource::Artifact(&entry.scope))?;
                change.erase_artifact(entry);
            }
            change.log("group.empty", &id);
            Ok(())
        })
        .await
    }
}
