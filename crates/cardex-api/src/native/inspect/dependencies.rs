//! What a version uses: the reverse of its dependants.

use std::collections::{HashSet, VecDeque};

use cardex_catalog::records::Reference;
use cardex_catalog::{Reader, Result, VersionEntry};
use cardex_formats::{ArtifactType, Link};
use http::Method;
use schemars::JsonSchema;
use serde::Serialize;

use crate::http::{Access, Call, Response, reply};
use crate::native::Api;
use crate::native::entries::ENTRY;

#[derive(Serialize, JsonSchema)]
struct Dependencies {
    dependencies: Vec<Dependency>,
    /// Whether there are more than the limit.
    truncated: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Dependency {
    /// `GROUP/ID@VERSION`, or as it is named if it cannot be found.
    entry: String,
    /// Null if it cannot be found.
    #[schemars(with = "Option<String>")]
    artifact_type: Option<ArtifactType>,
    /// The version that was asked about, or another dependency.
    used_by: String,
    /// Whether that names this version. Otherwise it follows the latest.
    pinned: bool,
}

pub(super) fn routes(api: &mut Api) {
    api.add(Method::GET, &format!("{ENTRY}/dependencies"), Access::Visible, dependencies)
        .named("dependencies", "Lists what a version refers or links to, directly or not, nearest first.")
        .query::<String>("version", "By default the latest.")
        .query::<u32>("limit", "100 by default, and 1000 at most.")
        .returns::<Dependencies>();
}

async fn dependencies(call: &Call<'_>) -> Result<Response> {
    let limit = call.query().amount("limit", 100, 1..=1000)?;
    let mut dependencies = walk(call.reader(), super::served(call, "version")?, limit + 1);
    let truncated = dependencies.len() > limit;
    dependencies.truncate(limit);
    reply::json(&Dependencies { dependencies, truncated })
}

fn walk<'a>(reader: Reader<'a>, root: &'a VersionEntry, limit: usize) -> Vec<Dependency> {
    let (mut waiting, mut seen, mut found) = (VecDeque::from([root]), HashSet::from([root.version.number]), Vec::new());
    while let Some(user) = waiting.pop_front() {
        let (content, mut named) = (&user.version.content, HashSet::new());
        let references =
            content.references.iter().cloned().chain(content.description.links.iter().filter_map(reference));
        for one in references.filter(|one| named.insert(one.target_name().to_string())).take(limit - found.len()) {
            let target = reader.target(&one).map(|target| &**target);
            waiting.extend(target.filter(|target| seen.insert(target.version.number)));
            found.push(Dependency {
                entry: target.map_or_else(|| one.target_name(), VersionEntry::name).to_string(),
                artifact_type: target.map(|target| target.scope.artifact_type),
                used_by: user.name().to_string(),
                pinned: one.version.is_some(),
            });
        }
    }
    found
}

fn reference(link: &Link) -> Option<Reference> {
    Some(Reference {
        group_id: Some(link.group.parse().ok()?),
        artifact_id: link.artifact.parse().ok()?,
        version: link.version.as_deref().map(str::parse).transpose().ok()?,
        name: String::new(),
    })
}
