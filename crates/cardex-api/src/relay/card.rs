//! The card of an address: what the agent does, with the gateway as the way to it.

use cardex_catalog::records::Version;
use cardex_catalog::{Action, EntryName, Error, GroupId, Resource, Result, Thing};
use cardex_formats::{Interface, KeyKind};
use serde_json::{Value, json};

use super::Address;
use crate::http::Call;
use crate::{App, auth};

/// They are about reaching the agent directly, or vouch for bytes that have changed. The last two are of older dialects.
const NO_LONGER_TRUE: [&str; 3] = ["signatures", "authentication", "interfaces"];

/// In the shape of A2A 1.0.
pub(crate) async fn card(call: &Call<'_>, address: &Address) -> Result<Value> {
    let pipeline = &call.app.pipeline;
    let mut card = match address {
        Address::Agent(name) => pipeline.card(pipeline.resolve(call.reader(), name)?).await?,
        Address::Skill(group, skill) => of_skill(call, group, skill).await?,
    };
    point_at(call.app, &call.base_url(), address, &mut card);
    Ok(card)
}

/// The card of a version of a workflow, for the faces that have no stored one to serve.
pub(crate) fn workflow_card(app: &App, base_url: &str, name: EntryName, version: &Version) -> Value {
    let mut card = cardex_formats::workflow::card(&version.content.description, &version.id);
    point_at(app, base_url, &Address::Agent(name), &mut card);
    if !app.settings.agent.strict_card {
        cardex_a2a::card::merge_legacy(&mut card);
    }
    card
}

/// Where the gateway serves an entry.
pub(crate) fn interfaces(base_url: &str, name: EntryName) -> Vec<Interface> {
    serde_json::from_value(listed_interfaces(base_url, &Address::Agent(name))).unwrap_or_default()
}

fn listed_interfaces(base_url: &str, address: &Address) -> Value {
    let tenant = address.tenant();
    cardex_a2a::card::interfaces(&format!("{base_url}/gateway/{tenant}"), Some(&tenant)).into()
}

pub(super) fn point_at(app: &App, base_url: &str, address: &Address, card: &mut Value) {
    let Some(fields) = card.as_object_mut() else { return };
    fields.retain(|name, _| !NO_LONGER_TRUE.contains(&name.as_str()));
    let skills = card.get_mut("skills").and_then(Value::as_array_mut).into_iter().flatten();
    skills.filter_map(Value::as_object_mut).for_each(|skill| drop(skill.shift_remove("securityRequirements")));
    if let Some(pushes) = card.pointer_mut("/capabilities/pushNotifications") {
        *pushes = (*pushes == true && app.pipeline.relays_pushes()).into();
    }
    let schemes = auth::security_schemes(&app.settings, "http");
    (card["securityRequirements"], _) = auth::security_requirements(&schemes);
    card["securitySchemes"] = schemes.into();
    card["supportedInterfaces"] = listed_interfaces(base_url, address);
    cardex_a2a::card::upgrade(card);
}

/// It describes the skill in the words of the oldest agent that has it.
async fn of_skill(call: &Call<'_>, group: &GroupId, id: &str) -> Result<Value> {
    let agents = call.app.pipeline.with_skill(call.reader(), group, id);
    let Some(oldest) = agents.first() else {
        call.reader().require(Action::Read, Resource::Group(group))?;
        return Err(Error::not_found(Thing::Other, format_args!("agent with the skill '{id:.80}' in group '{group}'")));
    };
    let model = call.app.pipeline.card(oldest).await?;
    let listed = model["skills"].as_array().into_iter().flatten().find(|skill| skill["id"] == id);
    let skill = listed.cloned().unwrap_or_else(|| json!({"id": id, "name": id, "description": id, "tags": []}));
    let all_push = agents.iter().all(|agent| {
        agent.version.content.description.values(KeyKind::Capability).any(|name| name == "pushNotifications")
    });
    let modes = |field| model.get(field).cloned().unwrap_or_else(|| json!(["text/plain"]));
    Ok(json!({
        "name": skill["name"].as_str().unwrap_or(id),
        "description": skill["description"].as_str().unwrap_or(id),
        "version": env!("CARGO_PKG_VERSION"),
        "capabilities": {"streaming": true, "pushNotifications": all_push},
        "defaultInputModes": modes("defaultInputModes"),
        "defaultOutputModes": modes("defaultOutputModes"),
        "skills": [skill],
    }))
}
