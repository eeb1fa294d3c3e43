//! Lists the drafts that wait for approval, shows what each would change, and takes the decision.

use std::time::Duration;

use bytes::Bytes;
use cardex_catalog::commands::Judgement;
use cardex_catalog::records::{Millis, State};
use cardex_catalog::trust::{Decision, SignatureState, Verdict};
use cardex_catalog::{BranchId, Digest, Reader, Result, VersionEntry, VersionExpression};
use cardex_formats::ArtifactType;
use http::Method;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::version_path;
use crate::http::{Access, Call, Response, reply};
use crate::native::Api;
use crate::native::entries::{Compared, ENTRY};
use crate::native::inspect::readable;

const NEWEST_DRAFT: VersionExpression = VersionExpression::Branch(BranchId::DRAFTS);
const VERSION_HELP: &str = "By default the newest draft.";
const DIFF_BYTES: u64 = 1 << 20;
/// After this, the difference is right but not the shortest.
const DIFF_TIME: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Submission {
    /// `GROUP/ID@VERSION`.
    pub entry: String,
    pub group_id: String,
    pub artifact_id: String,
    pub version: String,
    #[schemars(with = "String")]
    pub artifact_type: ArtifactType,
    #[schemars(with = "String")]
    pub state: State,
    /// The hash of its content, which a decision has to name.
    #[schemars(with = "String")]
    pub digest: Digest,
    /// Who made it and who edited it, none of whom can approve it.
    pub authors: Vec<String>,
    /// In milliseconds since 1970.
    pub created_on: Millis,
    pub signature: SignatureState,
    /// Null while it waits.
    pub decision: Option<Decision>,
    /// Whether the caller has the right to approve it.
    pub may_approve: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ReviewQueue {
    /// How many there are in all.
    pub count: usize,
    pub reviews: Vec<Submission>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Proposal {
    #[serde(flatten)]
    pub submission: Submission,
    /// What it changes for users of the latest version. Null if there is none, or the two cannot be compared.
    pub compared: Option<Compared>,
    /// A unified diff from the latest version, or from nothing. Null for content that is binary or over 1 MiB.
    pub diff: Option<String>,
    /// What its content refers to, which is approved with it, each as `NAME = GROUP/ID[@VERSION]`.
    pub references: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NewDecision {
    verdict: Verdict,
    /// That of the content which was reviewed. The decision is refused if the version has another by now.
    #[schemars(with = "String")]
    digest: Digest,
    /// A rejection takes one.
    reason: Option<String>,
}

pub(super) fn routes(api: &mut Api) {
    api.add(Method::GET, "/reviews", Access::Visible, list)
        .named("listReviews", "Lists the drafts that wait for approval, oldest first.")
        .query::<String>("group", "A group.")
        .query::<bool>("rejected", "Lists those that were rejected instead.")
        .query::<u32>("offset", "How many to skip.")
        .query::<u32>("limit", "100 by default, and 500 at most.")
        .returns::<ReviewQueue>();
    api.add(Method::GET, &format!("{ENTRY}/review"), Access::Visible, show)
        .named("review", "Shows a version's authors and decision, and how it differs from the latest.")
        .query::<String>("version", VERSION_HELP)
        .returns::<Proposal>();
    api.add(Method::POST, &format!("{ENTRY}/review"), Access::Write, decide)
        .named("decide", "Approves a version, which releases it, or rejects it.")
        .query::<String>("version", VERSION_HELP)
        .takes::<NewDecision>()
        .returns::<Submission>();
}

async fn list(call: &Call<'_>) -> Result<Response> {
    let query = call.query();
    let (group, rejected) = (query.parsed("group")?, query.flag("rejected")?);
    let (offset, limit) = (query.amount("offset", 0, 0..=usize::MAX)?, query.amount("limit", 100, 1..=500)?);
    call.read_off_thread(move |reader| {
        let mut drafts = reader.review_queue(group.as_ref());
        drafts.retain(|draft| draft.version.decision().is_some() == rejected);
        let reviews = drafts.iter().skip(offset).take(limit).map(|draft| Submission::of(reader, draft)).collect();
        reply::json(&ReviewQueue { count: drafts.len(), reviews })
    })
    .await
}

async fn show(call: &Call<'_>) -> Result<Response> {
    let (reader, catalog, path) = (call.reader(), call.catalog(), version_path(call, NEWEST_DRAFT)?);
    let (new, latest) = (reader.version(&path)?, &reader.artifact(&path.group, &path.artifact)?.latest);
    // What a disabled version holds is served to nobody but those who could enable it.
    if new.version.state == State::Disabled {
        reader.may_review(new, Verdict::Rejected)?;
    }
    let upload = catalog.upload_of(new).await?;
    let (mut compared, mut old_bytes) = (None, Bytes::new());
    if let Some(old) = latest {
        let comparison = catalog.compare(reader, old, &upload).await.ok();
        compared = comparison.map(|comparison| Compared::new(old.name().to_string(), comparison));
        old_bytes = catalog.content(old).await?;
    }
    let mut diff = None;
    if latest.iter().chain([new]).all(|each| each.version.content.size <= DIFF_BYTES) {
        diff = tokio::task::spawn_blocking(move || unified_diff(&old_bytes, &upload.bytes)).await?;
    }
    let references = new.version.content.references.iter().map(|one| format!("{} = {}", one.name, one.target_name()));
    reply::json(&Proposal { submission: Submission::of(reader, new), compared, diff, references: references.collect() })
}

async fn decide(call: &Call<'_>) -> Result<Response> {
    let mut path = version_path(call, NEWEST_DRAFT)?;
    let view = call.catalog().fresh_view().await?;
    path.version = VersionExpression::Version(view.reader(&call.caller).version(&path)?.version.id.clone());
    let NewDecision { verdict, digest, reason } = call.json().await?;
    call.catalog().review(&call.caller, path.clone(), Judgement { verdict, digest, reason }).await?;
    let view = call.catalog().view();
    let reader = view.reader(&call.caller);
    reply::json(&Submission::of(reader, reader.version(&path)?))
}

fn unified_diff(old: &[u8], new: &[u8]) -> Option<String> {
    let (old, new) = (readable(old)?, readable(new)?);
    Some(similar::TextDiff::configure().timeout(DIFF_TIME).diff_lines(&old, &new).unified_diff().to_string())
}

impl Submission {
    fn of(reader: Reader, entry: &VersionEntry) -> Self {
        let VersionEntry { scope, version } = entry;
        Self {
            entry: entry.name().to_string(),
            group_id: scope.group.to_string(),
            artifact_id: scope.id.to_string(),
            version: version.id.to_string(),
            artifact_type: scope.artifact_type,
            state: version.state,
            digest: version.content.hash,
            authors: version.authors().map(Into::into).collect(),
            created_on: version.stamps.created_on,
            signature: reader.signature(entry).state,
            decision: version.decision().cloned(),
            may_approve: reader.may_review(entry, Verdict::Approved).is_ok(),
        }
    }
}
