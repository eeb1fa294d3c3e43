//! Asks the cluster whose a bearer token is.

use cardex_catalog::Result;
use cardex_runtime::outbound::Outbound;
use http::Method;
use serde::Deserialize;
use serde_json::json;
use url::Url;

use super::cache::Verified;
use super::provider::{REPLY_LIMIT, TIME_LIMIT};
use super::roles::Claimed;
use super::settings::without_slash;
use super::{AuthSettings, oidc, refused, unavailable};
use crate::Settings;

pub(super) struct Cluster {
    outbound: Outbound,
}

#[derive(Deserialize)]
struct Review {
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Status {
    authenticated: bool,
    audiences: Vec<String>,
    user: User,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct User {
    username: String,
    groups: Vec<String>,
}

impl Cluster {
    pub fn new(settings: &Settings) -> Result<Self> {
        let (cluster, mut outbound) = (&settings.auth.kubernetes, settings.outbound.clone());
        outbound.proxy = None;
        outbound.ca_files.extend((cluster.url.scheme() == "https").then(|| cluster.ca_file.clone()));
        Ok(Self { outbound: Outbound::new(&outbound, true)? })
    }

    pub async fn review(&self, settings: &AuthSettings, token: &str) -> Result<Verified> {
        let cluster = &settings.kubernetes;
        let status = self.ask(settings, token).await.map_err(|cause| unavailable("the Kubernetes API", cause))?;
        // A cluster that ignores audiences names none, and its word then does not count.
        let is_for_us =
            cluster.audiences.is_empty() || cluster.audiences.iter().any(|ours| status.audiences.contains(ours));
        if !status.authenticated || !is_for_us {
            return Err(refused("the cluster does not accept the token"));
        }
        let claimed = Claimed::in_groups(&status.user.username, status.user.groups.iter().map(String::as_str));
        let mut verified = Verified::for_minutes(claimed.caller(settings)?, cluster.cache_minutes);
        verified.until =
            oidc::unverified(token).as_ref().and_then(oidc::expiry).unwrap_or(i64::MAX).min(verified.until);
        Ok(verified)
    }

    async fn ask(
        &self,
        settings: &AuthSettings,
        token: &str,
    ) -> Result<Status, Box<dyn std::error::Error + Send + Sync>> {
        let cluster = &settings.kubernetes;
        // The kubelet replaces the file as the token ages.
        let own = tokio::fs::read_to_string(&cluster.token_file).await;
        let own = own.map_err(|error| format!("{}: {error}", cluster.token_file.display()))?;
        let url: Url = format!("{}/apis/authentication.k8s.io/v1/tokenreviews", without_slash(&cluster.url)).parse()?;
        let spec = json!({"token": token, "audiences": cluster.audiences});
        let review = json!({"apiVersion": "authentication.k8s.io/v1", "kind": "TokenReview", "spec": spec});
        let request = self.outbound.request(Method::POST, &url)?.bearer_auth(own.trim()).json(&review);
        let body = self.outbound.fetch(request.timeout(TIME_LIMIT), REPLY_LIMIT).await?.success()?;
        Ok(serde_json::from_slice::<Review>(&body).map_err(|_| "the reply is no TokenReview")?.status)
    }
}
