//! Joins the entries of an archive into records that lack only their numbers.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::describe::describe;
use super::entities::*;
use super::extras::{Extra, Record};
use super::unpack::{Entities, Packed};
use super::{Summary, at, malformed};
use crate::records::*;
use crate::rules::{Rules, Upload};
use crate::*;

/// Ids stay exact in JSON, and leave room to count on.
const ID_RANGE: std::ops::Range<i64> = 0..1 << 53;
/// From 1970 to 9999, since the faces write a year with four digits.
const TIME_RANGE: std::ops::Range<Millis> = 0..253_370_764_800_000;

#[derive(Default)]
pub struct Records {
    pub global_rules: Rules,
    /// In order of creation, like the artifacts.
    pub groups: Vec<Group>,
    /// Each with its versions in order.
    pub artifacts: Vec<(Artifact, Vec<Version>)>,
    pub rows: Vec<TableEdit>,
    pub summary: Summary,
}

/// The records so far, with their places by the names that entries use.
#[derive(Default)]
struct Assembly {
    records: Records,
    groups: HashMap<GroupId, usize>,
    artifacts: HashMap<(GroupId, ArtifactId), usize>,
    versions: HashMap<i64, (usize, usize)>,
}

/// Also returns where the bytes of each digest are.
pub fn assemble(path: &Path, mut found: Entities, limits: &Limits) -> Result<(Records, Vec<(Digest, Packed)>)> {
    let mut assembly = Assembly::default();
    assembly.records.summary = found.summary;
    found.groups.into_iter().try_for_each(|group| assembly.add_group(group, limits))?;
    found.artifacts.into_iter().try_for_each(|artifact| assembly.add_artifact(artifact, limits))?;

    found.versions.sort_by_key(|version| (version.version_order, version.global_id));
    let stated = assembly.records.artifacts.len();
    let places = found.versions.iter().map(|version| assembly.place_of(version)).collect::<Result<Vec<_>>>()?;
    let usage = |(version, place): (&VersionEntity, &usize)| {
        (version.content_id, assembly.records.artifacts[*place].0.artifact_type)
    };
    let usages: Vec<_> = found.versions.iter().zip(&places).map(usage).collect();
    let mut distinct = Vec::from_iter(HashSet::<_>::from_iter(usages.iter().copied()));
    distinct.sort_unstable_by_key(|(id, _)| *id);
    let described = describe(path, &found.contents, &distinct, limits)?;
    for ((version, place), usage) in found.versions.into_iter().zip(places).zip(usages) {
        assembly.add_version(place, version, described[&usage].clone(), limits)?;
    }
    assembly.records.artifacts[stated..].iter_mut().for_each(take_metadata_of_versions);
    let blobs = distinct.iter().filter_map(|usage| Some((described[usage].blob, found.contents.remove(&usage.0)?.1)));
    let blobs = blobs.collect();

    for GlobalRuleEntity { rule_type, configuration } in found.global_rules {
        assembly.records.global_rules.set(rule_type.parse()?, &configuration).map_err(at("a global rule"))?;
    }
    found.rules.into_iter().try_for_each(|rule| assembly.add_rule(rule))?;
    found.branches.into_iter().try_for_each(|branch| assembly.add_branch(branch))?;
    found.comments.sort_by_key(|comment| comment.created_on);
    found.comments.into_iter().try_for_each(|comment| assembly.add_comment(comment))?;
    found.extras.into_iter().try_for_each(|extra| assembly.add_extra(extra))?;
    Ok((assembly.finish()?, blobs))
}

impl Records {
    fn times(&self) -> impl Iterator<Item = Millis> {
        let of_groups = self.groups.iter().map(|group| &group.stamps);
        let of_artifacts = self.artifacts.iter().flat_map(|(artifact, versions)| {
            let of_branches = artifact.branches.iter().map(|branch| &branch.stamps);
            versions.iter().map(|version| &version.stamps).chain(of_branches).chain([&artifact.stamps])
        });
        let of_bindings = self.rows.iter().filter_map(|row| match row {
            TableEdit::Binding(_, binding) => Some(&binding.as_ref()?.stamps),
            _ => None,
        });
        of_groups.chain(of_artifacts).chain(of_bindings).flat_map(|stamps| [stamps.created_on, stamps.modified_on])
    }
}

impl Assembly {
    fn add_group(&mut self, entity: GroupEntity, limits: &Limits) -> Result<()> {
        let Some(id) = entity.group_id.filter(|id| !id.is_default()) else { return Ok(()) };
        if self.groups.contains_key(&id) {
            return Err(malformed(format_args!("it has group '{id}' twice")));
        }
        let metadata = Metadata::from(entity.texts).checked(limits).map_err(at(format_args!("group '{id}'")))?;
        self.push_group(id, metadata, entity.audit.into());
        Ok(())
    }

