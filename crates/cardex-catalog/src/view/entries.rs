//! Records as the view holds them, and what each is found by.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use cardex_formats::{ArtifactType, Description, KeyKind};
use compact_str::CompactString;

use super::Summary;
use super::releases::Releases;
use crate::health::HealthChecks;
use crate::index::{Column, Fact, Folded, Item, SortKey, Term};
use crate::query::SortBy;
use crate::records::{Artifact, Group, Metadata, Stamps, Version};
use crate::trust::Check;
use crate::{ArtifactId, EntryName, GroupId, Settings, Visibility};

/// What an artifact shares with its versions: where it is, and what decides who may see it.
#[derive(Debug, PartialEq)]
pub struct Scope {
    pub group: GroupId,
    pub id: ArtifactId,
    pub artifact_type: ArtifactType,
    pub owner: CompactString,
    pub visibility: Visibility,
    pub retired: bool,
}

#[derive(Debug)]
pub struct ArtifactEntry {
    pub artifact: Arc<Artifact>,
    pub scope: Arc<Scope>,
    /// The version that is served when none is named.
    pub latest: Option<Arc<VersionEntry>>,
    pub summary: Summary,
    /// Worked out on first use, and for MCP servers only.
    pub(super) releases: OnceLock<Box<Releases>>,
}

#[derive(Debug)]
pub struct VersionEntry {
    pub version: Arc<Version>,
    pub scope: Arc<Scope>,
}

impl Scope {
    pub(crate) fn of(artifact: &Artifact, settings: &Settings) -> Self {
        Self {
            group: artifact.group.clone(),
            id: artifact.id.clone(),
            artifact_type: artifact.artifact_type,
            owner: artifact.stamps.owner.clone(),
            visibility: Visibility::of(artifact, settings),
            retired: artifact.retired,
        }
    }

    pub fn name(&self) -> EntryName {
        EntryName::new(&self.group, &self.id, None)
    }

    fn terms(&self, each: &mut impl FnMut(Term)) {
        each(Term::Group(&self.group));
        each(Term::Type(self.artifact_type));
        each(Term::Owner(&self.owner));
        each(match self.visibility {
            Visibility::Private => Term::PrivateTo(&self.owner),
            Visibility::Entitled | Visibility::Public => Term::Shown(Visibility::Entitled),
        });
        if self.visibility == Visibility::Public {
            each(Term::Shown(Visibility::Public));
        }
        if !self.retired {
            each(Term::Live);
        }
    }

    /// The content's index keys as labels, such as `agent_card:skill` with the value `translation`.
    fn key_labels(&self, description: &Description, each: &mut impl FnMut(&str, &str)) {
        for (kind, value) in description.keys.iter() {
            each(&format!("{}:{}", self.artifact_type, kind.name()), value);
        }
    }
}

impl ArtifactEntry {
    /// What the latest version says of itself.
    pub fn description(&self) -> Option<&Description> {
        self.latest.as_ref().map(|latest| &latest.version.content.description)
    }

    /// The name in the metadata, or else the content's own.
    pub fn display_name(&self) -> Option<&str> {
        self.artifact.metadata.name.as_deref().or_else(|| self.description()?.name.as_deref())
    }

    /// Like [`Self::display_name`], but a title in the content goes before its name.
    pub fn title(&self) -> Option<&str> {
        self.artifact.metadata.name.as_deref().or_else(|| self.title_in_content())
    }

    /// The content's own title or name, or else the name in the metadata, or else the id.
    pub fn own_title(&self) -> &str {
        let title = self.title_in_content().or(self.artifact.metadata.name.as_deref());
        title.filter(|title| !title.is_empty()).unwrap_or(&self.scope.id)
    }

    fn title_in_content(&self) -> Option<&str> {
        self.description().and_then(|own| own.title.as_deref().or(own.name.as_deref()))
    }

    /// The description in the metadata, or else the content's own.
    pub fn display_description(&self) -> Option<&str> {
        self.artifact.metadata.description.as_deref().or_else(|| self.description()?.text.as_deref())
    }
}

impl VersionEntry {
    pub fn name(&self) -> EntryName {
        EntryName::new(&self.scope.group, &self.scope.id, Some(&self.version.id))
    }
}

