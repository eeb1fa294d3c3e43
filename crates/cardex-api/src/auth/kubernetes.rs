//! Asks the cluster whose a bearer token is.

use cardex_catalog::Result;
use cardex_runtime::kubernetes;
use http::Method;
use serde::Deserialize;
use serde_json::json;

use super::cache::Verified;
use super::provider::REPLY_LIMIT;
use super::roles::Claimed;
use super::{AuthSettings, oidc, refused, unavailable};
use crate::Settings;

pub(super) struct Cluster(kubernetes::Cluster);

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
        kubernetes::Cluster::new(settings.cluster_access()).map(Self)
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
        let spec = json!({"token": token, "audiences": cluster.audiences});
        let review = json!({"apiVersion": "authentication.k8s.io/v1", "kind": "TokenReview", "spec": spec});
        let path = "/apis/authentication.k8s.io/v1/tokenreviews";
        let body = self.0.ask(Method::POST, path, |request| request.json(&review), REPLY_LIMIT).await?;
        Ok(serde_json::from_slice::<Review>(&body).map_err(|_| "the reply is no TokenReview")?.status)
    }
}
