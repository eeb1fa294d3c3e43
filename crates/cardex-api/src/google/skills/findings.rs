//! What the scan finds in the revisions that were let in. Findings follow from an archive, and are not stored.

use std::sync::Arc;

use cardex_catalog::records::Number;
use cardex_catalog::{ArtifactEntry, Error, Reader, Result, Thing, VersionEntry};
use cardex_formats::skill::Finding;
use serde_json::{Value, json};

use super::revisions;
use crate::google::names::Collection::Skills;
use crate::google::names::{Parent, Place, uid};
use crate::google::paging::{LIST_SIZES, Listing};
use crate::google::query::{Field, Index, Kind, Query};
use crate::google::subjects;
use crate::http::{Call, Response, reply};
use crate::listings::Time;
use crate::skill_archives::{self, UNSCANNED, scanning};

/// A page ends after this many revisions have been looked into, even if it is short.
const REVISIONS_PER_PAGE: usize = 500;
const CLASSES: [&str; 2] = ["SECRET", "VULNERABILITY"];
const SEVERITIES: [&str; 4] = ["SEVERITY_CRITICAL", "SEVERITY_HIGH", "SEVERITY_MEDIUM", "SEVERITY_LOW"];
const FIELDS: &[Field] = &[
    Field::searched("name", Kind::Text, Index::None),
    Field::searched("resource", Kind::Text, Index::None),
    Field::searched("detail", Kind::Text, Index::None),
    Field::searched("files.path", Kind::Text, Index::None),
    Field::new("findingClass", Kind::Choice(&CLASSES)),
    Field::new("severity", Kind::Choice(&SEVERITIES)),
    Field::new("createTime", Kind::Time),
    Field::new("updateTime", Kind::Time),
];

/// The numbers of a skill and of a revision, and a place among that revision's findings.
type Position = (Number, Number, usize);

pub(crate) async fn list(call: &Call<'_>) -> Result<Response> {
    let (reader, listing) = (call.reader(), Listing::of(call, LIST_SIZES).await?);
    let filter = Query::filter(&listing, FIELDS)?;
    let start: Position = serde_json::from_value(listing.start()?).unwrap_or_default();
    let skills = Place::of(call)?.narrow(subjects::members(reader, Skills));
    let mut due = Vec::new();
    for entry in skills.starting_at(start.0) {
        due.extend(scanned(reader, entry).into_iter().filter(|each| position(each, usize::MAX) >= start));
        if due.len() > REVISIONS_PER_PAGE {
            break;
        }
    }
    let mut found = Vec::new();
    let mut due = due.into_iter();
    for revision in due.by_ref().take(REVISIONS_PER_PAGE) {
        let findings = skill_archives::findings(call.app, revision).await?;
        let placed =
            findings.iter().enumerate().map(|(at, each)| (position(revision, at), resource(revision, at, each)));
        found.extend(placed.filter(|(position, finding)| *position >= start && filter.matches(finding)));
        if found.len() > listing.size {
            break;
        }
    }
    let (page, next) = listing.cut(found.into_iter());
    listing.reply("findings", &page, next.or(due.next().map(|revision| position(revision, 0))).map(|next| json!(next)))
}

pub(crate) async fn get(call: &Call<'_>) -> Result<Response> {
    let id = call.text_param("id")?;
    let missing = || Error::not_found(Thing::Other, format_args!("finding '{id:.200}'"));
    let [place, order, skill] = id.rsplitn(3, '-').collect::<Vec<_>>()[..] else { return Err(missing()) };
    let entry = Skills.find(call.reader(), &Place::of(call)?, skill)?;
    let revision = scanned(call.reader(), entry).into_iter().find(|each| order.parse() == Ok(each.version.order));
    let (revision, place) = revision.zip(place.parse::<usize>().ok()).ok_or_else(missing)?;
    let findings = skill_archives::findings(call.app, revision).await?;
    reply::json(&resource(revision, place, findings.get(place).ok_or_else(missing)?))
}

pub(super) fn name(revision: &VersionEntry, place: usize) -> String {
    let (parent, skill) = (Parent::of(&revision.scope.group), Skills.segment(&revision.scope.id));
    format!("{parent}/findings/{skill}-{}-{place}", revision.version.order)
}

/// Oldest first, and none where scanning is off.
fn scanned<'a>(reader: Reader<'a>, entry: &'a ArtifactEntry) -> Vec<&'a Arc<VersionEntry>> {
    let is_scanned = scanning(reader, entry) != UNSCANNED;
    let mut revisions: Vec<_> = reader.revisions(entry).take_while(|_| is_scanned).collect();
    revisions.sort_unstable_by_key(|revision| revision.version.number);
    revisions
}

fn position(revision: &VersionEntry, place: usize) -> Position {
    (revision.version.artifact, revision.version.number, place)
}

fn resource(revision: &VersionEntry, place: usize, finding: &Finding) -> Value {
    let (name, created_on) = (name(revision, place), revision.version.stamps.created_on);
    json!({
        "name": name,
        "uid": uid(&name, created_on).to_string(),
        "resource": revisions::name(revision),
        "findingClass": CLASSES[finding.class as usize],
        "severity": SEVERITIES[finding.severity as usize],
        "detail": finding.detail,
        "files": [{"path": finding.path, "lineNumber": finding.line.to_string()}],
        "createTime": Time(created_on),
        "updateTime": Time(created_on),
    })
}
