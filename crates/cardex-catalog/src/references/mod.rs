//! Follows references to the versions that they name.

mod cycles;
mod graph;
mod inbound;

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;

use bytes::Bytes;
use cardex_formats::{Document, REFERENCE_LIMIT, Referenced, name_references};
use compact_str::CompactString;

pub(crate) use self::cycles::on_cycles;
pub use self::graph::{Coordinates, Direction, Graph, Node};
pub use self::inbound::Use;
use crate::records::Reference;
use crate::{Catalog, Error, ErrorKind, Reader, Result, VersionEntry, VersionExpression, VersionPath};

/// How large they may be together.
const REFERENCED_BYTES_LIMIT: u64 = 100 << 20;

/// Everything that some references lead to, directly or not, nearest first.
#[derive(Clone, Default)]
pub(crate) struct Closure {
    /// A target that is absent or hidden from the caller is `None`.
    pub targets: Vec<(Reference, Option<Arc<VersionEntry>>)>,
    /// How many of the first targets the document names itself.
    pub direct: usize,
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
        let mut closure = Closure { targets: Vec::new(), direct: HashSet::<_>::from_iter(references).len() };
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

impl Closure {
    /// The targets that exist, under the names that a format is handed.
    fn named(&self) -> Result<Vec<(String, &VersionEntry)>> {
        let targets: HashMap<_, _> =
            self.targets.iter().filter_map(|(one, target)| Some((one, target.as_deref()?))).collect();
        let by_hash: HashMap<_, _> = targets.values().map(|target| (target.version.content.hash, *target)).collect();
        let resolve = |one: &Reference| Some((one.name.clone(), targets.get(one)?.version.content.hash));
        let direct = self.targets[..self.direct].iter().filter_map(|(one, _)| resolve(one)).collect();
        let named = name_references::<_, Error>(direct, |hash| {
            Ok(by_hash[hash].version.content.references.iter().filter_map(resolve).collect())
        });
        Ok(named?.into_iter().map(|(name, hash)| (name, by_hash[&hash])).collect())
    }
}

impl Catalog {
    /// Runs `work` off the request threads, on a version's content and all that the caller may see of its references.
    pub async fn with_document<T: Send + 'static>(
        &self,
        reader: Reader<'_>,
        entry: &VersionEntry,
        work: impl FnOnce(&Document) -> T + Send + 'static,
    ) -> Result<T> {
        let loaded = self.load_version(entry, &reader.closure(&entry.version.content.references)?).await?;
        Ok(tokio::task::spawn_blocking(move || loaded.with_document(work)).await?)
    }

    pub(crate) async fn load(&self, bytes: Bytes, media_type: &CompactString, closure: &Closure) -> Result<Loaded> {
        let mut loaded = Loaded::alone(bytes, media_type.clone());
        for (name, target) in closure.named()? {
            loaded.referenced.push((name, self.content(target).await?, target.version.content.media_type.clone()));
        }
        Ok(loaded)
    }

    /// A stored version, where `closure` is that of its references.
    pub(crate) async fn load_version(&self, entry: &VersionEntry, closure: &Closure) -> Result<Loaded> {
        self.load(self.content(entry).await?, &entry.version.content.media_type, closure).await
    }
}

impl Loaded {
    pub fn alone(bytes: Bytes, media_type: CompactString) -> Self {
        Self { bytes, media_type, referenced: Vec::new() }
    }

    pub fn with_document<T>(&self, work: impl FnOnce(&Document) -> T) -> T {
        let references: Vec<_> =
            self.referenced.iter().map(|(name, bytes, media_type)| Referenced { name, bytes, media_type }).collect();
        work(&Document { bytes: &self.bytes, media_type: &self.media_type, references: &references })
    }
}
