//! Reads the documents to publish, and keeps apart those whose names would give one id.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use cardex_catalog::slug;
use cardex_formats::ArtifactType;

use super::report::Report;
use crate::documents::{self, Loaded, Source};

pub struct Planned {
    pub document: Loaded,
    pub artifact_type: ArtifactType,
    /// What to make the id from, where the document's own name will not do.
    pub name: Option<String>,
    /// Without its extension. Standard input has none.
    pub file_name: Option<String>,
}

/// What cannot be published goes to the report.
pub fn plan(sources: &[Source], stated: Option<ArtifactType>, report: &Report) -> Vec<Planned> {
    let (mut planned, mut names) = (Vec::new(), Vec::new());
    for source in sources {
        let document = match Loaded::file(&source.path) {
            Ok(document) => document,
            Err(error) => {
                report.unreadable(&source.path, &error);
                continue;
            }
        };
        match document.artifact_type(stated) {
            Ok(Some(artifact_type)) => {
                let own_name =
                    artifact_type.analyze(&document.document()).ok().and_then(|analysis| analysis.description.name);
                names.push(candidate_names(own_name.as_deref(), &source.path));
                let file_name =
                    source.path.file_stem().map(|stem| stem.to_string_lossy().into_owned()).filter(|stem| stem != "-");
                planned.push(Planned { document, artifact_type, name: None, file_name });
            }
            Ok(None) if source.found => report.skipped(&document),
            Ok(None) => report.refused(&document, documents::unknown_type().message, Vec::new()),
            Err(problem) => report.refused(&document, problem.message.clone(), vec![problem]),
        }
    }
    let contents: Vec<_> = planned.iter().map(|one| one.document.bytes.as_slice()).collect();
    let chosen = choose(&names, &contents);
    for ((one, mut names), choice) in planned.iter_mut().zip(names).zip(chosen) {
        one.name = (choice > 0).then(|| names.swap_remove(choice));
    }
    planned
}

/// The document's own name, then its file name, then that with ever more of its path.
fn candidate_names(own_name: Option<&str>, path: &Path) -> Vec<String> {
    let mut names = Vec::from_iter(own_name.map(slug).filter(|name| !name.is_empty()));
    let mut tail = String::new();
    for part in path.with_extension("").iter().rev().filter(|part| *part != ".well-known") {
        tail = slug(&format!("{} {tail}", part.to_string_lossy()));
        names.push(tail.clone());
    }
    names.push(slug(&path.to_string_lossy()));
    names.retain(|name| !name.is_empty());
    names
}

/// For each document, the first of its names that no different document takes.
fn choose(names: &[Vec<String>], contents: &[&[u8]]) -> Vec<usize> {
    let mut chosen = vec![0; names.len()];
    loop {
        let mut takers = HashMap::<_, Vec<usize>>::new();
        for (document, choice) in chosen.iter().enumerate() {
            takers.entry(names[document].get(*choice)).or_default().push(document);
        }
        let mut moved = false;
        for sharing in takers.values().filter(|sharing| sharing.len() > 1) {
            if sharing.iter().map(|document| contents[*document]).collect::<HashSet<_>>().len() == 1 {
                continue;
            }
            for &document in sharing {
                let has_another = chosen[document] + 1 < names[document].len();
                chosen[document] += usize::from(has_another);
                moved |= has_another;
            }
        }
        if !moved {
            return chosen;
        }
    }
}
