//! Finds the files that a file's references stand for. Nothing is fetched from a network.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use cardex_formats::{ArtifactType, syntax};
use cardex_runtime::files::media_type_of;
use percent_encoding::percent_decode_str;

use crate::documents::{Loaded, Source};

/// Paths that it hands out are canonical.
pub struct Neighbours {
    /// Files that have not been asked what they call themselves, since few references need that.
    unread: Vec<PathBuf>,
    listed_folders: HashSet<PathBuf>,
    read: HashSet<PathBuf>,
    /// By an Avro type's full name, or a JSON Schema's `$id`.
    by_own_name: HashMap<String, Vec<PathBuf>>,
}

impl Neighbours {
    /// Besides these files, it looks in the folder of the one that refers.
    pub fn among(sources: &[Source]) -> Self {
        let (listed_folders, read, by_own_name) = Default::default();
        Self { unread: sources.iter().map(|source| source.path.clone()).collect(), listed_folders, read, by_own_name }
    }

    /// Each name that leads to another file, once and without its fragment.
    pub fn resolve(&mut self, from: &Path, artifact_type: ArtifactType, names: &[String]) -> Vec<(String, PathBuf)> {
        let Some(from) = (!names.is_empty()).then(|| from.canonicalize().ok()).flatten() else { return Vec::new() };
        let mut seen = HashSet::new();
        let files = names.iter().filter_map(|name| name.split('#').next()).filter(|name| seen.insert(*name));
        let found = files.filter_map(|name| Some((name.to_owned(), self.find(from.parent()?, artifact_type, name)?)));
        found.filter(|(_, path)| *path != from).collect()
    }

    fn find(&mut self, folder: &Path, artifact_type: ArtifactType, name: &str) -> Option<PathBuf> {
        if artifact_type == ArtifactType::Avro || name.contains(':') {
            self.read_own_names(folder);
            let shared_parts =
                |path: &&PathBuf| path.iter().zip(folder).take_while(|(this, that)| this == that).count();
            return self.by_own_name.get(name)?.iter().max_by_key(shared_parts).cloned();
        }
        // These languages name a file from the root of its project, which is some folder above.
        let is_rooted = matches!(artifact_type, ArtifactType::Protobuf | ArtifactType::Thrift);
        let name = percent_decode_str(name).decode_utf8().ok()?;
        let mut candidates =
            folder.ancestors().take(if is_rooted { usize::MAX } else { 1 }).map(|base| base.join(&*name));
        candidates.find(|path| is_document(path))?.canonicalize().ok()
    }

    fn read_own_names(&mut self, folder: &Path) {
        if self.listed_folders.insert(folder.into()) {
            self.unread.extend(folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()));
        }
        self.unread.sort();
        for path in self.unread.drain(..).filter(|path| is_document(path)).filter_map(|path| path.canonicalize().ok()) {
            if let Some(name) = self.read.insert(path.clone()).then(|| own_name(&path)).flatten() {
                self.by_own_name.entry(name).or_default().push(path);
            }
        }
    }
}

/// The type of a file that has none of its own, given that of one that refers to it.
pub fn type_of_part(referrer: ArtifactType) -> ArtifactType {
    use ArtifactType::*;
    match referrer {
        Avro | Protobuf | Thrift | Xsd => referrer,
        Wsdl => Xsd,
        _ => JsonSchema,
    }
}

fn is_document(path: &Path) -> bool {
    media_type_of(path).is_some() && path.is_file()
}

fn own_name(path: &Path) -> Option<String> {
    let file = Loaded::file(path).ok()?;
    let root = syntax::json_or_yaml(&syntax::text(&file.bytes).ok()?).ok()?;
    match root["$id"].as_str() {
        Some(id) => Some(id.trim_end_matches('#').into()),
        None => ArtifactType::Avro.analyze(&file.document()).ok()?.description.name.map(Into::into),
    }
}
