//! The documents below a folder on the server, as `cardex publish` would pick and name them.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use cardex_catalog::{Digest, Result};
use cardex_formats::{ArtifactType, Document};

use super::{Body, Item, Listing, unexpected};
use crate::files::{self, naming};
use crate::sources::pass::Pass;

pub(super) async fn list(pass: &Pass<'_>) -> Result<Listing> {
    let (root, view) = (PathBuf::from(&pass.source.terms.location), pass.around.catalog.view());
    let known = view.reader(&pass.source.caller).source_items(pass.id)?.map(|(key, _)| key.to_owned()).collect();
    tokio::task::spawn_blocking(move || walk(&root, &known)).await?
}

fn walk(root: &Path, known: &HashSet<String>) -> Result<Listing> {
    let unreadable = |cause: String| unexpected(format!("the folder cannot be read: {cause}"));
    // A tool that keeps a checkout may swap a link to it at any moment.
    let root = root.canonicalize().map_err(|error| unreadable(error.to_string()))?;
    let mut listing = Listing::new();
    let (mut newcomers, mut names, mut digests) = (Vec::new(), Vec::new(), Vec::new());
    for path in files::below(&root).map_err(|error| unreadable(format!("{error:#}")))? {
        let relative = path.strip_prefix(&root).ok().filter(|rest| *rest != "").unwrap_or(Path::new("."));
        let key = relative.to_string_lossy().into_owned();
        // Whoever can commit a link must not be able to publish the server's own files.
        if !path.canonicalize().is_ok_and(|target| target.starts_with(&root)) {
            listing.add(Item::new(key, Body::Unusable("it is a link that leads out of the folder".into())))?;
            continue;
        }
        if !known.contains(&key)
            && let Ok((bytes, media_type)) = files::read(&path)
            && let document = Document::new(&bytes, media_type)
            && let Some(Ok(analysis)) = ArtifactType::detect(&document).map(|detected| detected.analyze(&document))
        {
            newcomers.push(listing.items.len());
            names.push(naming::candidates(analysis.description.name.as_deref(), relative));
            digests.push(Digest::of(&[&bytes]));
        }
        listing.add(Item::new(key, Body::File(path)))?;
    }
    let chosen = naming::choose(&names, &digests.iter().map(|digest| &digest.0[..]).collect::<Vec<_>>());
    for ((place, names), choice) in newcomers.into_iter().zip(names).zip(chosen) {
        listing.items[place].name = names.into_iter().nth(choice);
    }
    Ok(listing)
}
