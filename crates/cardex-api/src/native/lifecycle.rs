//! Lists what depends on an entry, and promotes a version to another group.

use cardex_catalog::references::Use;
use cardex_catalog::{Error, ErrorKind, Result, VersionPath};
use cardex_formats::ArtifactType;
use http::Method;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Api;
use super::entries::{ENTRY, Published};
use crate::http::{Access, Call, Response, reply};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Dependants {
    /// How many there are in all.
    pub count: usize,
    pub dependants: Vec<Dependant>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Dependant {
    /// `GROUP/ID@VERSION`.
    pub entry: String,
    #[schemars(with = "String")]
    pub artifact_type: ArtifactType,
    /// What it uses itself: the entry that was asked about, or another dependant.
    pub uses: String,
    /// The name of its reference, or null for a `urn:apicurio:` link.
    pub reference: Option<String>,
    /// Whether it names that version. Otherwise it follows the latest.
    pub pinned: bool,
}

pub(super) fn routes(api: &mut Api) {
    api.add(Method::GET, &format!("{ENTRY}/dependants"), Access::Visible, dependants)
        .named("dependants", "Lists what refers or links to an entry, directly or not, nearest first.")
        .query::<String>("version", "By default any version.")
        .query::<bool>("all", "Also lists versions that are not the latest of their entry.")
        .query::<u32>("offset", "How many to skip.")
        .query::<u32>("limit", "By default all.")
        .returns::<Dependants>();
    api.add(Method::POST, &format!("{ENTRY}/promote"), Access::Write, promote)
        .named("promote", "Copies a version into another group, under the rules there.")
        .query::<String>("to", "The group.")
        .query::<String>("version", "By default the latest.")
        .query::<bool>("dryRun", "Runs every check, and stores nothing.")
        .returns::<Published>();
}

async fn dependants(call: &Call<'_>) -> Result<Response> {
    let (query, (group, artifact)) = (call.query(), call.artifact_path()?);
    let (version, all) = (query.parsed("version")?, query.flag("all")?);
    let (offset, limit) =
        (query.amount("offset", 0, 0..=usize::MAX)?, query.amount("limit", usize::MAX, 0..=usize::MAX)?);
    call.read_off_thread(move |reader| {
        let entry = reader.artifact(&group, &artifact)?;
        let version = version.map(|version| reader.current_version(&VersionPath { group, artifact, version }));
        let mut uses = reader.dependants(entry, version.transpose()?.map(|version| &**version));
        uses.retain(|one| all || reader.is_latest(one.user));
        let dependants = uses.iter().skip(offset).take(limit).map(Dependant::of).collect();
        reply::json(&Dependants { count: uses.len(), dependants })
    })
    .await
}

async fn promote(call: &Call<'_>) -> Result<Response> {
    let (query, path) = (call.query(), call.queried_version()?);
    let target =
        query.parsed("to")?.ok_or_else(|| Error::new(ErrorKind::MissingParameter, "the request lacks 'to'"))?;
    let dry_run = query.flag("dryRun")?;
    reply::json(&Published::of(call.catalog().promote(&call.caller, path, target, dry_run).await?, dry_run)?)
}

impl Dependant {
    fn of(one: &Use) -> Self {
        Self {
            entry: one.user.name().to_string(),
            artifact_type: one.user.scope.artifact_type,
            uses: one.used.name().to_string(),
            reference: one.name.map(Into::into),
            pinned: one.pinned,
        }
    }
}
