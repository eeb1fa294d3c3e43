//! Role mappings, and the switches that an admin can set while the registry runs.

use cardex_catalog::access::RoleMapping;
use cardex_catalog::{Error, ErrorKind, Result, Role, Switch, Thing};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::auth::RoleSource;
use crate::http::{Access, Call, Face, Response, reply};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Mapping {
    principal_id: String,
    #[serde(with = "RoleType")]
    role: Role,
    #[serde(skip_serializing_if = "Option::is_none")]
    principal_name: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Role", rename_all = "UPPERCASE")]
enum RoleType {
    #[serde(rename = "READ_ONLY")]
    Reader,
    Developer,
    Admin,
}

#[derive(Deserialize)]
struct UpdateRole {
    #[serde(with = "RoleType")]
    role: Role,
}

#[derive(Deserialize)]
struct UpdateProperty {
    value: String,
}

pub(super) fn routes(face: &mut Face) {
    let (mapping, property) = ("/admin/roleMappings/{principalId}", "/admin/config/properties/{propertyName}");
    face.get("/admin/roleMappings", Access::Admin, list_mappings);
    face.post("/admin/roleMappings", Access::Admin, create_mapping);
    face.get(mapping, Access::Admin, get_mapping);
    face.put(mapping, Access::Admin, update_mapping);
    face.delete(mapping, Access::Admin, delete_mapping);
    face.get("/admin/config/properties", Access::Admin, list_properties);
    face.get(property, Access::Admin, get_property);
    face.put(property, Access::Admin, set_property);
    face.delete(property, Access::Admin, reset_property);
}

async fn list_mappings(call: &Call<'_>) -> Result<Response> {
    require_mappings(call)?;
    let (paging, reader) = (super::params::paging(&call.query(), super::params::GROUP_ORDERS)?, call.reader());
    let page: Vec<_> = reader.role_mappings()?.skip(paging.offset).take(paging.limit).map(shown).collect();
    reply::json(&json!({"roleMappings": page, "count": reader.role_mappings()?.count()}))
}

async fn create_mapping(call: &Call<'_>) -> Result<Response> {
    require_mappings(call)?;
    let Mapping { principal_id, role, principal_name } = call.json().await?;
    let mapping = RoleMapping { role, display_name: principal_name };
    call.catalog().create_role_mapping(&call.caller, principal_id, mapping).await?;
    reply::no_content()
}

async fn get_mapping(call: &Call<'_>) -> Result<Response> {
    let principal = principal(call)?;
    reply::json(&shown((&principal, call.reader().role_mapping(&principal)?)))
}

async fn update_mapping(call: &Call<'_>) -> Result<Response> {
    let (principal, UpdateRole { role }) = (principal(call)?, call.json().await?);
    call.catalog().update_role_mapping(&call.caller, principal, Some(role)).await?;
    reply::no_content()
}

async fn delete_mapping(call: &Call<'_>) -> Result<Response> {
    call.catalog().update_role_mapping(&call.caller, principal(call)?, None).await?;
    reply::no_content()
}

async fn list_properties(call: &Call<'_>) -> Result<Response> {
    reply::json(&Switch::ALL.iter().map(|switch| property(call, *switch)).collect::<Vec<_>>())
}

async fn get_property(call: &Call<'_>) -> Result<Response> {
    reply::json(&property(call, switch(call)?))
}

async fn set_property(call: &Call<'_>) -> Result<Response> {
    let (switch, UpdateProperty { value }) = (switch(call)?, call.json().await?);
    let on = value.trim().to_lowercase().parse().map_err(|_| Error::bad_request("the value is true or false"))?;
    call.catalog().override_switch(&call.caller, switch, Some(on)).await?;
    reply::no_content()
}

async fn reset_property(call: &Call<'_>) -> Result<Response> {
    call.catalog().override_switch(&call.caller, switch(call)?, None).await?;
    reply::no_content()
}

fn require_mappings(call: &Call) -> Result<()> {
    if call.app.settings.auth.roles.source == RoleSource::Application {
        return Ok(());
    }
    Err(Error::new(ErrorKind::Forbidden, "role mappings are used only where auth.roles.source is application"))
}

fn principal(call: &Call) -> Result<String> {
    require_mappings(call)?;
    Ok(call.text_param("principalId")?.into())
}

fn shown((principal, mapping): (&str, &RoleMapping)) -> Mapping {
    Mapping { principal_id: principal.into(), role: mapping.role, principal_name: mapping.display_name.clone() }
}

fn switch(call: &Call) -> Result<Switch> {
    let name = call.text_param("propertyName")?;
    let found = Switch::ALL.iter().copied().find(|switch| switch.property() == name);
    found.ok_or_else(|| Error::not_found(Thing::ConfigProperty, "such property that can change at run time"))
}

fn property(call: &Call, switch: Switch) -> Value {
    json!({
        "name": switch.property(),
        "value": call.view.settings().is_on(switch).to_string(),
        "type": "java.lang.Boolean",
        "label": switch.key().replace('_', " "),
        "description": switch.description(),
    })
}