    fn push_group(&mut self, id: GroupId, metadata: Metadata, stamps: Stamps) {
        self.groups.insert(id.clone(), self.records.groups.len());
        self.records.groups.push(Group { number: 0, id, metadata, rules: Rules::default(), stamps });
    }

    fn add_artifact(&mut self, entity: ArtifactEntity, limits: &Limits) -> Result<()> {
        let (group, id) = (entity.group_id.unwrap_or_default(), entity.artifact_id);
        let name = EntryName::new(&group, &id, None);
        if self.artifacts.insert((group.clone(), id.clone()), self.records.artifacts.len()).is_some() {
            return Err(malformed(format_args!("it has {name} twice")));
        }
        let mut artifact = Artifact::new(0, group, id, entity.artifact_type, entity.audit.into());
        artifact.metadata = Metadata::from(entity.texts).checked(limits).map_err(at(name))?;
        if !artifact.group.is_default() && !self.groups.contains_key(&artifact.group) {
            self.push_group(artifact.group.clone(), Metadata::default(), artifact.stamps.clone());
        }
        self.records.artifacts.push((artifact, Vec::with_capacity(1)));
        Ok(())
    }

    /// The place of a version's artifact. In the 2.x layout its first version stands for it.
    fn place_of(&mut self, version: &VersionEntity) -> Result<usize> {
        let (group_id, artifact_id) = (version.group_id.clone(), version.artifact_id.clone());
        let (Err(_), Some(artifact_type)) = (self.place(&group_id, &artifact_id), version.artifact_type) else {
            return self.place(&group_id, &artifact_id);
        };
        let entity = ArtifactEntity {
            group_id,
            artifact_id,
            artifact_type,
            texts: Texts::default(),
            audit: version.audit.clone(),
        };
        self.add_artifact(entity, &Limits::default())?;
        Ok(self.records.artifacts.len() - 1)
    }

    fn add_version(
        &mut self,
        place: usize,
        entity: VersionEntity,
        mut content: Content,
        limits: &Limits,
    ) -> Result<()> {
        let (artifact, versions) = &mut self.records.artifacts[place];
        let (name, global_id) =
            (EntryName::new(&artifact.group, &artifact.id, Some(&entity.version)), entity.global_id);
        if !ID_RANGE.contains(&global_id) || !ID_RANGE.contains(&content.id) || entity.version_order > i32::MAX as u32 {
            return Err(malformed(format_args!("an id or the order of {name} is out of range")));
        }
        if self.versions.insert(global_id, (place, versions.len())).is_some() {
            return Err(malformed(format_args!("it has global id {global_id} twice")));
        }
        let state = entity.state.unwrap_or(State::Enabled);
        content.provisional &= state == State::Draft;
        versions.push(Version {
            number: 0,
            artifact: 0,
            id: entity.version,
            global_id,
            order: entity.version_order.max(versions.last().map_or(1, |last| last.order + 1)),
            state,
            branches: Vec::with_capacity(1),
            metadata: Metadata::from(entity.texts).checked(limits).map_err(at(name))?,
            comments: Vec::new(),
            stamps: entity.audit.into(),
            content,
            review: None,
        });
        Ok(())
    }

    fn add_rule(&mut self, rule: RuleEntity) -> Result<()> {
        let group = rule.group_id.clone().unwrap_or_default();
        let (rules, name) = match &rule.artifact_id {
            Some(id) => (&mut self.artifact(&rule.group_id, id)?.0.rules, EntryName::new(&group, id, None).to_string()),
            None => (&mut self.group(&group)?.rules, format!("group '{group}'")),
        };
        rules.set(rule.rule_type.parse()?, &rule.configuration).map_err(at(format_args!("a rule of {name}")))
    }

    fn add_branch(&mut self, entity: BranchEntity) -> Result<()> {
        let BranchEntity { branch_id: id, description, system_defined, .. } = entity;
        let (artifact, versions) = self.artifact(&entity.group_id, &entity.artifact_id)?;
        let name = format!("branch '{id}' of {}", EntryName::new(&artifact.group, &artifact.id, None));
        let mut places: HashMap<_, _> = entity.versions.iter().flatten().zip(1..).collect();
        if artifact.branches.iter().any(|branch| branch.id == id) {
            return Err(malformed(format_args!("it has {name} twice")));
        }
        for version in versions {
            // `latest` and `drafts` follow from the states, so only their order is taken.
            let place = places.remove(&version.id).filter(|_| !id.is_built_in() || id == built_in_branch(version));
            version.branches.extend(place.map(|place| (id.clone(), place)));
        }
        if let Some(version) = places.keys().min() {
            return Err(malformed(format_args!("{name} lists version '{version}', which is missing")));
        }
        let branch =
            Branch { system: system_defined || id.is_built_in(), id, description, stamps: entity.audit.into() };
        commands::add_branch(artifact, branch).map_err(at(name))
    }

