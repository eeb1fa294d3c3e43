//! A document with all that it refers to: neighbouring files for a file, and stored references for an entry.

use std::path::{Path, PathBuf};

use anyhow::Result;
use cardex_catalog::records::Reference;
use cardex_catalog::{EntryName, VersionId};
use cardex_formats::{ArtifactType, Document, Problem, Referenced, name_references};
use serde::Deserialize;

use crate::client::{self, Client, Connection, unless_absent};
use crate::documents::{Loaded, Operand};
use crate::neighbours::{self, Neighbours};

pub struct Linked {
    pub document: Loaded,
    /// Or why it cannot be told.
    pub artifact_type: Result<ArtifactType, Problem>,
    referenced: Vec<(String, Loaded)>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stored {
    version: VersionId,
    artifact_type: ArtifactType,
}

impl Linked {
    /// A file needs no server.
    pub fn open(connection: &Connection, operand: &Operand, stated: Option<ArtifactType>) -> Result<Self> {
        match operand {
            Operand::Entry(entry) => Self::stored(&connection.client()?, entry),
            Operand::File(path) => {
                let document = Loaded::file(path)?;
                let known = document.artifact_type(stated);
                Self::file(path, document, known, &mut Neighbours::among(&[]))
            }
        }
    }

    /// `known` is what [`Loaded::artifact_type`] said.
    pub fn file(
        path: &Path,
        document: Loaded,
        known: Result<Option<ArtifactType>, Problem>,
        neighbours: &mut Neighbours,
    ) -> Result<Self> {
        let artifact_type = known.and_then(|known| known.ok_or_else(|| document.unknown_type()));
        let Ok(root_type) = artifact_type else { return Ok(Self { document, artifact_type, referenced: Vec::new() }) };
        let mut targets = |path: &Path, document: &Loaded, artifact_type: ArtifactType| {
            let names = artifact_type.analyze(&document.document()).unwrap_or_default().reference_names;
            neighbours.resolve(path, artifact_type, &names)
        };
        let named = name_references(targets(path, &document, root_type), |path: &PathBuf| {
            let part = Loaded::file(path)?;
            let own_type = part.artifact_type(None).ok().flatten();
            anyhow::Ok(targets(path, &part, own_type.unwrap_or(neighbours::type_of_part(root_type))))
        })?;
        let referenced =
            named.into_iter().map(|(name, path)| Ok((name, Loaded::file(&path)?))).collect::<Result<_>>()?;
        Ok(Self { document, artifact_type, referenced })
    }

    fn stored(client: &Client, entry: &EntryName) -> Result<Self> {
        let Stored { version, artifact_type } = client.json(client.get(&client::version_path(entry)))?;
        let entry = EntryName::new(&entry.group, &entry.artifact, Some(&version));
        let targets = |entry: &EntryName| {
            let request = client.get(&format!("{}/references", client::version_path(entry)));
            let references: Vec<Reference> = unless_absent(client.json(request))?.unwrap_or_default();
            anyhow::Ok(references.iter().map(|reference| (reference.name.clone(), reference.target_name())).collect())
        };
        let mut referenced = Vec::new();
        for (name, target) in name_references(targets(&entry)?, targets)? {
            referenced.extend(unless_absent(Loaded::stored(client, &target))?.map(|document| (name, document)));
        }
        Ok(Self { document: Loaded::stored(client, &entry)?, artifact_type: Ok(artifact_type), referenced })
    }

    /// The references of `fallback` stand in for those that this one lacks.
    pub fn with_document<T>(&self, fallback: Option<&Self>, work: impl FnOnce(&Document) -> T) -> T {
        let is_lacking = |(name, _): &&(String, Loaded)| self.referenced.iter().all(|(own, _)| own != name);
        let borrowed = fallback.into_iter().flat_map(|other| &other.referenced).filter(is_lacking);
        let all = self.referenced.iter().chain(borrowed);
        let references: Vec<_> =
            all.map(|(name, one)| Referenced { name, bytes: &one.bytes, media_type: &one.media_type }).collect();
        work(&Document { references: &references, ..self.document.document() })
    }
}
