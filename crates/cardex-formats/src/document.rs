//! What a format is handed.

use std::collections::{HashMap, VecDeque};

/// How many documents one document may reach through references.
pub const REFERENCE_LIMIT: usize = 1000;

/// A document's bytes as they were published, with everything that it refers to.
#[derive(Clone, Copy, Debug)]
pub struct Document<'a> {
    pub bytes: &'a [u8],
    /// The publisher's word for the syntax. It is a hint: people label YAML as JSON and the reverse.
    pub media_type: &'a str,
    /// Every document reached through references, directly or not, each name once.
    pub references: &'a [Referenced<'a>],
}

/// A referenced document, under the name by which content refers to it.
#[derive(Clone, Copy, Debug)]
pub struct Referenced<'a> {
    pub name: &'a str,
    pub bytes: &'a [u8],
    pub media_type: &'a str,
}

impl<'a> Document<'a> {
    /// A document that refers to nothing.
    pub fn new(bytes: &'a [u8], media_type: &'a str) -> Self {
        Self { bytes, media_type, references: &[] }
    }
}

/// Names all that `direct` leads to, for [`Document::references`], nearest first and up to [`REFERENCE_LIMIT`].
///
/// Where one name stands for different documents, the farther is named by its path, as `city/kind.json` for the
/// `kind.json` of `city/city.json`.
pub fn name_references<T: Clone + PartialEq, E>(
    direct: Vec<(String, T)>,
    mut references_of: impl FnMut(&T) -> Result<Vec<(String, T)>, E>,
) -> Result<Vec<(String, T)>, E> {
    let (mut named, mut places) = (Vec::<(String, T)>::new(), HashMap::<String, usize>::new());
    let mut waiting: VecDeque<_> = direct.into_iter().map(|reference| (String::new(), reference)).collect();
    while let Some((folder, (mut name, target))) = waiting.pop_front().filter(|_| named.len() < REFERENCE_LIMIT) {
        if places.get(&name).is_some_and(|place| named[*place].1 != target) {
            name.insert_str(0, &folder);
        }
        if !places.contains_key(&name) {
            let file = name.split('#').next().unwrap_or_default();
            let folder = &file[..file.rfind('/').map_or(0, |slash| slash + 1)];
            waiting.extend(references_of(&target)?.into_iter().map(|reference| (folder.to_owned(), reference)));
            places.insert(name.clone(), named.len());
            named.push((name, target));
        }
    }
    Ok(named)
}