    fn add_comment(&mut self, entity: CommentEntity) -> Result<()> {
        let (owner, value) = (entity.owner.unwrap_or_default(), entity.value.unwrap_or_default());
        let comment = Comment { id: entity.comment_id, owner, created_on: entity.created_on, value };
        self.version(entity.global_id)?.comments.push(comment);
        Ok(())
    }

    fn add_extra(&mut self, extra: Extra) -> Result<()> {
        match extra {
            Extra::Group(id, fields) => self.group(&id)?.restore(fields)?,
            Extra::Artifact(group, id, fields) => self.artifact(&Some(group), &id)?.0.restore(fields)?,
            Extra::Version(global_id, fields) => self.version(global_id)?.restore(fields)?,
            Extra::MediaType(global_id, media_type) => {
                Upload::check_media_type(&media_type).map_err(at(format_args!("global id {global_id}")))?;
                self.version(global_id)?.content.media_type = media_type.into();
            }
            Extra::Row(table, ..) if !is_exported(&table) => {
                self.records.summary.leave_out("records that are never imported")
            }
            Extra::Row(table, key, body) => {
                let unreadable = |cause| malformed(format_args!("the record {table}/{key}: {cause}"));
                self.records.rows.push(TableEdit::decode(&table, &key, Some(&body)).map_err(unreadable)?);
            }
        }
        Ok(())
    }

    fn finish(self) -> Result<Records> {
        let mut records = self.records;
        if let Some(time) = records.times().find(|time| !TIME_RANGE.contains(time)) {
            return Err(malformed(format_args!("the time {time} is out of range; it counts milliseconds since 1970")));
        }
        for (artifact, versions) in &mut records.artifacts {
            let mut ids = HashSet::new();
            if let Some(twin) = versions.iter().find(|version| !ids.insert(&version.id)) {
                return Err(malformed(format_args!(
                    "it has {} twice",
                    EntryName::new(&artifact.group, &artifact.id, Some(&twin.id))
                )));
            }
            artifact.branches.retain(|branch| !branch.id.is_built_in() || branch.description.is_some());
            complete_built_in_branches(versions);
        }
        records.groups.sort_by_key(|group| group.stamps.created_on);
        records.artifacts.sort_by_cached_key(|(artifact, _)| artifact.stamps.created_on);
        (records.summary.groups, records.summary.artifacts) = (records.groups.len(), records.artifacts.len());
        records.summary.versions = self.versions.len();
        Ok(records)
    }

    fn group(&mut self, id: &GroupId) -> Result<&mut Group> {
        let place = self.groups.get(id).ok_or_else(|| missing(format_args!("group '{id}'")))?;
        Ok(&mut self.records.groups[*place])
    }

    fn place(&self, group: &Option<GroupId>, id: &ArtifactId) -> Result<usize> {
        let key = (group.clone().unwrap_or_default(), id.clone());
        self.artifacts
            .get(&key)
            .copied()
            .ok_or_else(|| missing(format_args!("artifact {}", EntryName::new(&key.0, id, None))))
    }

    fn artifact(&mut self, group: &Option<GroupId>, id: &ArtifactId) -> Result<&mut (Artifact, Vec<Version>)> {
        self.place(group, id).map(|place| &mut self.records.artifacts[place])
    }

    fn version(&mut self, global_id: i64) -> Result<&mut Version> {
        let (artifact, version) =
            self.versions.get(&global_id).ok_or_else(|| missing(format_args!("global id {global_id}")))?;
        Ok(&mut self.records.artifacts[*artifact].1[*version])
    }
}

/// In the 2.x layout an artifact is what its newest version says.
fn take_metadata_of_versions((artifact, versions): &mut (Artifact, Vec<Version>)) {
    if let Some(newest) = versions.last() {
        artifact.metadata = newest.metadata.clone();
        (artifact.stamps.modified_by, artifact.stamps.modified_on) =
            (newest.stamps.owner.clone(), newest.stamps.created_on);
    }
}

fn built_in_branch(version: &Version) -> BranchId {
    if version.state == State::Draft { BranchId::DRAFTS } else { BranchId::LATEST }
}

/// Appends each version that the archive did not place on `latest` or `drafts`.
fn complete_built_in_branches(versions: &mut [Version]) {
    let mut last = versions.iter().flat_map(|version| &version.branches).map(|(_, place)| *place).max().unwrap_or(0);
    for version in versions.iter_mut().filter(|version| !version.branches.iter().any(|(id, _)| id.is_built_in())) {
        last += 1;
        version.branches.push((built_in_branch(version), last));
    }
}

fn missing(what: impl std::fmt::Display) -> Error {
    malformed(format_args!("an entry belongs to {what}, which is missing"))
}
