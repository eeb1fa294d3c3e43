//! Sets, lists and deletes webhooks.

use cardex_catalog::Result;
use cardex_catalog::changes::{Filter, Webhook};
use cardex_runtime::webhooks::Progress;
use http::Method;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Api;
use crate::http::{Access, Call, Response, reply};

const WEBHOOK: &str = "/webhooks/{id}";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NewWebhook {
    #[schemars(with = "String")]
    url: url::Url,
    /// Where the server finds the signing secret: `env:NAME` or `file:PATH`.
    secret: String,
    /// Only entries in these groups.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    groups: Vec<cardex_catalog::GroupId>,
    /// Only entries of these types.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    types: Vec<cardex_formats::ArtifactType>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct WebhookStatus {
    id: String,
    url: String,
    secret: String,
    groups: Vec<String>,
    types: Vec<String>,
    /// `active`, `failing`, or `disabled` once the receiver has answered 410.
    state: &'static str,
    /// Every change up to this cursor has been delivered.
    delivered: String,
    /// Attempts that failed in a row.
    failures: u32,
    last_error: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct WebhookList {
    webhooks: Vec<WebhookStatus>,
}

pub(super) fn routes(api: &mut Api) {
    api.add(Method::GET, "/webhooks", Access::Admin, list)
        .named("listWebhooks", "Lists the webhooks, with how their deliveries are going.")
        .returns::<WebhookList>();
    api.add(Method::PUT, WEBHOOK, Access::Admin, set)
        .named("setWebhook", "Sends changes to a URL from now on. Setting it again keeps its place, and tries at once.")
        .takes::<NewWebhook>()
        .returns_nothing();
    api.add(Method::DELETE, WEBHOOK, Access::Admin, delete)
        .named("deleteWebhook", "Stops a webhook's deliveries, and forgets it.")
        .returns_nothing();
}

async fn list(call: &Call<'_>) -> Result<Response> {
    let webhooks = call.app.webhooks().list(&call.caller).await?;
    reply::json(&WebhookList { webhooks: webhooks.into_iter().map(status).collect() })
}

async fn set(call: &Call<'_>) -> Result<Response> {
    let (id, NewWebhook { url, secret, groups, types }) = (call.text_param("id")?.into(), call.json().await?);
    call.app.webhooks().set(&call.caller, id, url, secret, Filter { groups, types }).await?;
    reply::no_content()
}

async fn delete(call: &Call<'_>) -> Result<Response> {
    call.catalog().delete_webhook(&call.caller, call.text_param("id")?.into()).await?;
    reply::no_content()
}

fn status((id, hook, progress): (String, Webhook, Progress)) -> WebhookStatus {
    let state = match progress.failures {
        _ if progress.is_disabled(&hook) => "disabled",
        0 => "active",
        _ => "failing",
    };
    WebhookStatus {
        id,
        url: hook.url,
        secret: hook.secret,
        groups: hook.filter.groups.iter().map(ToString::to_string).collect(),
        types: hook.filter.types.iter().map(ToString::to_string).collect(),
        state,
        delivered: progress.cursor.to_string(),
        failures: progress.failures,
        last_error: progress.error,
    }
}
