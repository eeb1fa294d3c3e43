//! Locations, and the one publisher. Both follow from a name, and are not stored.

use std::collections::BTreeSet;
use std::fmt::Display;

use cardex_catalog::query::{Paging, Search};
use cardex_catalog::{Error, Result, Thing};
use serde_json::{Value, json};

use super::names::{GLOBAL, PUBLISHER, Parent, Place};
use super::paging::{LIST_SIZES, Listing};
use super::query::{Field, Index, Kind, Query};
use crate::http::{Call, Response, reply};

const FIELDS: &[Field] = &[
    Field::searched("name", Kind::Text, Index::None),
    Field::new("locationId", Kind::Text),
    Field::new("displayName", Kind::Text),
];

/// `global`, and each location at which the caller can see a group of the project.
pub(super) async fn locations(call: &Call<'_>) -> Result<Response> {
    let (place, listing) = (Place::of(call)?, Listing::of(call, LIST_SIZES).await?);
    let filter = Query::filter(&listing, FIELDS)?;
    let located = call.reader().search_groups(&Search { group: Some("*~*"), ..Search::default() }, &Paging::ALL);
    let groups = located.into_iter().flat_map(|page| page.items).filter(|group| place.holds(&group.id));
    let ids: BTreeSet<_> = groups.map(|group| Parent::of(&group.id).location).chain([GLOBAL.into()]).collect();
    let project = if let Place::Project(project) = &place { project } else { "-" };
    let all = ids.into_iter().map(|location| resource(&Parent { project: project.into(), location }));
    let (page, next) = listing.cut(all.filter(|each| filter.matches(each)).enumerate().skip(listing.start()?));
    listing.reply("locations", &page, next)
}

/// Every location can be used.
pub(super) async fn location(call: &Call<'_>) -> Result<Response> {
    reply::json(&resource(&Parent::of(&Place::group_of(call)?)))
}

pub(super) async fn publishers(call: &Call<'_>) -> Result<Response> {
    Listing::of(call, LIST_SIZES).await?.reply("publishers", &[private_publisher(&Place::of(call)?)], None::<usize>)
}

pub(super) async fn publisher(call: &Call<'_>) -> Result<Response> {
    if call.text_param("id")? != PUBLISHER {
        return Err(Error::not_found(Thing::Other, format_args!("publisher here but '{PUBLISHER}'")));
    }
    reply::json(&private_publisher(&Place::of(call)?))
}

pub(super) fn publisher_name(parent: &impl Display) -> String {
    format!("{parent}/publishers/{PUBLISHER}")
}

fn private_publisher(place: &Place) -> Value {
    json!({
        "name": publisher_name(place),
        "displayName": "Private",
        "verifiedPrefix": format!("{PUBLISHER}-"),
        "publisherTier": "PRIVATE",
    })
}

fn resource(parent: &Parent) -> Value {
    json!({"name": parent.to_string(), "locationId": parent.location, "displayName": parent.location})
}
