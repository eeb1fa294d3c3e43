//! Follows references to the versions that they name.

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;

use bytes::Bytes;
use cardex_formats::{Document, Referenced};
use compact_str::CompactString;

use crate::records::Reference;
use crate::{Catalog, Error, ErrorKind, Reader, Result, VersionEntry, VersionExpression, VersionPath};

/// How many documents one document may reach through references.
pub(crate) const REFERENCE_LIMIT: usize = 1000;
/// How large they may be together.
const REFERENCED_BYTES_LIMIT: u64 = 100 << 20;

/// Everything that some references lead to, directly or not, nearest first.
#[derive(Clone, Default)]
pub(crate) struct Closure {
    /// A target that is absent or hidden from the caller is `None`.
    pub targets: Vec<(Reference, Option<Arc<VersionEntry>>)>,
}

/// A document in memory, with all that it refers to.
#[derive(Clone)]
pub(crate) struct Loaded {
    pub bytes: Bytes,
    pub media_type: CompactString,
    referenced: Vec<(String, Bytes, CompactString)>,
}

impl<'a> Reader<'a> {
    /// The version that a reference names, if the caller may see it.
    pub fn target(&self, reference: &Reference) -> Option<&'a Arc<VersionEntry>> {
        let version = reference.version.clone().map_or(VersionExpression::LATEST, VersionExpression::Version);
        self.current_version(&VersionPath {
            group: reference.group(),
            artifact: reference.artifact_id.clone(),
            version,
        })
        .ok()
    }

    pub(crate) fn closure(&self, references: &[Reference]) -> Result<Closure> {
        let mut closure = Closure::default();
        let (mut seen, mut bytes) = (HashSet::new(), 0);
        let mut waiting = VecDeque::from_iter(references);
        while let Some(reference) = waiting.pop_front() {
            if !seen.insert(reference) {
                continue;
            }
            let target = self.target(reference);
            if let Some(target) = target {
                waiting.extend(&target.version.content.references);
                bytes += target.version.content.size;
            }
            closure.targets.push((reference.clone(), target.cloned()));
            if closure.targets.len() > REFERENCE_LIMIT || bytes > REFERENCED_BYTES_LIMIT {
                let limit = format!("{REFERENCE_LIMIT} documents or {} MiB", REFERENCED_BYTES_LIMIT >> 20);
                return Err(Error::new(
                    ErrorKind::TooLarge,
                    format!("the references lead to more than the limit of {limit}"),
                ));
            }
        }
        Ok(closure)
    }
}

impl PartialEq for Closure {
    fn eq(&self, other: &Self) -> bool {
        let hashes = |closure: &Self| -> Vec<_> {
            closure
                .targets
                .iter()
                .map(|(_, target)| target.as_ref().map(|target| target.version.content.hash))
                .collect()
        };
        hashes(self) == hashes(other)
    }
}

impl Catalog {
    /// Where two references share a name, the nearer one wins.
    pub(crate) async fn load(&self, bytes: Bytes, media_type: &CompactString, closure: &Closure) -> Result<Loaded> {
        let (mut referenced, mut names) = (Vec::new(), HashSet::new());
        for (reference, target) in &closure.targets {
            if let Some(target) = target.as_ref().filter(|_| names.insert(&reference.name)) {
                referenced.push((
                    reference.name.clone(),
                    self.content(target).await?,
                    target.version.content.media_type.clone(),
                ));
            }
        }
        Ok(Loaded { bytes, media_type: media_type.clone(), referenced })
    }

    /// A stored version, where `closure` is that of its references.
    pub(crate) async fn load_version(&self, entry: &VersionEntry, closure: &Closure) -> Result<Loaded> {
        self.load(self.content(entry).await?, &entry.version.content.media_type, closure).await
    }
}

impl Loaded {
    pub fn with_document<T>(&self, work: impl FnOnce(&Document) -> T) -> T {
        let references: Vec<_> =
            self.referenced.iter().map(|(name, bytes, media_type)| Referenced { name, bytes, media_type }).collect();
        work(&Document { bytes: &self.bytes, media_type: &self.media_type, references: &references })
    }
}
