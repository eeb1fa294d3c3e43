//! What an entry is found by.

use std::borrow::Cow;

use cardex_formats::{Description, KeyKind, Part};
use cardex_search::{Document, Passage};
use url::Url;

use crate::ArtifactEntry;

/// `None` for an entry that cannot be discovered.
pub(super) fn of(entry: &ArtifactEntry) -> Option<Document<'_>> {
    let (scope, passages) = (&entry.scope, passages(entry));
    let (own, content) = (passages.first()?, entry.description()?);
    let given = [entry.artifact.metadata.name.as_deref(), content.title.as_deref(), content.name.as_deref()];
    let mut other_names: Vec<_> = given.into_iter().flatten().chain([&*scope.id]).collect();
    other_names.retain(|name| !reads_the_same(name, own.name));

    let urls = content.values(KeyKind::Url).chain(content.interfaces.iter().map(|interface| &*interface.url));
    let hosts = urls.filter_map(|url| Some(Url::parse(url).ok()?.host_str()?.to_owned()));
    let names = other_names.iter().copied().chain([own.name]).map(Cow::Borrowed);
    let names = names.chain(hosts.chain([scope.name().to_string()]).map(Cow::Owned)).collect();
    Some(Document { names, keywords: other_names.into_iter().chain(keywords(content)).collect(), passages })
}

/// Its own text, and then that of each skill or tool. An entry that cannot be discovered has none.
pub(crate) fn passages(entry: &ArtifactEntry) -> Vec<Passage<'_>> {
    let Some(content) = entry.description().filter(|_| !entry.scope.retired) else { return Vec::new() };
    let metadata = &entry.artifact.metadata;
    let name = metadata.name.as_deref().or(content.title.as_deref()).or(content.name.as_deref());
    let mut texts: Vec<_> = metadata.description.as_deref().into_iter().chain(content.text.as_deref()).collect();
    texts.dedup();
    let own = Passage { name: name.unwrap_or(&entry.scope.id), texts };
    [own].into_iter().chain(content.parts.iter().map(passage)).collect()
}

fn passage(part: Part<'_>) -> Passage<'_> {
    let name = if part.name.is_empty() { part.id } else { part.name };
    let id = Some(part.id).filter(|id| !reads_the_same(id, name));
    Passage { name, texts: [part.description].into_iter().chain(part.examples).chain(part.tags).chain(id).collect() }
}

/// The index keys that people would search for, such as fields and paths, unless the parts hold them already.
fn keywords(content: &Description) -> impl Iterator<Item = &str> {
    use KeyKind::*;
    let telling = |kind: KeyKind| match kind {
        Capability | InputMode | OutputMode | ProtocolBinding | ProtocolVersion | SecurityScheme | Url | Kind => false,
        Skill | Tool | Tag => content.parts.is_empty(),
        _ => true,
    };
    content.keys.iter().filter(move |(kind, _)| telling(*kind)).map(|(_, value)| value)
}

/// Whether they differ only in case and punctuation, as a name and its slug do.
fn reads_the_same(left: &str, right: &str) -> bool {
    let [left, right] = [left, right].map(|text| text.chars().filter(|letter| letter.is_alphanumeric()));
    left.flat_map(char::to_lowercase).eq(right.flat_map(char::to_lowercase))
}
