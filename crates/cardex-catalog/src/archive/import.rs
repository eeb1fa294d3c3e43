//! Imports an archive as one change, so that all of it appears or none.
//!
//! The slow parts run outside the writer: reading, describing, and storing the bytes, which nothing leads to as yet.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cardex_store::{CONTENTS_PER_CALL, Store};
use tokio::task::spawn_blocking;

use super::Summary;
use super::assemble::{Records, assemble};
use super::unpack::{Packed, Unpacker, unpack};
use crate::change::Change;
use crate::index::Term;
use crate::records::{Edit, GlobalRules, Group, SINGLE_ROW, TableEdit, Version};
use crate::settings::within;
use crate::*;

/// How much content is stored in one transaction.
const BATCH_BYTES: u64 = 8 << 20;

#[derive(Clone, Copy, Debug)]
pub struct ImportOptions {
    /// Refuses unless the catalog has no artifacts.
    pub require_empty: bool,
    pub preserve_global_ids: bool,
    pub preserve_content_ids: bool,
}

impl Catalog {
    /// Runs no rules. Nothing that exists is overwritten: an artifact or id that is taken refuses the whole archive.
    pub async fn import(&self, caller: &Caller, path: PathBuf, options: ImportOptions) -> Result<Summary> {
        let (view, store, path) = (self.fresh_view().await?, self.store.clone(), Arc::new(path));
        view.reader(caller).may_import(options)?;
        let file = path.clone();
        let (records, blobs) = spawn_blocking(move || -> Result<_> {
            let (records, blobs) = assemble(&file, unpack(&file)?, &view.settings().limits)?;
            records.check(&view, options)?;
            store_bytes(&store, &file, &blobs)?;
            Ok((records, blobs))
        })
        .await??;
        let summary = self
            .write(caller, move |change| {
                change.reader().may_import(options)?;
                records.check(change.view, options)?;
                Ok(records.put(change, options))
            })
            .await?;
        // The import stands, whatever happens now.
        if let Err(error) = self.settle_contents(path, blobs).await {
            tracing::error!(%error, "the content of an import could not be checked and described again");
        }
        Ok(summary)
    }

    async fn settle_contents(&self, path: Arc<PathBuf>, blobs: Vec<(Digest, Packed)>) -> Result<()> {
        // Until the commit no version held on to the bytes, so erasing another with the same ones may have taken them.
        let store = self.store.clone();
        spawn_blocking(move || store_bytes(&store, &path, &blobs)).await??;
        self.redescribe().await?;
        self.check_signatures_again(false).await
    }
}

impl Reader<'_> {
    /// What can be told before the archive is there.
    pub fn may_import(&self, options: ImportOptions) -> Result<()> {
        self.require(Action::Administer, Resource::Registry)?;
        self.view.settings().require_writable()?;
        if options.require_empty && self.view.artifacts.len() > 0 {
            let message =
                "the registry is not empty; requireEmptyRegistry=false (--merge) imports beside what is there";
            return Err(Error::new(ErrorKind::Conflict, message));
        }
        Ok(())
    }
}

impl Records {
    fn check(&self, view: &View, options: ImportOptions) -> Result<()> {
        let limits = &view.settings().limits;
        within(limits.artifacts, view.artifacts.len() + self.summary.artifacts, "artifacts")?;
        within(limits.versions, view.versions.len() + self.summary.versions, "versions")?;
        let taken = |what: &str, id: i64, header: &str| {
            let advice = format!("X-Registry-Preserve-{header}: false (--new-ids) gives out new ones");
            Err(Error::new(ErrorKind::Conflict, format!("{what} {id} is in use; {advice}")))
        };
        let in_use = |term| !view.versions.with(term).is_empty();
        for (artifact, versions) in &self.artifacts {
            within(limits.versions_per_artifact, versions.len(), "versions_per_artifact")?;
            if let Some(entry) = view.artifact(&artifact.group, &artifact.id) {
                return Err(Error::already_exists(Thing::Artifact, format_args!("artifact {}", entry.scope.name())));
            }
            for Version { global_id, content, .. } in versions {
                if options.preserve_global_ids && in_use(Term::GlobalId(*global_id)) {
                    return taken("global id", *global_id, "GlobalId");
                }
                if options.preserve_content_ids
                    && in_use(Term::ContentId(content.id))
                    && view.twin_id(content).is_none()
                {
                    return taken("content id", content.id, "ContentId");
                }
            }
        }
        Ok(())
    }

