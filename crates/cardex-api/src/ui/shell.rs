//! The document that every page starts as. It names the script, and holds what the script needs to draw the page.

use std::sync::Arc;

use cardex_catalog::{Action, Error, ErrorKind, Resource, Result};
use futures_util::future::BoxFuture;
use http::HeaderValue;
use http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS};
use serde_json::{Value, json};

use super::{Page, answers, assets};
use crate::Settings;
use crate::auth::{Mechanism, cookie};
use crate::http::{Call, Handler, Response, reply};

/// Only our own files run or load, and no string can become markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    base-uri 'self'; form-action 'self'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'";

#[derive(Clone)]
pub(super) struct Shell {
    pub pages: Arc<Vec<Page>>,
    /// Which of them it starts as.
    pub place: usize,
}

impl<'a> Handler<'a> for Shell {
    fn handle(&self, call: &'a Call<'a>) -> BoxFuture<'a, Result<Response>> {
        Box::pin(self.clone().serve(call))
    }
}

impl Shell {
    async fn serve(self, call: &Call<'_>) -> Result<Response> {
        let answers = answers::of(&self.pages[self.place], call).await;
        let boot = json!({"pages": *self.pages, "session": session(call), "answers": answers});
        // Without `<`, no text in it can end the element.
        let boot = boot.to_string().replace('<', "\\u003c");
        // Every address is relative, so that a proxy may put the registry below any path.
        let root = format!("./{}", "../".repeat(call.head.uri.path().matches('/').count().saturating_sub(1)));
        let theme = cookie(call, "cardex-theme").filter(|theme| ["light", "dark"].contains(theme)).unwrap_or_default();
        let document =
            format!(include_str!("shell.html"), theme = theme, root = root, build = assets::build(), boot = boot);
        let mut response = reply::bytes("text/html; charset=utf-8", document);
        let headers = response.headers_mut();
        headers.insert(CONTENT_SECURITY_POLICY, HeaderValue::from_static(POLICY));
        headers.insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
        headers.insert(REFERRER_POLICY, HeaderValue::from_static("same-origin"));
        headers.insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
        Ok(response)
    }
}

/// A page for a refusal that waiting cures. It leaves out the error's message, so there is nothing to escape.
pub(super) fn refusal(error: &Error, settings: &Settings) -> Response {
    let advice = match error.kind {
        ErrorKind::RateLimited { seconds } => format!("There were too many requests. Reload in {seconds} s."),
        ErrorKind::Unavailable => "The registry is busy or cannot answer. Reload in a moment.".into(),
        _ => return reply::problem(error, settings),
    };
    let document = format!(include_str!("refusal.html"), advice = advice);
    reply::with_status(reply::status(error.kind), reply::bytes("text/html; charset=utf-8", document))
}

/// What the pages offer. The routes that they call decide.
fn session(call: &Call) -> Value {
    let (auth, caller) = (&call.app.settings.auth, &call.caller);
    let may = |action| call.reader().may(action, Resource::Registry);
    json!({
        "release": env!("CARGO_PKG_VERSION"),
        "address": call.base_url(),
        "name": caller.identity().and_then(|identity| identity.display_name.as_deref()).unwrap_or(&caller.name),
        "role": call.reader().role(),
        "guarded": auth.is_on(),
        "signedIn": auth.is_on() && call.reader().is_signed_in(),
        "hasCookie": crate::auth::has_session(call),
        "may": {
            "read": may(Action::Read),
            "write": may(Action::Write),
            "call": may(Action::Call),
            "administer": may(Action::Administer),
        },
        "signIn": {
            "form": auth.form,
            "key": auth.uses(Mechanism::ApiKey),
            "provider": auth.oidc.login,
            "basic": auth.basic,
        },
    })
}
