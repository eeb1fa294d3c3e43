//! Every write answers with an operation that is done. It can be read again for a day, by the caller who made it.

use cardex_catalog::records::{Millis, now};
use cardex_catalog::{Error, ErrorKind, Reader, Result, Thing};
use cardex_runtime::leases::in_store;
use cardex_runtime::receipts::Receipt;
use serde_json::{Value, json};

use super::names::{Collection, Parent, Place, escape};
use super::paging::{LIST_SIZES, Listing};
use super::query::{Field, Index, Kind, Query};
use super::{bindings, skills, views};
use crate::App;
use crate::http::{Call, Response, reply};
use crate::listings::Time;

/// A write that has not ended after this long was cut off.
const GIVEN_UP_AFTER: Millis = 5 * 60 * 1000;
/// gRPC's code for an outcome that nobody knows.
const UNKNOWN: u8 = 2;
const FIELDS: &[Field] = &[
    Field::searched("name", Kind::Text, Index::None),
    Field::searched("metadata.target", Kind::Text, Index::None),
    Field::new("metadata.verb", Kind::Text),
    Field::new("done", Kind::Choice(&["true", "false"])),
];

pub(super) async fn get(call: &Call<'_>) -> Result<Response> {
    let receipt = receipt(call, &call.text_param("id")?).await?;
    let view = call.catalog().fresh_view().await?;
    reply::json(&operation(call, view.reader(&call.caller), &receipt).await?)
}

/// A filter is applied to each page, so a page may be short.
pub(super) async fn list(call: &Call<'_>) -> Result<Response> {
    let listing = Listing::of(call, LIST_SIZES).await?;
    let (filter, first, limit) = (Query::filter(&listing, FIELDS)?, listing.start::<String>()?, listing.size + 1);
    let (principal, place) = (call.caller.name.clone(), Parent::of(&Place::group_of(call)?).to_string());
    let receipts = in_store(call.catalog().store(), move |store| store.receipts(&principal, &place, &first, limit));
    let (receipts, next) = listing.cut(receipts.await?.into_iter().map(|receipt| (receipt.id.clone(), receipt)));
    let mut operations = Vec::new();
    for receipt in &receipts {
        operations.push(operation(call, call.reader(), receipt).await?);
    }
    operations.retain(|operation| filter.matches(operation));
    listing.reply("operations", &operations, next)
}

/// No write lasts long enough to be cancelled, which a client is to expect.
pub(super) async fn cancel(call: &Call<'_>) -> Result<Response> {
    let id = call.text_param("id")?;
    let id = id.strip_suffix(":cancel").ok_or_else(|| Error::not_found(Thing::Other, "such method but ':cancel'"))?;
    receipt(call, id).await.and_then(|_| reply::json(&json!({})))
}

pub(super) async fn delete(call: &Call<'_>) -> Result<Response> {
    let Receipt { id, .. } = receipt(call, &call.text_param("id")?).await?;
    in_store(call.catalog().store(), move |store| store.remove_receipt(&id)).await?;
    reply::json(&json!({}))
}

async fn receipt(call: &Call<'_>, id: &str) -> Result<Receipt> {
    let (principal, key) = (call.caller.name.clone(), escape(id).into_owned());
    let place = Parent::of(&Place::group_of(call)?).to_string();
    let found = in_store(call.catalog().store(), move |store| store.receipt(&principal, &key)).await?;
    let missing = || Error::not_found(Thing::Other, format_args!("operation '{id:.100}' of yours here"));
    found.filter(|receipt| receipt.place == place).ok_or_else(missing)
}

pub(super) async fn operation(call: &Call<'_>, reader: Reader<'_>, receipt: &Receipt) -> Result<Value> {
    let version = call.head.uri.path().split('/').nth(1).unwrap_or_default();
    let type_url = |name| format!("type.googleapis.com/google.cloud.agentregistry.{version}.{name}");
    let Receipt { id, place, verb, target, started_at, ended_at, .. } = receipt;
    let mut operation = json!({
        "name": format!("{place}/operations/{id}"),
        "metadata": {
            "@type": type_url("OperationMetadata"),
            "createTime": Time(*started_at),
            "target": target,
            "verb": verb,
            "apiVersion": version,
        },
        "done": *ended_at > 0 || now() - started_at > GIVEN_UP_AFTER,
    });
    if *ended_at > 0 {
        operation["metadata"]["endTime"] = json!(Time(*ended_at));
        operation["response"] = json!({"@type": "type.googleapis.com/google.protobuf.Empty"});
        if verb != "delete" {
            let (name, resource) = resource(call.app, reader, target).await?;
            operation["response"] = resource;
            operation["response"]["@type"] = type_url(name).into();
        }
    } else if operation["done"] == true {
        let message = "the server stopped during this write; read the resource to learn whether it was made";
        operation["error"] = json!({"code": UNKNOWN, "message": message});
    }
    Ok(operation)
}

/// The name of its message, and the resource as it is now. Of one that is gone or hidden, only the name is left.
async fn resource(app: &App, reader: Reader<'_>, name: &str) -> Result<(&'static str, Value)> {
    let ["projects", project, "locations", location, collection, id, below @ ..] =
        &name.split('/').collect::<Vec<_>>()[..]
    else {
        return Err(Error::internal(format_args!("{name} is no resource name")));
    };
    let place = Place::new(project, location)?;
    let artifact = |collection: Collection| {
        let entry = collection.find(reader, &place, id);
        async move {
            let shown = views::resource(app, reader, collection, entry?).await?;
            serde_json::from_str(shown.get()).map_err(Error::internal)
        }
    };
    let (message, found) = match (*collection, below) {
        ("bindings", _) => ("Binding", bindings::find(reader, &place, id).map(bindings::resource)),
        ("services", _) => ("Service", artifact(Collection::Services).await),
        (_, [_, revision]) => ("SkillRevision", skills::revisions::named(app, reader, &place, id, revision).await),
        _ => ("Skill", artifact(Collection::Skills).await),
    };
    match found {
        Err(error) if error.kind != ErrorKind::Internal => Ok((message, json!({"name": name}))),
        found => Ok((message, found?)),
    }
}