    fn put(mut self, change: &mut Change, options: ImportOptions) -> Summary {
        let view = change.view;
        let mut versions: Vec<_> = self.artifacts.iter_mut().flat_map(|(_, versions)| versions).collect();
        versions.sort_by_cached_key(|version| version.global_id);
        change.settle_ids(versions, options);
        let global_rules = view.global_rules().clone().or(&self.global_rules);
        if global_rules != *view.global_rules() {
            change.set_row(SINGLE_ROW, Some(GlobalRules(global_rules)));
        }
        for group in self.groups {
            if view.group(&group.id).is_some() {
                self.summary.leave_out("settings of groups that exist");
                continue;
            }
            change.counters.group += 1;
            change.put_group(Group { number: change.counters.group, ..group });
        }
        for (mut artifact, versions) in self.artifacts {
            change.counters.artifact += 1;
            artifact.number = change.counters.artifact;
            for mut version in versions {
                // A decision from elsewhere would let a draft or a disabled version be enabled here unseen.
                if let Some(review) = version.review.as_mut().filter(|_| view.requirements(&artifact.group).approval) {
                    review.decision = None;
                }
                change.counters.version += 1;
                change.put_version(Version { number: change.counters.version, artifact: artifact.number, ..version });
            }
            change.put_artifact(artifact);
        }
        const DECIDE_ACCESS: [&str; 6] =
            ["overrides", "role_mappings", "user_grants", "team_grants", "signers", "controls"];
        // A source acts as its owner, and may read this server's folders and secrets.
        const FOLLOW: [&str; 3] = ["sources", "source_items", "source_item_pointers"];
        let is_in_use = view.groups.len() + view.artifacts.len() > 0;
        let mut existing: HashSet<_> =
            view.tables.exported().into_iter().map(|(table, key, _)| (table, key.to_owned())).collect();
        for mut row in self.rows {
            // Its place in the log of another registry means nothing here.
            if let TableEdit::Webhook(_, Some(webhook)) = &mut row {
                Arc::make_mut(webhook).since = view.cursor();
            }
            let (table, key, _) = row.encode();
            if is_in_use && (DECIDE_ACCESS.contains(&table) || FOLLOW.contains(&table)) {
                self.summary.leave_out(format!("records of {table}, which would change who has access here"));
                continue;
            }
            match existing.insert((table, key)) {
                true => change.edit(Edit::Table(row)),
                false => self.summary.leave_out(format!("records of {table} that exist")),
            }
        }
        change.log("catalog.import", "");
        change.log_detail(format_args!("{} artifacts, {} versions", self.summary.artifacts, self.summary.versions));
        self.summary
    }
}

impl Change<'_> {
    /// Keeps or replaces each id, and moves the counters past all of them.
    fn settle_ids(&mut self, versions: Vec<&mut Version>, options: ImportOptions) {
        let (counters, mut content_ids) = (&mut self.counters, HashMap::new());
        let settle = |id: i64, preserve: bool, counter: &mut i64| {
            let id = if preserve { id } else { *counter + 1 };
            *counter = id.max(*counter);
            id
        };
        for Version { global_id, content, comments, .. } in versions {
            *global_id = settle(*global_id, options.preserve_global_ids, &mut counters.global_id);
            let own = || settle(content.id, options.preserve_content_ids, &mut counters.content_id);
            content.id =
                self.view.twin_id(content).unwrap_or_else(|| *content_ids.entry(content.id).or_insert_with(own));
            for id in comments.iter().filter_map(|comment| comment.id.parse::<u32>().ok()) {
                settle(id.into(), true, &mut counters.comment_id);
            }
        }
    }
}

/// Stores those bytes that the store lacks.
fn store_bytes(store: &Store, path: &Path, blobs: &[(Digest, Packed)]) -> Result<()> {
    let mut file = Unpacker::open(path)?;
    for batch in batches(blobs, |(_, packed)| packed.size()) {
        let held = store.held_contents(&batch.iter().map(|(blob, _)| blob.0).collect::<Vec<_>>())?;
        let lacking = batch.iter().filter(|(blob, _)| !held.contains(&blob.0));
        store
            .stage_contents(&lacking.map(|(blob, packed)| Ok((blob.0, file.bytes(packed)?))).collect::<Result<_>>()?)?;
    }
    Ok(())
}

/// Runs of content that are few and small enough for one call to the store.
pub(super) fn batches<T>(items: &[T], size: impl Fn(&T) -> u64) -> impl Iterator<Item = &[T]> {
    let mut rest = items;
    std::iter::from_fn(move || {
        let mut bytes = 0;
        let fits = |item: &&T| {
            let has_room = bytes < BATCH_BYTES;
            bytes += size(item);
            has_room
        };
        let length = rest.iter().take(CONTENTS_PER_CALL).take_while(fits).count();
        rest.split_off(..length).filter(|batch| !batch.is_empty())
    })
}
