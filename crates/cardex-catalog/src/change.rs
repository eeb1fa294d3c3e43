//! What a command decides: edits to apply together, and the log entry that goes with them.

use std::sync::Arc;

use bytes::Bytes;
use cardex_formats::ArtifactType;

use crate::records::*;
use crate::{Caller, Digest, GroupId, Reader, View};

/// It touches nothing itself, and reads go on seeing the view as it was. A change with no edits is not logged.
pub(crate) struct Change<'a> {
    pub view: &'a View,
    pub caller: &'a Caller,
    pub now: Millis,
    /// Raise one to give out a number or an id.
    pub counters: Counters,
    decided: Decided,
}

#[derive(Default)]
pub(crate) struct Decided {
    pub edits: Vec<Edit>,
    pub contents: Vec<(Digest, Bytes)>,
    pub action: &'static str,
    pub subject: String,
    /// For the audit trail. It never holds content or metadata, which must be erasable.
    pub detail: String,
}

impl<'a> Change<'a> {
    pub fn new(view: &'a View, caller: &'a Caller) -> Self {
        Self { view, caller, now: now(), counters: view.counters(), decided: Decided::default() }
    }

    pub fn reader(&self) -> Reader<'a> {
        self.view.reader(self.caller)
    }

    /// Says what was done to what, such as `version.create` to `group/id@1.0.0`.
    pub fn log(&mut self, action: &'static str, subject: impl ToString) {
        (self.decided.action, self.decided.subject) = (action, subject.to_string());
    }

    pub fn log_detail(&mut self, detail: impl ToString) {
        self.decided.detail = detail.to_string();
    }

    pub fn created(&self) -> Stamps {
        let name = &self.caller.name;
        Stamps { owner: name.clone(), created_on: self.now, modified_by: name.clone(), modified_on: self.now }
    }

    pub fn modified(&self, stamps: &Stamps) -> Stamps {
        Stamps { modified_by: self.caller.name.clone(), modified_on: self.now, ..stamps.clone() }
    }

    /// A group that is yet to be put.
    pub fn new_group(&mut self, id: GroupId, metadata: Metadata) -> Group {
        self.counters.group += 1;
        Group { number: self.counters.group, id, metadata, rules: Default::default(), stamps: self.created() }
    }

    /// An artifact that is yet to be put.
    pub fn new_artifact(&mut self, group: GroupId, id: crate::ArtifactId, artifact_type: ArtifactType) -> Artifact {
        self.counters.artifact += 1;
        Artifact::new(self.counters.artifact, group, id, artifact_type, self.created())
    }

    pub fn put_group(&mut self, group: Group) -> Arc<Group> {
        let group = Arc::new(group);
        self.edit(Edit::Group(group.number, Some(group.clone())));
        group
    }

    pub fn put_artifact(&mut self, artifact: Artifact) -> Arc<Artifact> {
        let artifact = Arc::new(artifact);
        self.edit(Edit::Artifact(artifact.number, Some(artifact.clone())));
        artifact
    }

    pub fn put_version(&mut self, version: Version) -> Arc<Version> {
        let version = Arc::new(version.compacted());
        self.edit(Edit::Version(version.number, Some(version.clone())));
        version
    }

    /// Puts `new` as modified, unless it is as `old` was.
    pub fn update_group(&mut self, old: &Group, new: Group) {
        if new != *old {
            self.put_group(Group { stamps: self.modified(&new.stamps), ..new });
        }
    }

    /// Puts `new` as modified, unless it is as `old` was.
    pub fn update_artifact(&mut self, old: &Artifact, new: Artifact) {
        if new != *old {
            self.put_artifact(Artifact { stamps: self.modified(&new.stamps), ..new });
        }
    }

    /// Puts `new` as modified, unless it is as `old` was.
    pub fn update_version(&mut self, old: &Version, new: Version) {
        if new != *old {
            self.put_version(Version { stamps: self.modified(&new.stamps), ..new });
        }
    }

    /// `None` removes the row.
    pub fn set_row<T: Row>(&mut self, key: impl Into<String>, row: Option<T>) {
        self.edit(Edit::Table(T::edit(key.into(), row)));
    }

    /// Bytes are erased when the last version that uses them goes.
    pub fn keep_content(&mut self, blob: Digest, bytes: Bytes) {
        if !self.view.uses_blob(&blob) {
            self.decided.contents.push((blob, bytes));
        }
    }

    /// A record may be edited once in a change.
    pub fn edit(&mut self, edit: Edit) {
        self.decided.edits.push(edit);
    }

    pub fn edits(&self) -> &[Edit] {
        &self.decided.edits
    }

    /// `None` if nothing changes.
    pub fn finish(mut self) -> Option<Decided> {
        if self.decided.edits.is_empty() {
            return None;
        }
        debug_assert!(!self.decided.action.is_empty(), "every change is logged");
        if self.counters != self.view.counters() {
            self.set_row(SINGLE_ROW, Some(self.counters));
        }
        Some(self.decided)
    }
}
