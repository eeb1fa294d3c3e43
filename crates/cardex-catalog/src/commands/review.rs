//! Approves and rejects versions, in groups that require approval.

use std::sync::Arc;

use crate::change::Change;
use crate::records::{Artifact, State, Version};
use crate::trust::{Decision, Verdict};
use crate::*;

const REASON_CHARACTERS: usize = 1024;

#[derive(Clone, Debug)]
pub struct Judgement {
    pub verdict: Verdict,
    /// The hash of the content that the reviewer saw. It is refused if the version has another by now.
    pub digest: Digest,
    /// A rejection takes one.
    pub reason: Option<String>,
}

impl Judgement {
    /// Checks that the caller may pass it on this version.
    fn target<'a>(&self, reader: Reader<'a>, path: &VersionPath) -> Result<(&'a Artifact, &'a VersionEntry)> {
        let (artifact, entry) = (reader.artifact(&path.group, &path.artifact)?, reader.version(path)?);
        reader.may_review(entry, self.verdict)?;
        let (version, approves) = (&entry.version, self.verdict == Verdict::Approved);
        let conflict = match approves.then(|| obstacle(reader, artifact, version)).transpose()?.flatten() {
            _ if !reader.view.requirements(&path.group).approval => "is in a group that requires no approval".into(),
            _ if version.content.hash != self.digest => "has other content than was reviewed; look at it again".into(),
            _ if version.is_approved() => "is approved already".into(),
            _ if version.state != State::Draft && !approves => "is no draft, so it cannot be rejected".into(),
            Some(obstacle) => obstacle,
            _ => return Ok((&artifact.artifact, entry)),
        };
        Err(Error::new(ErrorKind::Conflict, format!("{} {conflict}", entry.name())))
    }

    fn noted_on(self, old: &Version, change: &Change) -> Version {
        let Self { verdict, digest, reason } = self;
        let mut version = Version { stamps: change.modified(&old.stamps), ..old.clone() };
        let decision = Decision { verdict, digest, by: change.caller.name.to_string(), at: change.now, reason };
        version.review.get_or_insert_default().decision = Some(decision);
        version
    }
}

/// Why approving a version would serve something else than its reviewer means to.
fn obstacle(reader: Reader, artifact: &ArtifactEntry, version: &Version) -> Result<Option<String>> {
    let newer = artifact.latest.as_ref().filter(|latest| latest.version.order > version.order);
    if let Some(newer) = newer.filter(|_| version.state == State::Draft) {
        let newer = newer.name();
        return Ok(Some(format!("is older than {newer}, and would replace it; reject it, or disable that first")));
    }
    // What these lead to could still be replaced without a review.
    Ok(reader.closure(&version.content.references)?.targets.into_iter().find_map(|(reference, target)| {
        if (reference.version.is_none() || target.is_none()) && !reader.view.requirements(&reference.group()).approval {
            let name = reference.target_name();
            return Some(format!("refers to {name}, which could change without approval; name a version that exists"));
        }
        let draft = target.filter(|to| to.version.state == State::Draft && to.version.number != version.number)?;
        Some(format!("refers to the draft {}; release that first", draft.name()))
    }))
}

impl Catalog {
    /// An approved draft passes the rules and is released; a disabled version is enabled. A rejected one stays a draft.
    pub async fn review(&self, caller: &Caller, path: VersionPath, mut judgement: Judgement) -> Result<()> {
        judgement.reason.take_if(|reason| reason.trim().is_empty());
        let length = judgement.reason.as_ref().map_or(0, |reason| reason.chars().count());
        if length > REASON_CHARACTERS || (length == 0 && judgement.verdict == Verdict::Rejected) {
            let message = format!("a rejection takes a reason, and a reason at most {REASON_CHARACTERS} characters");
            return Err(Error::bad_request(message));
        }
        let released = self.prepared(|view| self.try_review(view, caller, path.clone(), judgement.clone())).await?;
        if let Some((artifact, version)) = released {
            self.sync_card(caller, &artifact, &version).await;
        }
        Ok(())
    }

    async fn try_review(
        &self,
        view: Arc<View>,
        caller: &Caller,
        path: VersionPath,
        judgement: Judgement,
    ) -> Result<Option<(Arc<Artifact>, Arc<Version>)>> {
        let (artifact, entry) = judgement.target(view.reader(caller), &path)?;
        let approves = judgement.verdict == Verdict::Approved;
        let judged = match approves && entry.version.state == State::Draft {
            true => Some(self.judge_draft(view.reader(caller), artifact, entry).await?),
            false => None,
        };
        self.write(caller, move |change| {
            let (artifact, entry) = judgement.target(change.reader(), &path)?;
            change.log(if approves { "version.approve" } else { "version.reject" }, entry.name());
            change.log_detail(judgement.digest);
            let (mut version, mut released) = (judgement.noted_on(&entry.version, change), None);
            if approves && version.state == State::Draft {
                released = Some(change.release_draft(artifact, &mut version, judged)?);
            }
            if approves && matches!(version.state, State::Draft | State::Disabled) {
                change.enable_at_stage(artifact, &mut version);
            }
            Ok(released.zip(Some(change.put_version(version))))
        })
        .await
    }
}
