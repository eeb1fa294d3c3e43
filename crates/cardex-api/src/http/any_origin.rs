//! Routes that pages of any site may read, as Copilot needs of an MCP registry. Such a page sees only what is public.

use cardex_catalog::{Caller, Result};
use http::header::{
    ACCESS_CONTROL_ALLOW_HEADERS, ACCESS_CONTROL_ALLOW_METHODS, ACCESS_CONTROL_ALLOW_ORIGIN, AUTHORIZATION, VARY,
};
use http::{HeaderValue, Method};

use super::{Access, Call, Face, Handler, Response, cors, origin, reply};

impl Face<'_> {
    pub fn get_from_any_origin(&mut self, path: &str, handler: impl for<'a> Handler<'a> + 'static) {
        self.add(Method::GET, path, Access::Visible, handler).any_origin = true;
        self.add(Method::OPTIONS, path, Access::Open, preflight).any_origin = true;
    }
}

/// A foreign page is anonymous unless it holds a credential itself: it gains nothing from where its browser runs.
pub(super) fn demote_foreign(call: &mut Call) {
    let holds_credential = call.caller != Caller::UNRESTRICTED && call.head.headers.contains_key(AUTHORIZATION);
    if !holds_credential && origin::refuse_foreign_origin(call.head, &call.app.settings.server).is_err() {
        call.caller = Caller::ANONYMOUS;
    }
}

pub(super) fn allow(response: &mut Response) {
    let headers = response.headers_mut();
    headers.entry(ACCESS_CONTROL_ALLOW_ORIGIN).or_insert(HeaderValue::from_static("*"));
    headers.entry(ACCESS_CONTROL_ALLOW_METHODS).or_insert(HeaderValue::from_static("GET, OPTIONS"));
    headers.entry(ACCESS_CONTROL_ALLOW_HEADERS).or_insert(HeaderValue::from_static("Authorization, Content-Type"));
    // Or a browser could hand a page the cached reply to a request of the user's own.
    headers.append(VARY, HeaderValue::from_static("Origin, Authorization"));
}

/// A listed site may do more than read.
async fn preflight(call: &Call<'_>) -> Result<Response> {
    cors::preflight(call.head, &call.app.settings.server).map_or_else(reply::no_content, Ok)
}
