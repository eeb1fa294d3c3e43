//! Reads the entries of a ZIP file within limits. Nothing is ever written under an entry's name.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use cardex_formats::syntax;
use serde::de::DeserializeOwned;
use zip::ZipReadOptions;
use zip::read::OwnedZipFileEntry;
use zip::unstable::read::ZipIterable;

use super::entities::*;
use super::extras::{self, Extra};
use super::{Summary, malformed};
use crate::ids::quoted;
use crate::{Error, ErrorKind, Result};

const ENTRY_LIMIT: usize = 10_000_000;
const ENTRY_BYTES_LIMIT: u64 = 50 << 20;
/// An archive may unpack to this many times its size, or to the allowance if that is more.
const RATIO_LIMIT: u64 = 100;
const ALLOWANCE: u64 = 256 << 20;
/// Most entries are small, and each is sought.
const BUFFER_BYTES: usize = 1024;

/// An entry that has not been unpacked.
pub type Packed = OwnedZipFileEntry;

#[derive(Default)]
pub struct Entities {
    pub contents: HashMap<i64, (ContentEntity, Packed)>,
    pub global_rules: Vec<GlobalRuleEntity>,
    pub groups: Vec<GroupEntity>,
    pub artifacts: Vec<ArtifactEntity>,
    pub versions: Vec<VersionEntity>,
    pub rules: Vec<RuleEntity>,
    pub branches: Vec<BranchEntity>,
    pub comments: Vec<CommentEntity>,
    pub extras: Vec<Extra>,
    pub summary: Summary,
}

/// A cursor of its own in the file.
pub struct Unpacker(BufReader<File>);

impl Unpacker {
    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self(BufReader::with_capacity(BUFFER_BYTES, File::open(path).map_err(Error::internal)?)))
    }

    /// The sizes that the archive states have been checked, so an entry must keep to its own.
    pub fn bytes(&mut self, entry: &Packed) -> Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(entry.size() as usize);
        let file = entry.as_ref().with_reader(&mut self.0, ZipReadOptions::default());
        let length = file.and_then(|file| Ok(file.take(entry.size() + 1).read_to_end(&mut bytes)?));
        if length.map_err(|error| in_entry(entry, error))? as u64 != entry.size() {
            return Err(in_entry(entry, "it does not have the size that the archive states"));
        }
        Ok(bytes)
    }

    fn json<T: DeserializeOwned>(&mut self, entry: &Packed) -> Result<T> {
        let bytes = self.bytes(entry)?;
        if syntax::json_too_deep(&bytes) {
            return Err(in_entry(entry, format_args!("it nests deeper than the limit of {}", syntax::MAX_DEPTH)));
        }
        serde_json::from_slice(&bytes).map_err(|error| in_entry(entry, error))
    }
}

/// Reads everything but the bytes of content. Entries may come in any order.
pub fn unpack(path: &Path) -> Result<Entities> {
    let file = File::open(path).map_err(Error::internal)?;
    let size = file.metadata().map_err(Error::internal)?.len();
    let not_zip = |error| malformed(format_args!("it is not a sound ZIP file ({error})"));
    let mut directory =
        ZipIterable::try_new(BufReader::with_capacity(BUFFER_BYTES, file), Default::default()).map_err(not_zip)?;
    if directory.len() > ENTRY_LIMIT {
        return Err(too_large(format!("has more entries than the limit of {ENTRY_LIMIT}")));
    }
    check_entries(directory.files().map_err(not_zip)?.map(|entry| entry.map(Packed::from).map_err(not_zip)), size)?;

    let (mut file, mut found) = (Unpacker::open(path)?, Entities::default());
    let (mut contents, mut data, mut known) = (Vec::new(), HashMap::new(), false);
    for entry in directory.files().map_err(not_zip)? {
        let entry = Packed::from(entry.map_err(not_zip)?);
        let name = name_of(&entry);
        // The kind is the next-to-last dot part.
        let mut parts = name.rsplitn(3, '.');
        let (extension, kind, stem) =
            (parts.next(), parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
        match kind {
            _ if entry.is_dir() || name.starts_with("__MACOSX/") => continue,
            _ if name.starts_with(extras::PREFIX) => found.extras.extend(file.json::<Vec<Extra>>(&entry)?),
            "Content" if extension == Some("data") => drop(data.insert(stem.to_owned(), entry)),
            "Content" => contents.push((stem.to_owned(), file.json::<ContentEntity>(&entry)?)),
            "Manifest" => {}
            "GlobalRule" => found.global_rules.push(file.json(&entry)?),
            "Group" => found.groups.push(file.json(&entry)?),
            "Artifact" => found.artifacts.push(file.json(&entry)?),
            "ArtifactVersion" => found.versions.push(file.json(&entry)?),
            "GroupRule" | "ArtifactRule" => found.rules.push(file.json(&entry)?),
            "Branch" => found.branches.push(file.json(&entry)?),
            "Comment" => found.comments.push(file.json(&entry)?),
            _ => {
                found.summary.leave_out(if kind == "ContractRule" {
                    "data contract rules"
                } else {
                    "entries of unknown kinds"
                });
                continue;
            }
        }
        known = true;
    }
    for (stem, content) in contents {
        let (id, packed) = (content.content_id, data.remove(&stem));
        let packed = packed.ok_or_else(|| malformed(format_args!("the bytes of content {id} are missing")))?;
        if found.contents.insert(id, (content, packed)).is_some() {
            return Err(malformed(format_args!("it has content {id} twice")));
        }
    }
    if known { Ok(found) } else { Err(malformed("it holds nothing that a registry exports")) }
}

/// Refuses a bomb on its own word, before anything is unpacked.
fn check_entries(entries: impl Iterator<Item = Result<Packed>>, archive_bytes: u64) -> Result<()> {
    let (mut total, limit) = (0, ALLOWANCE.max(archive_bytes.saturating_mul(RATIO_LIMIT)));
    for entry in entries {
        let entry = entry?;
        if entry.name_raw().starts_with(b"/") || entry.enclosed_name().is_none() {
            return Err(in_entry(&entry, "its path leaves the archive"));
        }
        if entry.size() > ENTRY_BYTES_LIMIT {
            let name = quoted(&name_of(&entry));
            return Err(too_large(format!("has an entry, {name}, over the limit of {} MiB", ENTRY_BYTES_LIMIT >> 20)));
        }
        // Entries that share their packed bytes count each time.
        total += entry.size().max(entry.compressed_size().min(limit));
        if total > limit {
            let limit = format!("{RATIO_LIMIT} times its size, or {} MiB if that is more", ALLOWANCE >> 20);
            return Err(too_large(format!("unpacks past the limit of {limit}")));
        }
    }
    Ok(())
}

fn name_of(entry: &Packed) -> String {
    String::from_utf8_lossy(entry.name_raw()).into_owned()
}

fn in_entry(entry: &Packed, cause: impl std::fmt::Display) -> Error {
    malformed(format_args!("{}: {cause}", name_of(entry).escape_debug()))
}

fn too_large(what: String) -> Error {
    Error::new(ErrorKind::TooLarge, format!("the archive {what}"))
}