impl Item for Group {
    fn terms(&self, each: &mut impl FnMut(Term)) {
        each(Term::Live);
        each(Term::Id(&self.id));
        each(Term::Group(&self.id));
        each(Term::Owner(&self.stamps.owner));
    }

    fn labels(&self, each: &mut impl FnMut(&str, &str)) {
        own_labels(&self.metadata, each);
    }

    fn texts(&self, column: Column) -> Vec<Cow<'_, str>> {
        texts(column, &self.id, &self.metadata, None)
    }

    fn sort_key(&self, by: SortBy) -> SortKey<'_> {
        by_time(by, &self.stamps).unwrap_or(SortKey::Text(&self.id))
    }
}

impl Item for ArtifactEntry {
    fn terms(&self, each: &mut impl FnMut(Term)) {
        let scope = &self.scope;
        scope.terms(each);
        each(Term::Id(&scope.id));
        each(Term::Coordinates(&scope.group, &scope.id));
        let Some(description) = self.description().filter(|_| !scope.retired) else { return };
        each(Term::Discoverable(scope.artifact_type));
        if scope.artifact_type.found_as() != scope.artifact_type {
            each(Term::Discoverable(scope.artifact_type.found_as()));
        }
        if self.health_checks() == HealthChecks::Probes {
            each(Term::Probed);
        }
        let checks = self.latest.iter().flat_map(|latest| &latest.version.content.signatures);
        checks.filter_map(Check::vouched_by).for_each(|anchor| each(Term::VouchedBy(anchor)));
        for (kind, value) in description.keys.iter() {
            use KeyKind::*;
            if matches!(kind, Skill | Capability | InputMode | OutputMode | Tag | Parameter | Tool | Kind) {
                each(Term::Key(kind, value));
            }
            // A search for `text` also finds `text/plain`.
            if let (InputMode | OutputMode, Some((major_type, _))) = (kind, value.split_once('/')) {
                each(Term::Key(kind, major_type));
            }
        }
    }

    fn labels(&self, each: &mut impl FnMut(&str, &str)) {
        own_labels(&self.artifact.metadata, each);
        self.description().inspect(|description| self.scope.key_labels(description, each));
    }

    fn facts(&self) -> Vec<(Fact, CompactString)> {
        let (scope, own) = (&self.scope, self.description());
        let mut facts = vec![
            (Fact::Group, CompactString::new(&*scope.group)),
            (Fact::Type, scope.artifact_type.found_as().name().into()),
            (Fact::Version, own.and_then(|own| own.version.clone()).unwrap_or_default()),
        ];
        for interface in own.into_iter().flat_map(|own| &own.interfaces) {
            facts.push((Fact::ProtocolVersion, interface.protocol_version.clone()));
            facts.push((Fact::Binding, interface.protocol_binding.clone()));
        }
        for (key, value) in &self.artifact.metadata.labels {
            facts.extend([(Fact::LabelKey, key.into()), (Fact::Label(key.into()), value.into())]);
        }
        facts
    }

    fn texts(&self, column: Column) -> Vec<Cow<'_, str>> {
        let interfaces = self.description().into_iter().flat_map(|own| &own.interfaces);
        match column {
            Column::FoldedTitle => self.title().into_iter().map(folded).collect(),
            Column::FoldedOwnTitle => vec![folded(self.own_title())],
            Column::FoldedUrls => interfaces.map(|interface| folded(&interface.url)).collect(),
            _ => texts(column, &self.scope.id, &self.artifact.metadata, self.description()),
        }
    }

    fn sort_key(&self, by: SortBy) -> SortKey<'_> {
        let artifact = &self.artifact;
        by_time(by, &artifact.stamps).unwrap_or_else(|| match by {
            SortBy::GroupId => SortKey::Text(&artifact.group),
            SortBy::ArtifactType => SortKey::Text(artifact.artifact_type.name()),
            SortBy::Name => SortKey::Text(artifact.metadata.name.as_deref().unwrap_or(&artifact.id)),
            SortBy::Title => SortKey::Folded(Folded(self.title().unwrap_or_default())),
            SortBy::OwnTitle => SortKey::Folded(Folded(self.own_title())),
            _ => SortKey::Text(&artifact.id),
        })
    }
}

