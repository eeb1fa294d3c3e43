//! API keys, grants, declared settings, and purging.

use cardex_catalog::access::{ApiKey, Declaration, Difference, Grants, NewKey};
use cardex_catalog::records::Millis;
use cardex_catalog::{Error, Result, Role};
use http::header::CACHE_CONTROL;
use http::{HeaderValue, Method};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::openapi::Api;
use crate::http::{Access, Call, Response, reply};

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct KeyRequest {
    /// Whom the key signs in.
    pub name: String,
    /// Without one, the key holds only what is granted to its name.
    pub role: Option<Role>,
    /// The groups that it is limited to, if any.
    #[serde(default)]
    pub groups: Vec<String>,
    /// In RFC 3339.
    pub expires_on: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Key {
    pub id: String,
    pub name: String,
    pub role: Option<Role>,
    pub groups: Vec<String>,
    /// `active`, `expired` or `revoked`.
    pub state: String,
    pub expires_on: Option<String>,
    pub created_by: String,
    pub created_on: String,
    /// Only in the reply that creates the key.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secret: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Keys {
    pub keys: Vec<Key>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Applied {
    pub changes: Vec<Difference>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Purged {
    pub versions: usize,
    /// Other versions with the very same bytes, which stay until these are purged too.
    pub copies: Vec<String>,
}

pub(super) fn routes(api: &mut Api) {
    api.add(Method::GET, "/keys", Access::Admin, list_keys).named("listKeys", "Lists the API keys").returns::<Keys>();
    api.add(Method::POST, "/keys", Access::Admin, create_key)
        .named("createKey", "Creates an API key, and shows its secret once")
        .takes::<KeyRequest>()
        .returns::<Key>();
    api.add(Method::DELETE, "/keys/{keyId}", Access::Admin, revoke_key)
        .named("revokeKey", "Revokes an API key")
        .returns::<Key>();
    api.add(Method::GET, "/groups/{groupId}/grants", Access::Write, grants)
        .named("getGrants", "Lists who holds a role in a group")
        .returns::<Grants>();
    api.add(Method::PUT, "/groups/{groupId}/grants", Access::Write, set_grants)
        .named("setGrants", "Replaces a group's grants, and creates the group if it is missing")
        .takes::<Grants>()
        .returns::<Applied>();
    api.add(Method::POST, "/apply", Access::Write, apply)
        .named("apply", "Makes rules and grants what a declaration says")
        .query::<bool>("dryRun", "Only lists what would change")
        .takes::<Declaration>()
        .returns::<Applied>();
    api.add(Method::POST, "/groups/{groupId}/entries/{artifactId}/purge", Access::Admin, purge)
        .named("purgeEntry", "Erases an entry for good, whatever the settings say of erasing")
        .query::<String>("version", "Erases only this version")
        .returns::<Purged>();
}

async fn list_keys(call: &Call<'_>) -> Result<Response> {
    reply::json(&Keys { keys: call.reader().keys()?.into_iter().map(Key::from).collect() })
}

async fn create_key(call: &Call<'_>) -> Result<Response> {
    let KeyRequest { name, role, groups, expires_on } = call.json().await?;
    let groups = groups.iter().map(|group| group.parse()).collect::<Result<_>>()?;
    let expires_on = expires_on.map(|time| millis("expiresOn", &time)).transpose()?;
    if !call.app.settings.auth.uses(crate::auth::Mechanism::ApiKey) && call.app.settings.auth.is_on() {
        return Err(Error::new(
            cardex_catalog::ErrorKind::SwitchedOff,
            "API keys are off; auth.api_keys turns them on",
        ));
    }
    let (key, secret) = call.catalog().create_key(&call.caller, NewKey { name, role, groups, expires_on }).await?;
    let mut response = reply::json(&Key { secret: Some(secret), ..Key::from(&key) })?;
    response.headers_mut().insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    Ok(response)
}

async fn revoke_key(call: &Call<'_>) -> Result<Response> {
    reply::json(&Key::from(&call.catalog().revoke_key(&call.caller, call.text_param("keyId")?.into()).await?))
}

async fn grants(call: &Call<'_>) -> Result<Response> {
    reply::json(&call.reader().grants(&call.param("groupId")?)?)
}

async fn set_grants(call: &Call<'_>) -> Result<Response> {
    let declaration = Declaration::of_grants(call.param("groupId")?, call.json().await?);
    reply::json(&Applied { changes: call.catalog().apply(&call.caller, declaration, false).await? })
}

async fn apply(call: &Call<'_>) -> Result<Response> {
    let dry_run = call.query().flag("dryRun")?;
    reply::json(&Applied { changes: call.catalog().apply(&call.caller, call.json().await?, dry_run).await? })
}

async fn purge(call: &Call<'_>) -> Result<Response> {
    // Here an empty value does not count as absent: a script's unset variable would erase the whole entry.
    let mut query = form_urlencoded::parse(call.head.uri.query().unwrap_or_default().as_bytes());
    let version = query.find(|(name, _)| name == "version").map(|(_, version)| version.parse()).transpose()?;
    let (versions, copies) = call.catalog().purge(&call.caller, call.artifact_path()?, version).await?;
    reply::json(&Purged { versions, copies: copies.iter().map(ToString::to_string).collect() })
}

impl From<&ApiKey> for Key {
    fn from(key: &ApiKey) -> Self {
        let state = match key.revoked_on {
            Some(_) => "revoked",
            None if key.is_valid() => "active",
            None => "expired",
        };
        Self {
            id: key.id.to_string(),
            name: key.name.to_string(),
            role: key.role,
            groups: key.groups.iter().map(ToString::to_string).collect(),
            state: state.into(),
            expires_on: key.expires_on.map(time),
            created_by: key.created_by.to_string(),
            created_on: time(key.created_on),
            secret: None,
        }
    }
}

pub(super) fn time(millis: Millis) -> String {
    format!("{:.3}", Timestamp::from_millisecond(millis).unwrap_or_default())
}

pub(super) fn millis(name: &str, text: &str) -> Result<Millis> {
    let invalid = |_| Error::bad_request(format!("{name} takes a time such as 2027-01-31T12:00:00Z"));
    text.parse().map(Timestamp::as_millisecond).map_err(invalid)
}
