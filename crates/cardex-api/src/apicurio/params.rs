//! Parameters that several operations share.

use cardex_catalog::query::{Paging, SortBy};
use cardex_catalog::{ArtifactEntry, Result, VersionPath};

use crate::http::{Call, Query};

/// What a list can be ordered by.
pub(super) type SortKeys = &'static [(&'static str, SortBy)];

pub(super) const GROUP_ORDERS: SortKeys =
    &[("groupId", SortBy::GroupId), ("createdOn", SortBy::CreatedOn), ("modifiedOn", SortBy::ModifiedOn)];

pub(super) const ARTIFACT_ORDERS: SortKeys = &[
    ("name", SortBy::Name),
    ("groupId", SortBy::GroupId),
    ("artifactId", SortBy::ArtifactId),
    ("artifactType", SortBy::ArtifactType),
    ("createdOn", SortBy::CreatedOn),
    ("modifiedOn", SortBy::ModifiedOn),
];

pub(super) const VERSION_ORDERS: SortKeys = &[
    ("globalId", SortBy::GlobalId),
    ("groupId", SortBy::GroupId),
    ("artifactId", SortBy::ArtifactId),
    ("version", SortBy::Version),
    ("name", SortBy::Name),
    ("createdOn", SortBy::CreatedOn),
    ("modifiedOn", SortBy::ModifiedOn),
];

/// Without `orderby`, the first of `orders` applies.
pub(super) fn paging(query: &Query, orders: SortKeys) -> Result<Paging> {
    Ok(Paging {
        offset: query.amount("offset", 0, 0..=usize::MAX)?,
        limit: query.amount("limit", 20, 0..=usize::MAX)?,
        sort_by: query.choice("orderby", orders)?.or(orders.first().map(|(_, by)| *by)),
        descending: query.choice("order", &[("asc", false), ("desc", true)])?.unwrap_or(false),
    })
}

pub(super) fn version_path(call: &Call) -> Result<VersionPath> {
    let (group, artifact) = call.artifact_path()?;
    Ok(VersionPath { group, artifact, version: call.param("versionExpression")? })
}

pub(super) fn artifact<'a>(call: &'a Call) -> Result<&'a ArtifactEntry> {
    let (group, id) = call.artifact_path()?;
    Ok(call.reader().artifact(&group, &id)?)
}
