//! Bindings: which auth provider an agent uses to reach a target. Clients act on them, and so does the gateway.

use serde::{Deserialize, Serialize};

use crate::change::Change;
use crate::records::{Metadata, Stamps};
use crate::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Binding {
    pub group: GroupId,
    pub id: ArtifactId,
    pub terms: BindingTerms,
    pub stamps: Stamps,
}

/// What is not given is empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct BindingTerms {
    pub name: String,
    pub description: String,
    /// The URN of an agent. Without one, the binding is for every agent.
    pub source: String,
    /// The URN of an agent, MCP server or endpoint.
    pub target: String,
    /// A name, never a secret.
    pub auth_provider: String,
    pub scopes: Vec<String>,
    pub continue_uri: String,
}

impl Binding {
    /// Its place in the order of [`Reader::bindings`].
    pub fn key(&self) -> String {
        key(&self.group, &self.id)
    }
}

impl<'a> Reader<'a> {
    pub fn binding(&self, group: &GroupId, id: &ArtifactId) -> Result<&'a Binding> {
        self.require(Action::Read, Resource::Group(group))?;
        let missing = || Error::not_found(Thing::Other, format_args!("binding '{id}' in group '{group}'"));
        self.view.row(&key(group, id)).ok_or_else(missing)
    }

    /// Those of one group or of all, in order of key, from the key `first` on.
    pub fn bindings(self, group: Option<&GroupId>, first: &str) -> impl Iterator<Item = &'a Binding> + use<'a> {
        let start = group.map(|group| key(group, "")).unwrap_or_default();
        let rows = self.view.rows_from::<Binding>(start.as_str().max(first));
        let bindings = rows.take_while(move |(key, _)| key.starts_with(&start)).map(|(_, binding)| binding);
        bindings.filter(move |binding| self.may(Action::Read, Resource::Group(&binding.group)))
    }
}

impl Catalog {
    pub async fn create_binding(
        &self,
        caller: &Caller,
        (group, id): (GroupId, ArtifactId),
        terms: BindingTerms,
    ) -> Result<()> {
        self.write(caller, move |change| {
            // Whoever may start a group owns it.
            if !group.is_default() && change.view.group(&group).is_none() && change.view.settings().create_groups {
                change.reader().require(Action::Write, Resource::Group(&group))?;
                let new = change.new_group(group.clone(), Metadata::default());
                change.put_group(new);
            } else {
                change.reader().require(Action::Administer, Resource::Group(&group))?;
                group.named().map(|group| change.reader().group(group)).transpose()?;
            }
            if change.view.row::<Binding>(&key(&group, &id)).is_some() {
                return Err(Error::already_exists(Thing::Other, format_args!("binding '{id}' in group '{group}'")));
            }
            change.log("binding.create", EntryName::new(&group, &id, None));
            change.set_row(key(&group, &id), Some(Binding { group, id, terms, stamps: change.created() }));
            Ok(())
        })
        .await
    }

    /// Removes the binding if `edit` returns `None`.
    pub async fn edit_binding(
        &self,
        caller: &Caller,
        (group, id): (GroupId, ArtifactId),
        edit: impl FnOnce(&BindingTerms) -> Result<Option<BindingTerms>> + Send + 'static,
    ) -> Result<()> {
        self.write(caller, move |change| {
            let old = change.reader().binding(&group, &id)?;
            // A binding tells clients where to send credentials, so it takes more than the right to publish.
            change.reader().require(Action::Administer, Resource::Group(&group))?;
            let terms = edit(&old.terms)?;
            if terms.as_ref() != Some(&old.terms) {
                let action = if terms.is_some() { "binding.update" } else { "binding.delete" };
                change.log(action, EntryName::new(&group, &id, None));
                let stamps = change.modified(&old.stamps);
                change.set_row(old.key(), terms.map(|terms| Binding { group, id, terms, stamps }));
            }
            Ok(())
        })
        .await
    }
}

impl Change<'_> {
    pub(crate) fn erase_bindings(&mut self, group: &GroupId) {
        for binding in self.view.reader(&Caller::UNRESTRICTED).bindings(Some(group), "") {
            self.set_row::<Binding>(binding.key(), None);
        }
    }
}

/// No id holds a `%`.
fn key(group: &str, id: &str) -> String {
    format!("{group}%{id}")
}
