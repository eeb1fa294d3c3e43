//! Bindings, which link an agent to a target by URN.

use cardex_catalog::records::Millis;
use cardex_catalog::{ArtifactId, Binding, BindingTerms, Error, GroupId, Reader, Result, Thing};
use serde::Deserialize;
use serde_json::{Value, json};

use super::input::{self, Fields};
use super::lists::Order;
use super::names::{Parent, Place, check_new_id};
use super::paging::{Listing, Sizes};
use super::query::{Field, Index, Kind, Query, Record};
use super::writes::{Done, Writer, operate};
use crate::http::{Call, Detached, Response, reply};
use crate::listings::Time;

const SIZES: Sizes = (500, 500);
const TEXT_CHARACTERS: usize = 2048;
const MAX_SCOPES: usize = 100;
const FIELDS: Fields = Fields {
    writable: &[
        "displayName",
        "description",
        "source",
        "source.identifier",
        "target",
        "target.identifier",
        "authProviderBinding",
        "authProviderBinding.authProvider",
        "authProviderBinding.scopes",
        "authProviderBinding.continueUri",
    ],
    output: &["name", "createTime", "updateTime"],
};
const FILTERED: &[Field] = &[
    Field::searched("name", Kind::Text, Index::None),
    Field::searched("displayName", Kind::Text, Index::None),
    Field::searched("description", Kind::Text, Index::None),
    Field::searched("source.identifier", Kind::Text, Index::None),
    Field::searched("target.identifier", Kind::Text, Index::None),
    Field::new("authProviderBinding.authProvider", Kind::Text),
    Field::new("authProviderBinding.scopes", Kind::Items),
    Field::new("createTime", Kind::Time),
    Field::new("updateTime", Kind::Time),
];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Input {
    display_name: String,
    description: String,
    source: End,
    target: End,
    auth_provider_binding: AuthProvider,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct End {
    identifier: String,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct AuthProvider {
    auth_provider: String,
    scopes: Vec<String>,
    continue_uri: String,
}

pub(super) async fn list(call: &Call<'_>) -> Result<Response> {
    page(call, |_, _| true).await
}

/// Those of a source and those without one, and perhaps only those for a target.
pub(super) async fn available(call: &Call<'_>) -> Result<Response> {
    page(call, |listing, terms| {
        let target = listing.asked("targetIdentifier");
        (terms.source.is_empty() || terms.source == listing.asked("sourceIdentifier"))
            && (target.is_empty() || terms.target == target)
    })
    .await
}

pub(super) async fn get(call: &Call<'_>) -> Result<Response> {
    reply::json(&resource(find(call.reader(), &Place::Group(Place::group_of(call)?), &call.text_param("id")?)?))
}

pub(super) async fn create(call: &Call<'_>) -> Result<Response> {
    let (group, query) = (Place::group_of(call)?, call.query());
    let id: ArtifactId = check_new_id("bindingId", input::parameter(&query, "bindingId"))?.parse()?;
    let terms = terms(FIELDS.body(call).await?)?;
    operate(call, "create", name(&group, &id), |Writer { app, caller }| async move {
        app.catalog.create_binding(&caller, (group, id), terms).await.map(|()| Done::default())
    })
    .await
}

pub(super) async fn update(call: &Call<'_>) -> Result<Response> {
    let patch = FIELDS.patch(call).await?;
    edit(call, "update", move |old| terms(patch.applied_to(written(old))).map(Some)).await
}

pub(super) async fn delete(call: &Call<'_>) -> Result<Response> {
    edit(call, "delete", |_| Ok(None)).await
}

pub(super) fn find<'a>(reader: Reader<'a>, place: &Place, id: &str) -> Result<&'a Binding> {
    let missing = || Error::not_found(Thing::Other, format_args!("binding '{id:.100}'"));
    reader.binding(place.group().ok_or_else(missing)?, &id.parse().map_err(|_| missing())?)
}

pub(super) fn resource(binding: &Binding) -> Value {
    let mut resource = written(&binding.terms);
    resource["name"] = name(&binding.group, &binding.id).into();
    resource["createTime"] = json!(Time(binding.stamps.created_on));
    resource["updateTime"] = json!(Time(binding.stamps.modified_on));
    resource
}

async fn edit(
    call: &Call<'_>,
    verb: &str,
    edit: impl FnOnce(&BindingTerms) -> Result<Option<BindingTerms>> + Send + 'static,
) -> Result<Response> {
    let (group, id): (_, ArtifactId) = (Place::group_of(call)?, call.param("id")?);
    operate(call, verb, name(&group, &id), |Writer { app, caller }| async move {
        app.catalog.edit_binding(&caller, (group, id), edit).await.map(|()| Done::default())
    })
    .await
}

