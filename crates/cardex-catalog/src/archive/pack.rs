//! Writes an export as a ZIP stream, with one batch of content in memory at a time.

use std::cell::Cell;
use std::fmt::Display;
use std::io::{self, Write};

use serde::Serialize;
use serde_json::json;
use zip::ZipWriter;
use zip::write::{SimpleFileOptions, StreamWriter};

use super::entities::*;
use super::import::batches;
use super::{Export, extras};
use crate::escaping::segment;
use crate::records::{Branch, Content, Group, Version, now};
use crate::rules::Rules;
use crate::{ArtifactEntry, ArtifactId, Caller, GroupId};

/// Apicurio tells the layout by this version.
const APICURIO_VERSION: &str = "3.3.3";
const EXTRAS_PER_ENTRY: usize = 100;

struct Packer<W: Write> {
    zip: ZipWriter<StreamWriter<W>>,
    comments: usize,
}

/// A dropped [`ZipWriter`] finishes its file, which would make a failed export look whole.
struct Gate<'a, W> {
    out: W,
    closed: &'a Cell<bool>,
}

impl Export {
    /// It blocks. After an error, what was written is no valid ZIP file.
    pub fn write(&self, out: impl Write) -> io::Result<()> {
        let closed = Cell::new(false);
        let mut packer = Packer { zip: ZipWriter::new_stream(Gate { out, closed: &closed }), comments: 0 };
        self.write_entries(&mut packer).inspect_err(|_| closed.set(true))?;
        packer.zip.finish()?.flush()
    }

    fn write_entries(&self, packer: &mut Packer<impl Write>) -> io::Result<()> {
        let exported_on = now();
        let manifest = json!({
            "systemVersion": APICURIO_VERSION,
            "systemName": "cardex",
            "systemDescription": concat!("Cardex ", env!("CARGO_PKG_VERSION")),
            "exportVersion": "3.0",
            "exportedOn": exported_on,
            "exportedBy": self.exported_by,
        });
        packer.json(format!("manifest-{exported_on}.Manifest"), &manifest)?;
        for (rule, config) in self.view.global_rules().iter().filter(|_| self.selection.group.is_none()) {
            let entity = GlobalRuleEntity { rule_type: rule.name().into(), configuration: config.into() };
            packer.json(format!("rules/{rule}.GlobalRule"), &entity)?;
        }
        self.write_contents(packer)?;
        self.groups.iter().try_for_each(|group| packer.group(group))?;
        self.artifacts.iter().try_for_each(|entry| self.write_artifact(packer, entry))?;
        let mut chunks = self.extras.chunks(EXTRAS_PER_ENTRY).zip(1..);
        chunks.try_for_each(|(chunk, number)| packer.json(format!("{}{number}", extras::PREFIX), &chunk))
    }

    fn write_contents(&self, packer: &mut Packer<impl Write>) -> io::Result<()> {
        let mut names = std::collections::HashSet::new();
        for batch in batches(&self.contents, |holder| holder.version.content.size) {
            let blobs: Vec<_> = batch.iter().map(|holder| holder.version.content.blob.0).collect();
            let stored = self.store.contents(&blobs).map_err(io::Error::other)?;
            for holder in batch {
                let content = &holder.version.content;
                let erased = || io::Error::other(format!("{} was erased during the export", holder.name()));
                let is_alone = !content.provisional && names.insert(content.hash);
                let stem =
                    if is_alone { format!("content/{}", content.hash) } else { format!("content/id-{}", content.id) };
                packer.json(format!("{stem}.Content"), &content_entity(content, holder.scope.artifact_type.name())?)?;
                packer.entry(format!("{stem}.Content.data"), stored.get(&content.blob.0).ok_or_else(erased)?)?;
            }
        }
        Ok(())
    }

