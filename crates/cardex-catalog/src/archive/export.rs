//! Chooses what goes into an archive, as of one view.

use std::collections::HashMap;
use std::sync::Arc;

use cardex_formats::ArtifactType;
use cardex_store::Store;
use serde::{Deserialize, Serialize};

use super::Summary;
use super::extras::{Extra, Record};
use crate::records::{Group, Version};
use crate::*;

/// The types that Apicurio 3.3 has. Any other is ours alone.
const APICURIO_TYPES: &str = "AGENT_CARD ASYNCAPI AVRO GRAPHQL ICEBERG_TABLE ICEBERG_VIEW JSON KCONNECT MCP_TOOL \
    MODEL_SCHEMA ODCS_CONTRACT OPENAPI OPENRPC PROMPT_TEMPLATE PROTOBUF THRIFT WSDL XML XSD";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Selection {
    /// Only this group, and nothing that holds for the whole registry.
    pub group: Option<GroupId>,
    /// Only what Apicurio can import.
    pub for_apicurio: bool,
}

/// An archive that is yet to be written.
pub struct Export {
    pub summary: Summary,
    pub(super) view: Arc<View>,
    pub(super) store: Arc<Store>,
    pub(super) selection: Selection,
    pub(super) exported_by: String,
    pub(super) groups: Vec<Arc<Group>>,
    pub(super) artifacts: Vec<Arc<ArtifactEntry>>,
    /// The first holder of each content id.
    pub(super) contents: Vec<Arc<VersionEntry>>,
    pub(super) extras: Vec<Extra>,
}

impl Catalog {
    pub async fn export(&self, caller: &Caller, selection: Selection) -> Result<Export> {
        let view = self.fresh_view().await?;
        view.reader(caller).may_export(&selection)?;
        let (store, exported_by) = (self.store.clone(), caller.name.to_string());
        let (summary, groups, artifacts, contents, extras) = Default::default();
        let export = Export { summary, view, store, selection, exported_by, groups, artifacts, contents, extras };
        Ok(tokio::task::spawn_blocking(|| export.filled()).await?)
    }
}

impl Reader<'_> {
    pub(super) fn may_export(&self, selection: &Selection) -> Result<()> {
        self.require(Action::Administer, Resource::Registry)?;
        selection.group.iter().filter_map(GroupId::named).try_for_each(|id| self.group(id).map(drop))
    }
}

impl Export {
    fn filled(mut self) -> Self {
        let (view, only) = (self.view.clone(), self.selection.group.clone());
        let is_chosen = |group: &GroupId| only.as_ref().is_none_or(|only| only == group);
        for group in view.groups.iter().filter(|group| is_chosen(&group.id)) {
            self.add_extra(group.extra_fields().map(|fields| Extra::Group(group.id.clone(), fields)));
            self.groups.push(group.clone());
        }
        let mut holders = HashMap::new();
        for entry in view.artifacts.iter().filter(|entry| is_chosen(&entry.scope.group)) {
            let Scope { group, id, artifact_type, retired, .. } = &*entry.scope;
            if self.selection.for_apicurio && (*retired || !is_in_apicurio(*artifact_type)) {
                self.summary
                    .leave_out(format!("{} artifacts", if *retired { "retired" } else { artifact_type.name() }));
                continue;
            }
            self.add_extra(
                entry.artifact.extra_fields().map(|fields| Extra::Artifact(group.clone(), id.clone(), fields)),
            );
            self.artifacts.push(entry.clone());
            for version in view.versions_of(entry.artifact.number) {
                let holder = *holders.entry(version.version.content.id).or_insert(version);
                self.add_version(&version.version, &holder.version);
            }
        }
        for (table, key, body) in view.tables.exported().into_iter().filter(|_| only.is_none()) {
            self.add_extra(Some(Extra::Row(table.into(), key.into(), body)));
        }
        self.contents.extend(holders.into_values().cloned());
        self.contents.sort_by_cached_key(|holder| holder.version.content.id);
        (self.summary.groups, self.summary.artifacts) = (self.groups.len(), self.artifacts.len());
        self
    }

    fn add_version(&mut self, version: &Version, holder: &Version) {
        self.summary.versions += 1;
        self.add_extra(version.extra_fields().map(|fields| Extra::Version(version.global_id, fields)));
        let media_type = Some(&version.content.media_type).filter(|own| **own != holder.content.media_type);
        self.add_extra(media_type.map(|own| Extra::MediaType(version.global_id, own.to_string())));
    }

    fn add_extra(&mut self, extra: Option<Extra>) {
        match extra {
            Some(extra) if !self.selection.for_apicurio => self.extras.push(extra),
            Some(Extra::Row(table, ..)) => self.summary.leave_out(format!("records of {table}")),
            Some(Extra::MediaType(..)) => self.summary.leave_out("second media types of equal content"),
            Some(Extra::Group(_, fields) | Extra::Artifact(_, _, fields) | Extra::Version(_, fields)) => {
                fields.keys().for_each(|name| self.summary.leave_out(format!("{name} fields")))
            }
            None => {}
        }
    }
}

fn is_in_apicurio(artifact_type: ArtifactType) -> bool {
    APICURIO_TYPES.split(' ').any(|name| name == artifact_type.name())
}
