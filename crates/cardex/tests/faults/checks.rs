//! Each promise as one function with the promise's name. `planted.rs` shows that each can fail.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::harness::{Api, V3, artifact, document, items};

/// All that a replica lists, as of one revision.
#[derive(Debug, PartialEq)]
pub struct Snapshot {
    pub revision: i64,
    pub artifacts: Vec<Value>,
    pub versions: Vec<Value>,
}

impl Snapshot {
    pub fn of(api: &Api) -> Self {
        Self::matching(api, "")
    }

    pub fn matching(api: &Api, query: &str) -> Self {
        loop {
            let mut revisions = BTreeSet::new();
            let [artifacts, versions] = ["artifacts", "versions"].map(|kind| {
                let mut all = Vec::new();
                loop {
                    let paging = format!("offset={}&limit=1000&orderby=createdOn", all.len());
                    let page = api.get(&format!("{V3}/search/{kind}?{paging}&{query}")).ok();
                    revisions.insert(page.number());
                    all.extend_from_slice(items(&page.body[kind]));
                    if Some(all.len() as u64) >= page.body["count"].as_u64() {
                        return all;
                    }
                }
            });
            if let [revision] = Vec::from_iter(revisions)[..] {
                return Self { revision, artifacts, versions };
            }
        }
    }

    /// As `GROUP/ID@VERSION`.
    pub fn names(&self) -> BTreeSet<String> {
        self.versions.iter().map(|version| format!("{}@{}", entry(version), text(&version["version"]))).collect()
    }
}

/// The `GROUP/ID` of anything that has both.
pub fn entry(item: &Value) -> String {
    format!("{}/{}", text(&item["groupId"]), text(&item["artifactId"]))
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn no_acknowledged_write_is_lost(acknowledged: &[String], snapshot: &Snapshot) -> Result<()> {
    let stored = snapshot.names();
    let lost: Vec<_> = acknowledged.iter().filter(|name| !stored.contains(*name)).collect();
    ensure!(lost.is_empty(), "acknowledged, and lost: {lost:?}");
    Ok(())
}

/// For entries that [`Api::publish`] made: each has a version, and each version has its own content.
pub fn no_change_is_half_written(api: &Api, snapshot: &Snapshot) -> Result<()> {
    let with_versions: BTreeSet<_> = snapshot.versions.iter().map(entry).collect();
    ensure!(with_versions == snapshot.artifacts.iter().map(entry).collect(), "an entry is without its version");
    for version in &snapshot.versions {
        let (entry, id) = (entry(version), text(&version["version"]));
        let content = api.get(&format!("{}/versions/{id}/content", artifact(&entry))).body;
        ensure!(content == document(&entry, id), "{entry}@{id} is without its content: {content}");
    }
    Ok(())
}

/// For versions that all differ in content.
pub fn no_id_is_given_twice(snapshot: &Snapshot) -> Result<()> {
    for field in ["globalId", "contentId"] {
        let ids: BTreeSet<_> = snapshot.versions.iter().map(|version| version[field].as_i64()).collect();
        ensure!(ids.len() == snapshot.versions.len(), "a {field} was given twice");
    }
    Ok(())
}

/// For writes that exclude each other.
pub fn there_is_one_winner(statuses: &[u16], refusal: u16) -> Result<()> {
    let count = |wanted| statuses.iter().filter(|status| **status == wanted).count();
    ensure!((count(200), count(refusal)) == (1, statuses.len() - 1), "there is not one winner among {statuses:?}");
    Ok(())
}

/// For an admin's stream, which has every change.
pub fn the_stream_has_each_change_once_in_order(events: &[Value], after: i64, last: i64) -> Result<()> {
    let revisions: Vec<_> = events.iter().map(|event| event["revision"].as_i64().unwrap_or_default()).collect();
    ensure!(revisions.iter().copied().eq(after + 1..=last), "not each change after {after} to {last}: {revisions:?}");
    Ok(())
}

/// A copy that is kept by the stream alone has the entries that are listed.
pub fn the_stream_leads_to_the_catalog(events: &[Value], snapshot: &Snapshot) -> Result<()> {
    let mut copy = BTreeMap::new();
    for change in events.iter().flat_map(|event| items(&event["entries"])) {
        let known = match text(&change["change"]) {
            "removed" => copy.remove(&entry(change)),
            _ => copy.insert(entry(change), ()),
        };
        ensure!(known.is_none() == (change["change"] == "added"), "the stream tells of {change} out of turn");
    }
    let listed: BTreeSet<_> = snapshot.artifacts.iter().map(entry).collect();
    ensure!(copy.keys().eq(&listed), "the stream leads to {:?}, but {listed:?} are listed", copy.keys());
    Ok(())
}

pub fn replicas_agree(this: &Snapshot, that: &Snapshot) -> Result<()> {
    ensure!(this == that, "replicas disagree:\n{this:?}\n{that:?}");
    Ok(())
}

/// Returns the median and the 99th percentile.
pub fn changes_spread_in_time(mut delays: Vec<Duration>) -> Result<[Duration; 2]> {
    delays.sort();
    let [median, high] = [50, 99].map(|percent| delays[(delays.len() * percent).div_ceil(100) - 1]);
    ensure!(high <= Duration::from_millis(250), "the 99th percentile is {high:?}");
    Ok([median, high])
}

/// All that holds of a catalog that only [`Api::publish`] has written to.
#[track_caller]
pub fn all_is_well(api: &Api, acknowledged: &[String]) {
    let (snapshot, mut events) = (Snapshot::of(api), api.changes("0"));
    // A commit that was under way when its process was killed may have come since.
    events.retain(|event| event["revision"].as_i64() <= Some(snapshot.revision));
    no_acknowledged_write_is_lost(acknowledged, &snapshot).unwrap();
    no_change_is_half_written(api, &snapshot).unwrap();
    no_id_is_given_twice(&snapshot).unwrap();
    the_stream_has_each_change_once_in_order(&events, 0, snapshot.revision).unwrap();
    the_stream_leads_to_the_catalog(&events, &snapshot).unwrap();
}
