//! The card of an address: what the agent does, with the gateway as the way to it.

use cardex_catalog::{Action, Error, GroupId, Resource, Result, Thing};
use cardex_formats::KeyKind;
use serde_json::{Value, json};

use super::Address;
use crate::auth;
use crate::http::Call;

/// They are about reaching the agent directly, or vouch for bytes that have changed. The last two are of older dialects.
const NO_LONGER_TRUE: [&str; 3] = ["signatures", "authentication", "interfaces"];

/// In the shape of A2A 1.0.
pub(crate) async fn card(call: &Call<'_>, address: &Address) -> Result<Value> {
    let pipeline = &call.app.pipeline;
    let mut card = match address {
        Address::Agent(name) => pipeline.card(pipeline.resolve(call.reader(), name)?).await?,
        Address::Skill(group, skill) => of_skill(call, group, skill).await?,
    };
    point_at(call, address, &mut card);
    Ok(card)
}

pub(super) fn point_at(call: &Call, address: &Address, card: &mut Value) {
    let Some(fields) = card.as_object_mut() else { return };
    fields.retain(|name, _| !NO_LONGER_TRUE.contains(&name.as_str()));
    let skills = card.get_mut("skills").and_then(Value::as_array_mut).into_iter().flatten();
    skills.filter_map(Value::as_object_mut).for_each(|skill| drop(skill.shift_remove("securityRequirements")));
    if let Some(pushes) = card.pointer_mut("/capabilities/pushNotifications") {
        *pushes = (*pushes == true && call.app.pipeline.relays_pushes()).into();
    }
    let schemes = auth::security_schemes(&call.app.settings, "http");
    (card["securityRequirements"], _) = auth::security_requirements(&schemes);
    card["securitySchemes"] = schemes.into();
    let tenant = address.tenant();
    let url = format!("{}/gateway/{tenant}", call.base_url());
    card["supportedInterfaces"] = cardex_a2a::card::interfaces(&url, Some(&tenant)).into();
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