    fn write_artifact(&self, packer: &mut Packer<impl Write>, entry: &ArtifactEntry) -> io::Result<()> {
        let (view, artifact) = (&self.view, &entry.artifact);
        let (group_id, artifact_id) = (artifact.group.named().cloned(), artifact.id.clone());
        let folder = format!("groups/{}/artifacts/{}", segment(&artifact.group), segment(&artifact.id));
        let (texts, audit) = ((&artifact.metadata).into(), (&artifact.stamps).into());
        let entity = ArtifactEntity { group_id, artifact_id, artifact_type: artifact.artifact_type, texts, audit };
        packer.json(format!("{folder}/MetaData.Artifact"), &entity)?;
        let versions: Vec<_> = view.versions_of(artifact.number).collect();
        versions.iter().rev().try_for_each(|version| packer.version(&folder, &entity, &version.version))?;
        packer.rules(&folder, &artifact.group, Some(&artifact.id), &artifact.rules)?;
        for Branch { id, description, system, stamps } in view.reader(&Caller::UNRESTRICTED).branches(entry) {
            let mut versions: Vec<_> = view.on_branch(artifact.number, &id).map(|on| on.version.id.clone()).collect();
            versions.reverse();
            let name = format!("{folder}/branches/{id}.Branch");
            let branch = BranchEntity {
                group_id: entity.group_id.clone(),
                artifact_id: artifact.id.clone(),
                branch_id: id,
                description,
                system_defined: system,
                versions: Some(versions),
                audit: (&stamps).into(),
            };
            packer.json(name, &branch)?;
        }
        Ok(())
    }
}

impl<W: Write> Packer<W> {
    fn group(&mut self, group: &Group) -> io::Result<()> {
        // Ids are read from the bodies. In a path they only have to be distinct, and safe to unpack.
        let folder = format!("groups/{}", segment(&group.id));
        let (texts, audit) = ((&group.metadata).into(), (&group.stamps).into());
        self.json(format!("{folder}.Group"), &GroupEntity { group_id: Some(group.id.clone()), texts, audit })?;
        self.rules(&folder, &group.id, None, &group.rules)
    }

    fn rules(&mut self, folder: &str, group: &GroupId, artifact: Option<&ArtifactId>, rules: &Rules) -> io::Result<()> {
        let kind = if artifact.is_some() { "ArtifactRule" } else { "GroupRule" };
        rules.iter().try_for_each(|(rule, config)| {
            let (group_id, artifact_id) = (group.named().cloned(), artifact.cloned());
            let entity =
                RuleEntity { group_id, artifact_id, rule_type: rule.name().into(), configuration: config.into() };
            self.json(format!("{folder}/rules/{rule}.{kind}"), &entity)
        })
    }

    fn version(&mut self, folder: &str, artifact: &ArtifactEntity, version: &Version) -> io::Result<()> {
        let entity = VersionEntity {
            global_id: version.global_id,
            group_id: artifact.group_id.clone(),
            artifact_id: artifact.artifact_id.clone(),
            version: version.id.clone(),
            version_order: version.order,
            state: Some(version.state),
            content_id: version.content.id,
            artifact_type: None,
            texts: (&version.metadata).into(),
            audit: (&version.stamps).into(),
        };
        self.json(format!("{folder}/versions/{}.ArtifactVersion", version.id), &entity)?;
        for comment in version.comments.iter().cloned() {
            let entity = CommentEntity {
                global_id: version.global_id,
                comment_id: comment.id,
                owner: Some(comment.owner),
                created_on: comment.created_on,
                value: Some(comment.value),
            };
            self.comments += 1;
            self.json(format!("comments/{}.Comment", self.comments), &entity)?;
        }
        Ok(())
    }

    fn json(&mut self, name: String, entity: &impl Serialize) -> io::Result<()> {
        self.entry(name + ".json", &serde_json::to_vec(entity)?)
    }

    fn entry(&mut self, name: String, bytes: &[u8]) -> io::Result<()> {
        // Java reads a streamed entry only if it is deflated.
        let options = SimpleFileOptions::default()
            .compression_method(zip::CompressionMethod::Deflated)
            .compression_level(Some(2));
        self.zip.start_file(name, options)?;
        self.zip.write_all(bytes)
    }
}

impl<W: Write> Write for Gate<'_, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.closed.get() { Ok(bytes.len()) } else { self.out.write(bytes) }
    }

    fn flush(&mut self) -> io::Result<()> {
        if self.closed.get() { Ok(()) } else { self.out.flush() }
    }
}

fn content_entity(content: &Content, artifact_type: &str) -> io::Result<ContentEntity> {
    let hash = |hash: &dyn Display| {
        Some(if content.provisional { format!("{DRAFT_HASH}{}", content.id) } else { hash.to_string() })
    };
    let references = Some(&content.references).filter(|references| !references.is_empty());
    Ok(ContentEntity {
        content_id: content.id,
        canonical_hash: hash(&content.canonical_hash),
        content_hash: hash(&content.hash),
        artifact_type: Some(artifact_type.into()),
        content_type: Some(content.media_type.clone()),
        serialized_references: references.map(serde_json::to_string).transpose()?,
    })
}
