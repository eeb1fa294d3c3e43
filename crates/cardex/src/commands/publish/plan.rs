//! Reads the documents to publish, and keeps apart those whose names would give one id.

use std::collections::{HashMap, VecDeque};

use cardex_formats::{ArtifactType, Problem};
use cardex_runtime::files::naming;

use super::report::Report;
use crate::documents::{Loaded, Source};
use crate::neighbours::{self, Neighbours};

pub struct Planned {
    pub document: Loaded,
    pub artifact_type: ArtifactType,
    /// What to make the id from, where the document's own name will not do.
    pub name: Option<String>,
    /// Without its extension. Standard input has none.
    pub file_name: Option<String>,
    /// The name of each reference, and the place of its target in the plan.
    pub needs: Vec<(String, usize)>,
    pub warnings: Vec<Problem>,
}

/// A document of a known type, and where it came from.
type Typed<'a> = (&'a Source, Loaded, ArtifactType);

/// What cannot be published goes to the report.
pub fn plan(sources: &[Source], stated: Option<ArtifactType>, report: &Report) -> Vec<Planned> {
    let (mut waiting, untyped) = read(sources, stated, report);
    let identity = |source: &Source| source.path.canonicalize().unwrap_or_else(|_| source.path.clone());
    let mut places: HashMap<_, _> = waiting.iter().enumerate().map(|(place, one)| (identity(one.0), place)).collect();
    let mut untyped: HashMap<_, _> = untyped.into_iter().map(|one| (identity(one.0), one)).collect();
    let (mut planned, mut names, mut neighbours) = (Vec::new(), Vec::new(), Neighbours::among(sources));
    while let Some((source, document, artifact_type)) = waiting.pop_front() {
        let analysis = artifact_type.analyze(&document.document()).unwrap_or_default();
        let (mut needs, mut warnings) = (Vec::new(), Vec::new());
        for (name, path) in neighbours.resolve(&source.path, artifact_type, &analysis.reference_names) {
            // A file of no type of its own is published because something refers to it.
            if let Some((source, document)) = untyped.remove(&path) {
                places.insert(path.clone(), planned.len() + 1 + waiting.len());
                waiting.push_back((source, document, neighbours::type_of_part(artifact_type)));
            }
            match places.get(&path) {
                Some(place) => needs.push((name, *place)),
                // A document cannot have a file uploaded merely by naming it.
                None => {
                    warnings.push(Problem::new("", format!("'{name}' is not among what is published; name it too")))
                }
            }
        }
        names.push(naming::candidates(analysis.description.name.as_deref(), &source.path));
        let file_name =
            source.path.file_stem().map(|stem| stem.to_string_lossy().into_owned()).filter(|stem| stem != "-");
        planned.push(Planned { document, artifact_type, name: None, file_name, needs, warnings });
    }
    for (source, document) in untyped.into_values() {
        match source.found {
            true => report.skipped(&document),
            false => report.refused(&document, document.unknown_type().message, Vec::new()),
        }
    }
    let contents: Vec<_> = planned.iter().map(|one| one.document.bytes.as_slice()).collect();
    let chosen = naming::choose(&names, &contents);
    for ((one, mut names), choice) in planned.iter_mut().zip(names).zip(chosen) {
        one.name = (choice > 0).then(|| names.swap_remove(choice));
    }
    planned
}

/// The documents of a known type, and the sound files of none.
fn read<'a>(
    sources: &'a [Source],
    stated: Option<ArtifactType>,
    report: &Report,
) -> (VecDeque<Typed<'a>>, Vec<(&'a Source, Loaded)>) {
    let (mut typed, mut untyped) = (VecDeque::new(), Vec::new());
    for source in sources {
        match Loaded::file(&source.path).map(|document| (document.artifact_type(stated), document)) {
            Ok((Ok(Some(artifact_type)), document)) => typed.push_back((source, document, artifact_type)),
            Ok((Ok(None), document)) => untyped.push((source, document)),
            Ok((Err(problem), document)) => report.refused(&document, problem.message.clone(), vec![problem]),
            Err(error) => report.unreadable(&source.path, &error),
        }
    }
    (typed, untyped)
}
