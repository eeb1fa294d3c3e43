//! The document that every page starts as. It holds nothing from the catalog.

use cardex_catalog::{Action, Resource, Result};
use futures_util::future::BoxFuture;
use http::HeaderValue;
use http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS};
use serde_json::{Value, json};

use super::{Page, assets};
use crate::auth::Mechanism;
use crate::http::{Call, Handler, Response, reply};

/// Only our own files run or load, and no string can become markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    base-uri 'self'; form-action 'self'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'";

pub(super) struct Shell {
    pub module: String,
    pub pages: Vec<Page>,
}

impl<'a> Handler<'a> for Shell {
    fn handle(&self, call: &'a Call<'a>) -> BoxFuture<'a, Result<Response>> {
        let mut response = reply::bytes("text/html; charset=utf-8", self.document(call));
        let headers = response.headers_mut();
        headers.insert(CONTENT_SECURITY_POLICY, HeaderValue::from_static(POLICY));
        headers.insert(CACHE_CONTROL, HeaderValue::from_static("private, no-cache"));
        headers.insert(REFERRER_POLICY, HeaderValue::from_static("same-origin"));
        headers.insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
        Box::pin(std::future::ready(Ok(response)))
    }
}

impl Shell {
    fn document(&self, call: &Call) -> String {
        let files = format!("ui/{}", assets::build());
        let preload = |module| format!(r#"<link rel="modulepreload" href="{files}/{module}">"#);
        let preloads: String = assets::with_imports(&["app.js", &self.module]).iter().map(preload).collect();
        // Every address is relative, so that a proxy may put the registry below any path.
        let root = format!("./{}", "../".repeat(call.head.uri.path().matches('/').count().saturating_sub(1)));
        // Without `<`, no name in it can end the element.
        let boot = json!({"pages": self.pages, "session": session(call)}).to_string().replace('<', "\\u003c");
        format!(include_str!("shell.html"), root = root, files = files, preloads = preloads, boot = boot)
    }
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
