//! What the dispatcher asks before a handler runs, and adds to a refusal.

use cardex_catalog::{Action, Resource, Result};
use http::HeaderValue;
use http::header::WWW_AUTHENTICATE;

use super::{Auth, Mechanism, offered};
use crate::http::{Access, Call, Response};

impl Auth {
    /// Sets the call's caller, and refuses one who is over their rate or below what the route takes at least.
    pub async fn admit(&self, call: &mut Call<'_>, access: Access) -> Result<()> {
        if !self.mechanisms.is_empty() {
            call.caller = self.identify(call).await.map_err(|error| self.counted(call, error))?;
        }
        if self.requests.is_on() && access != Access::Open {
            match call.caller.name.as_str() {
                "" => self.requests.take(call.client())?,
                name => self.requests.take(name)?,
            }
        }
        match access {
            Access::Open | Access::Visible => Ok(()),
            // A dry run of a write takes only reading.
            Access::Read | Access::Write => call.reader().require(Action::Read, Resource::Registry),
            Access::Admin => call.reader().require(Action::Administer, Resource::Registry),
        }
    }

    /// The bearer token by which an identity provider or a cluster signed the caller in. A key of ours is none.
    pub fn exchangeable_token(&self, call: &Call) -> Option<HeaderValue> {
        let takes_tokens = self.mechanisms.iter().any(|it| matches!(it, Mechanism::Oidc | Mechanism::Kubernetes));
        offered(call, "bearer").filter(|token| takes_tokens && self.key_in(call, Some(token)).is_none())?.parse().ok()
    }

    /// Says in a 401 how to sign in, unless the face has.
    pub fn challenge(&self, response: &mut Response) {
        if response.status() == http::StatusCode::UNAUTHORIZED && !response.headers().contains_key(WWW_AUTHENTICATE) {
            response.headers_mut().extend(self.challenges.iter().map(|value| (WWW_AUTHENTICATE, value.clone())));
        }
    }
}

pub(super) fn challenges(mechanisms: &[Mechanism]) -> Vec<HeaderValue> {
    let basic = mechanisms.contains(&Mechanism::Basic);
    let tokens = [Mechanism::ApiKey, Mechanism::Oidc, Mechanism::Kubernetes];
    // A 401 must name some scheme, even where only a proxy or a cookie signs anyone in.
    let bearer = !basic || tokens.iter().any(|mechanism| mechanisms.contains(mechanism));
    let all = [(bearer, r#"Bearer realm="cardex""#), (basic, r#"Basic realm="cardex", charset="UTF-8""#)];
    all.into_iter().filter(|(on, _)| *on).map(|(_, value)| HeaderValue::from_static(value)).collect()
}
