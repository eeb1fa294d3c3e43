//! Sets and lists policies, quotas, inspection rules and credentials, and explains what they would do to a call.

use std::collections::BTreeMap;

use cardex_catalog::access::Identity;
use cardex_catalog::governance::{Control, Credential, Inspection, Policy, Quota, Terms};
use cardex_catalog::{Caller, EntryName, Error, Reader, Result, Role};
use cardex_runtime::governance::{self, Explanation, Facts};
use http::Method;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Api;
use crate::http::{Access, Call, Response, reply};

const DRAFT_LIMIT: usize = 100;

/// By id, as a declaration has them.
pub type Controls<T> = BTreeMap<String, T>;

/// A call that is not made.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "ExplainRequest")]
pub struct Question {
    /// An agent or an MCP server, as `GROUP/ID[@VERSION]`.
    pub target: String,
    /// The name of a user or a key. Without one, it is whoever asks.
    pub caller: Option<String>,
    /// Unless given, that of a key with the caller's name, or of the caller's role mapping.
    pub role: Option<Role>,
    #[serde(default)]
    pub teams: Vec<String>,
    /// Unless given, `tools/call` if there is a tool, and otherwise `SendMessage`.
    pub operation: Option<String>,
    #[serde(default)]
    pub skill: String,
    #[serde(default)]
    pub tool: String,
    /// Unsaved policies, which stand in for those with their ids. `null` leaves one out.
    #[serde(default)]
    pub policies: Controls<Option<Policy>>,
}

pub(super) fn routes(api: &mut Api) {
    add::<Policy>(api, "Policy", "Policies");
    add::<Quota>(api, "Quota", "Quotas");
    add::<Inspection>(api, "Inspection", "Inspections");
    add::<Credential>(api, "Credential", "Credentials");
    api.add(Method::POST, "/explain", Access::Admin, explain)
        .named("explainCall", "Says what would decide a call, without making it.")
        .takes::<Question>()
        .returns::<Explanation>();
    api.add(Method::GET, "/jwks.json", Access::Open, public_keys)
        .named("getSigningKeys", "The JWK Set that checks the tokens which say who called.")
        .returns::<serde_json::Value>();
    api.add(Method::POST, "/signing-keys", Access::Admin, rotate)
        .named("rotateSigningKey", "Signs with a new key. The last one stays published until the next rotation.")
        .returns_nothing();
}

fn add<T: Terms>(api: &mut Api, one: &str, many: &str) {
    let (noun, plural) = (T::NOUN, T::PLURAL);
    let path = format!("/{plural}/{{id}}");
    api.add(Method::GET, &format!("/{plural}"), Access::Admin, list::<T>)
        .named(&format!("list{many}"), &format!("Lists the {plural} by id."))
        .returns::<Controls<T>>();
    api.add(Method::GET, &path, Access::Admin, get::<T>)
        .named(&format!("get{one}"), &format!("Gives one {noun}."))
        .returns::<T>();
    api.add(Method::PUT, &path, Access::Admin, set::<T>)
        .named(&format!("set{one}"), &format!("Creates or replaces one {noun}."))
        .takes::<T>()
        .returns_nothing();
    api.add(Method::DELETE, &path, Access::Admin, remove::<T>)
        .named(&format!("delete{one}"), &format!("Removes one {noun}."))
        .returns_nothing();
}

async fn list<T: Terms>(call: &Call<'_>) -> Result<Response> {
    reply::json(&call.reader().controls::<T>()?.collect::<BTreeMap<_, _>>())
}

async fn get<T: Terms>(call: &Call<'_>) -> Result<Response> {
    reply::json(call.reader().control::<T>(&call.text_param("id")?)?)
}

async fn set<T: Terms>(call: &Call<'_>) -> Result<Response> {
    let terms: T = call.json().await?;
    // An admin should learn of a missing secret now, and not from a caller.
    let secrets: Vec<String> = match terms.clone().into() {
        Control::Credential(credential) => credential.auth.secrets().map(Into::into).collect(),
        Control::Inspection(rule) => rule.inspector.into_iter().filter_map(|inspector| inspector.secret).collect(),
        Control::Policy(_) | Control::Quota(_) => Vec::new(),
    };
    for secret in secrets {
        cardex_runtime::secret::read(&secret).await?;
    }
    call.catalog().set_control(&call.caller, call.text_param("id")?.into(), terms).await?;
    reply::no_content()
}

async fn remove<T: Terms>(call: &Call<'_>) -> Result<Response> {
    call.catalog().remove_control::<T>(&call.caller, call.text_param("id")?.into()).await?;
    reply::no_content()
}

async fn explain(call: &Call<'_>) -> Result<Response> {
    let question: Question = call.json().await?;
    if question.policies.len() > DRAFT_LIMIT {
        return Err(Error::bad_request(format!("at most {DRAFT_LIMIT} unsaved policies can be tried at once")));
    }
    let path = question.target.parse::<EntryName>()?.into();
    let (view, target) = (call.view.clone(), call.reader().served_version(&path)?.clone());
    let caller = supposed_caller(call.reader(), &call.caller, &question)?;
    let explain = move || {
        let Question { operation, skill, tool, policies, .. } = question;
        let operation = operation.as_deref().unwrap_or(if tool.is_empty() { "SendMessage" } else { "tools/call" });
        let facts = Facts { caller: &caller, target: &target, operation, skill: &skill, tool: &tool };
        governance::explain(&view, facts, policies, crate::google::urn)
    };
    reply::json(&tokio::task::spawn_blocking(explain).await??)
}

fn supposed_caller(reader: Reader, asker: &Caller, question: &Question) -> Result<Caller> {
    let is_described = question.role.is_some() || !question.teams.is_empty();
    let name = match &question.caller {
        None if !is_described => return Ok(asker.clone()),
        name => name.as_deref().unwrap_or(&asker.name),
    };
    let key = reader.keys()?.into_iter().rfind(|key| key.name == name && key.is_valid() && !is_described);
    let teams = question.teams.iter().map(Into::into).collect();
    let identity = Identity { role: question.role, teams, mapped: question.role.is_none(), ..Identity::default() };
    Ok(key.map_or_else(|| Caller::signed_in(name, identity), |key| key.holder()))
}

async fn public_keys(call: &Call<'_>) -> Result<Response> {
    reply::json(&governance::public_keys(call.catalog()).await?)
}

async fn rotate(call: &Call<'_>) -> Result<Response> {
    governance::rotate_signing_key(call.catalog(), &call.caller).await?;
    reply::no_content()
}