async fn page(call: &Call<'_>, wanted: fn(&Listing, &BindingTerms) -> bool) -> Result<Response> {
    let (place, listing) = (Place::of(call)?, Listing::of(call, SIZES).await?);
    let (filter, order) = (Query::filter(&listing, FILTERED)?, Order::of(&listing)?);
    let is_slow = call.reader().bindings(place.group(), "").nth(SIZES.0).is_some();
    call.detach_if(is_slow, |call: Detached| async move {
        let found = |first: &str| {
            let bindings = call.reader().bindings(place.group(), first).filter(|each| place.holds(&each.group));
            bindings.filter(|each| wanted(&listing, &each.terms) && filter.matches(*each))
        };
        let (page, next) = match order {
            None => listing.cut(found(&listing.start::<String>()?).map(|each| (each.key(), each))),
            Some(order) => {
                let all = sorted(found("").collect(), order).into_iter().enumerate();
                listing.cut(all.skip(listing.start()?).map(|(offset, each)| (offset.to_string(), each)))
            }
        };
        listing.reply("bindings", &page.into_iter().map(resource).collect::<Vec<_>>(), next)
    })
    .await
}

fn sorted(mut bindings: Vec<&Binding>, (order, descending): (Order, bool)) -> Vec<&Binding> {
    match order {
        Order::Name => {}
        Order::DisplayName => bindings.sort_by_cached_key(|each| each.terms.name.to_lowercase()),
        Order::CreateTime => bindings.sort_by_key(|each| each.stamps.created_on),
        Order::UpdateTime => bindings.sort_by_key(|each| each.stamps.modified_on),
    }
    if descending {
        bindings.reverse();
    }
    bindings
}

fn name(group: &GroupId, id: &str) -> String {
    format!("{}/bindings/{id}", Parent::of(group))
}

fn written(terms: &BindingTerms) -> Value {
    input::without_empty(json!({
        "displayName": terms.name,
        "description": terms.description,
        "source": {"identifier": terms.source},
        "target": {"identifier": terms.target},
        "authProviderBinding": {
            "authProvider": terms.auth_provider,
            "scopes": terms.scopes,
            "continueUri": terms.continue_uri,
        },
    }))
}

fn terms(body: Value) -> Result<BindingTerms> {
    let Input { display_name: name, description, source, target, auth_provider_binding } = input::typed(body)?;
    let (source, target) = (source.identifier, target.identifier);
    let AuthProvider { auth_provider, scopes, continue_uri } = auth_provider_binding;
    for text in [&name, &description, &source, &target, &auth_provider, &continue_uri].into_iter().chain(&scopes) {
        input::check_length("a text of the binding", text, TEXT_CHARACTERS)?;
    }

    let is_urn = |text: &str, kind: &str| text.strip_prefix(kind).is_some_and(|rest| !rest.is_empty());
    let is_provider = matches!(auth_provider.split('/').collect::<Vec<_>>()[..], ["projects", _, "locations", _, _, _]);
    let has_provider = !(auth_provider.is_empty() && scopes.is_empty() && continue_uri.is_empty());
    let fault = if !source.is_empty() && !is_urn(&source, "urn:agent:") {
        "source.identifier must be an agentId, which starts with urn:agent:".into()
    } else if !["urn:agent:", "urn:mcp:", "urn:endpoint:"].iter().any(|kind| is_urn(&target, kind)) {
        "target.identifier must be an agentId, mcpServerId or endpointId, which is a URN".into()
    } else if has_provider && !is_provider {
        "authProvider must be a name such as projects/P/locations/L/authProviders/ID, and never a secret".into()
    } else if scopes.len() > MAX_SCOPES {
        format!("there are more scopes than the limit of {MAX_SCOPES}")
    } else {
        return Ok(BindingTerms { name, description, source, target, auth_provider, scopes, continue_uri });
    };
    Err(Error::bad_request(fault))
}

impl Record for Binding {
    fn any(&self, field: &str, _: &str, passes: &dyn Fn(&str) -> bool) -> bool {
        let terms = &self.terms;
        match field {
            "name" => passes(&name(&self.group, &self.id)),
            "displayName" => passes(&terms.name),
            "description" => passes(&terms.description),
            "source.identifier" => passes(&terms.source),
            "target.identifier" => passes(&terms.target),
            "authProviderBinding.authProvider" => passes(&terms.auth_provider),
            _ => terms.scopes.iter().any(|scope| passes(scope)),
        }
    }

    fn time(&self, field: &str) -> Option<Millis> {
        Some(if field == "createTime" { self.stamps.created_on } else { self.stamps.modified_on })
    }
}
