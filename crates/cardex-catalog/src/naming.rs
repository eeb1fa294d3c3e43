//! Ids and versions for content whose publisher gave none.

use cardex_formats::{Description, KeyKind};

use crate::records::Number;
use crate::{VersionId, View};

const SLUG_LIMIT: usize = 128;

/// Lower-case ASCII words joined by hyphens. Other scripts are transliterated.
pub fn slug(name: &str) -> String {
    let ascii =
        deunicode::deunicode_with_tofu(&name[..name.floor_char_boundary(SLUG_LIMIT * 4)], " ").to_ascii_lowercase();
    let words: Vec<_> =
        ascii.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let mut slug = words.join("-");
    slug.truncate(SLUG_LIMIT);
    slug
}

/// Whether two documents that led to one id can be versions of one thing. Different agents do share names,
/// but then they have neither an address nor a skill in common.
pub(crate) fn related(older: &Description, newer: &Description) -> bool {
    let facts = |description: &'_ Description| -> std::collections::HashSet<String> {
        let urls = description.interfaces.iter().map(|interface| &*interface.url);
        // An endpoint is little but its address, which may change, so its kind is enough.
        let kinds = [KeyKind::Skill, KeyKind::Tool, KeyKind::RegistryName, KeyKind::Kind];
        kinds.into_iter().flat_map(|kind| description.values(kind)).chain(urls).map(str::to_owned).collect()
    };
    let (older, newer) = (facts(older), facts(newer));
    older.is_empty() || newer.is_empty() || !older.is_disjoint(&newer)
}

/// The order as text, or the next number that is free.
pub(crate) fn numbered_version(view: &View, artifact: Number, order: u32) -> VersionId {
    first_free(view, artifact, (order..).map(|number| number.to_string()))
}

/// The content's own version, with `+2`, `+3` and so on once that is taken.
pub(crate) fn own_version(view: &View, artifact: Number, own: &str) -> Option<VersionId> {
    let allowed = |letter: char| if letter.is_ascii_alphanumeric() || "._+-".contains(letter) { letter } else { '-' };
    let own: String = own.trim().chars().take(200).map(allowed).collect();
    own.parse::<VersionId>().ok()?;
    // A semantic version has one `+` at most.
    let stem = format!("{own}{}", if own.contains('+') { '.' } else { '+' });
    let newest =
        view.versions_of(artifact).next().and_then(|entry| entry.version.id.strip_prefix(&stem)?.parse::<u32>().ok());
    let repeats = (u64::from(newest.unwrap_or(1)) + 1..).map(|number| format!("{stem}{number}"));
    Some(first_free(view, artifact, std::iter::once(own).chain(repeats)))
}

fn first_free(view: &View, artifact: Number, candidates: impl Iterator<Item = String>) -> VersionId {
    let mut free = candidates.filter(|id| view.version(artifact, id).is_none());
    free.next().and_then(|id| id.parse().ok()).expect("the candidates are endless and valid")
}
