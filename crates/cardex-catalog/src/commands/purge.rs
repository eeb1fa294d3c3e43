//! Erases what should never have been published.

use std::collections::HashSet;

use crate::index::Term;
use crate::records::Edit;
use crate::*;

impl Catalog {
    /// Erases an artifact or one version, whatever the switches say. Returns how many versions went,
    /// and which others hold the same bytes and so keep them stored.
    pub async fn purge(
        &self,
        caller: &Caller,
        (group, artifact): (GroupId, ArtifactId),
        version: Option<VersionExpression>,
    ) -> Result<(usize, Vec<EntryName>)> {
        self.administer(caller, move |change| {
            let (reader, view) = (change.reader(), change.view);
            reader.require(Action::Administer, Resource::Registry)?;
            let entry = reader.artifact(&group, &artifact)?;
            let gone = match version {
                Some(version) => {
                    let one = reader.version(&VersionPath { group, artifact, version })?;
                    change.edit(Edit::Version(one.version.number, None));
                    change.log("version.purge", one.name());
                    vec![one]
                }
                None => {
                    change.erase_artifact(entry);
                    change.log("artifact.purge", entry.scope.name());
                    view.versions_of(entry.artifact.number).collect()
                }
            };
            let numbers: HashSet<_> = gone.iter().map(|entry| entry.version.number).collect();
            let blobs: HashSet<_> = gone.iter().map(|entry| entry.version.content.blob).collect();
            let alike = |blob| view.versions.having(Term::Blob(blob)).chain(view.versions.having(Term::Hash(blob)));
            let copies = blobs.iter().flat_map(alike).filter(|other| !numbers.contains(&other.version.number));
            Ok((gone.len(), copies.map(|other| other.name()).collect()))
        })
        .await
    }
}