impl Item for VersionEntry {
    fn terms(&self, each: &mut impl FnMut(Term)) {
        let Version { artifact, id, content, .. } = &*self.version;
        self.scope.terms(each);
        each(Term::Of(*artifact));
        each(Term::Version(*artifact, id));
        each(Term::VersionId(id));
        each(Term::State(self.version.state));
        each(Term::GlobalId(self.version.global_id));
        each(Term::ContentId(content.id));
        if !content.provisional {
            each(Term::Hash(&content.hash));
            each(Term::CanonicalHash(&content.canonical_hash));
        }
        if content.provisional || content.blob != content.hash {
            each(Term::Blob(&content.blob));
        }
        content.description.values(KeyKind::RegistryName).for_each(|name| each(Term::Key(KeyKind::RegistryName, name)));
        content.references.iter().for_each(|target| each(Term::Refers(&target.group(), &target.artifact_id)));
        for link in &content.description.links {
            link.group.parse().iter().for_each(|group: &GroupId| each(Term::Links(group, &link.artifact)));
        }
    }

    fn labels(&self, each: &mut impl FnMut(&str, &str)) {
        own_labels(&self.version.metadata, each);
        self.scope.key_labels(&self.version.content.description, each);
    }

    fn texts(&self, column: Column) -> Vec<Cow<'_, str>> {
        texts(column, &self.scope.id, &self.version.metadata, Some(&self.version.content.description))
    }

    fn sort_key(&self, by: SortBy) -> SortKey<'_> {
        let version = &self.version;
        by_time(by, &version.stamps).unwrap_or(match by {
            SortBy::GroupId => SortKey::Text(&self.scope.group),
            SortBy::ArtifactId => SortKey::Text(&self.scope.id),
            SortBy::Version => SortKey::Text(&version.id),
            SortBy::Name => SortKey::Text(version.metadata.name.as_deref().unwrap_or(&version.id)),
            _ => SortKey::Number(version.global_id),
        })
    }
}

fn folded(text: &str) -> Cow<'static, str> {
    text.to_lowercase().into()
}

fn own_labels(metadata: &Metadata, each: &mut impl FnMut(&str, &str)) {
    metadata.labels.iter().for_each(|(key, value)| each(key, value));
}

fn by_time(by: SortBy, stamps: &Stamps) -> Option<SortKey<'static>> {
    match by {
        SortBy::CreatedOn => Some(SortKey::Number(stamps.created_on)),
        SortBy::ModifiedOn => Some(SortKey::Number(stamps.modified_on)),
        _ => None,
    }
}

fn prose(content: &Description) -> impl Iterator<Item = &str> {
    let parts = content.parts.iter();
    let parts =
        parts.flat_map(|part| [part.id, part.name, part.description].into_iter().chain(part.tags).chain(part.examples));
    let front_matter = [KeyKind::License, KeyKind::Compatibility].into_iter().flat_map(|kind| content.values(kind));
    content.text.as_deref().into_iter().chain(parts).chain(front_matter)
}

fn texts<'a>(
    column: Column,
    id: &'a str,
    metadata: &'a Metadata,
    content: Option<&'a Description>,
) -> Vec<Cow<'a, str>> {
    let (name, description) = (metadata.name.as_deref(), metadata.description.as_deref());
    match column {
        Column::Id => vec![id.into()],
        Column::Names => name.into_iter().chain([id]).map(Cow::Borrowed).collect(),
        Column::Description => description.into_iter().map(Cow::Borrowed).collect(),
        Column::FoldedProse => description.into_iter().chain(content.into_iter().flat_map(prose)).map(folded).collect(),
        Column::FoldedNames => {
            let own_names = content.into_iter().flat_map(|content| [content.name.as_deref(), content.title.as_deref()]);
            let mut names: Vec<_> = [Some(id), name].into_iter().chain(own_names).flatten().map(folded).collect();
            names.dedup();
            names
        }
        // Only artifacts are searched by these.
        Column::FoldedTitle | Column::FoldedOwnTitle | Column::FoldedUrls => Vec::new(),
    }
}
