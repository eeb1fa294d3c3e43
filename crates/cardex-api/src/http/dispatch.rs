//! The way of every request: guards, route, caller, handler, then the reply's headers, metrics and log.

use std::net::IpAddr;
use std::panic::AssertUnwindSafe;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use bytes::Bytes;
use cardex_catalog::{Error, ErrorKind, Result, Thing};
use futures_util::FutureExt;
use http::header::{ACCEPT, ACCEPT_ENCODING, ALLOW, HeaderName, IF_NONE_MATCH, RETRY_AFTER};
use http::request::Parts;
use http::{HeaderValue, Method, Request, StatusCode};
use hyper::body::Incoming;

use super::body::RequestBody;
use super::routes::Route;
use super::{Access, Call, Response, any_origin, cors, freshness, origin, trace};
use crate::App;

const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");

pub(super) async fn respond(app: Arc<App>, peer: IpAddr, request: Request<Incoming>) -> Response {
    let started = Instant::now();
    let (head, body) = request.into_parts();
    let body = RequestBody::new(body);
    let (routes, params) = app.routes.find(head.uri.path()).unwrap_or_else(|| (&[], matchit::Params::new()));
    let method = if head.method == Method::HEAD { &Method::GET } else { &head.method };
    let route = routes.iter().find(|route| route.info.method == *method);
    let span = trace::start(&head, route);

    let mut call = Call {
        app: &app,
        head: &head,
        peer,
        caller: app.auth.stranger(),
        view: app.catalog.view(),
        body: &body,
        params,
    };
    let any_origin = route.is_some_and(|route| route.any_origin);
    let outcome = match (origin::refuse_foreign(&head, &app.settings.server, any_origin), route) {
        (Err(refusal), _) => Err(refusal),
        (Ok(()), Some(route)) => run(route, &mut call, started).await,
        (Ok(()), None) if let Some(response) = cors::preflight(&head, &app.settings.server) => Ok(response),
        (Ok(()), None) if routes.is_empty() => Err(Error::not_found(Thing::Other, "such route")),
        (Ok(()), None) => Err(Error::new(ErrorKind::MethodNotAllowed, format!("this route takes {}", methods(routes)))),
    };
    let (mut response, error) = match outcome {
        Ok(response) => (response, None),
        Err(error) => (refuse(&app, &head, route.or(routes.first()), routes, &error), Some(error)),
    };

    cors::add_headers(&head, &app.settings.server, &mut response);
    crate::mcp::challenge(&call, &mut response);
    app.auth.challenge(&mut response);
    app.audit.observe(&call, route.map(|route| route.info.access), response.status());
    if any_origin {
        any_origin::allow(&mut response);
    }
    let (id, took) = (request_id(&head), started.elapsed());
    app.metrics.observe(route, response.status(), took);
    let changes =
        route.is_some_and(|route| matches!(route.info.access, Access::Write | Access::Admin)) && !head.method.is_safe();
    if changes || response.status().is_server_error() || app.settings.server.log_requests {
        log(&call, &id, &response, error.as_ref(), took);
    }
    trace::finish(span, &response, &id);
    response.headers_mut().insert(REQUEST_ID, id);
    freshness::stamp(&call, &mut response);
    drop(call);
    body.discard(&head.headers);
    response
}

impl Call<'_> {
    /// The body that this client would get from another route, checked and audited as if it had asked for that itself.
    /// None unless that succeeds within `limit` bytes.
    pub async fn get(&self, address: &str, limit: usize) -> Option<Bytes> {
        let (app, mut head) = (self.app, self.head.clone());
        (head.method, head.uri) = (Method::GET, address.parse().ok()?);
        for name in [ACCEPT, ACCEPT_ENCODING, IF_NONE_MATCH] {
            head.headers.remove(name);
        }
        let (routes, params) = app.routes.find(head.uri.path())?;
        let route = routes.iter().find(|route| route.info.method == Method::GET)?;
        let (caller, view) = (app.auth.stranger(), self.view.clone());
        let mut call = Call { app, head: &head, peer: self.peer, caller, view, body: self.body, params };
        let response = run(route, &mut call, Instant::now()).await.ok().filter(|it| it.status() == StatusCode::OK)?;
        let body = axum::body::to_bytes(response.into_body(), limit).await.ok()?;
        app.audit.observe(&call, Some(route.info.access), StatusCode::OK);
        Some(body)
    }
}

async fn run(route: &Route, call: &mut Call<'_>, now: Instant) -> Result<Response> {
    // Probes and metrics are answered whatever the load, and however old the view.
    let in_progress = (route.info.access != Access::Open).then(|| call.app.budgets.requests.take(1)).transpose()?;
    if in_progress.is_some() {
        freshness::ensure(call, now).await?;
    }
    call.app.auth.admit(call, route.info.access).await?;
    if route.any_origin {
        any_origin::demote_foreign(call);
    }
    let outcome = handle(route, call).await;
    if route.info.method == Method::GET
        && outcome.as_ref().is_err_and(|error| matches!(error.kind, ErrorKind::NotFound(_)))
        && freshness::look_again(call).await?
    {
        return handle(route, call).await;
    }
    outcome
}

async fn handle(route: &Route, call: &Call<'_>) -> Result<Response> {
    let outcome = AssertUnwindSafe(route.handler.handle(call)).catch_unwind().await;
    outcome.unwrap_or_else(|_| Err(Error::internal(format_args!("the handler of {} panicked", route.info.path))))
}

fn refuse(app: &App, head: &Parts, nearest: Option<&Route>, routes: &[Route], error: &Error) -> Response {
    let render = nearest.map_or_else(|| app.routes.render_for(head.uri.path()), |route| route.render);
    let mut response = render(error, &app.settings);
    let header = match error.kind {
        ErrorKind::MethodNotAllowed => methods(routes).try_into().ok().map(|methods| (ALLOW, methods)),
        ErrorKind::RateLimited { seconds } => Some((RETRY_AFTER, seconds.into())),
        ErrorKind::Unavailable => Some((RETRY_AFTER, HeaderValue::from_static("1"))),
        _ => None,
    };
    response.headers_mut().extend(header);
    response
}

fn methods(routes: &[Route]) -> String {
    routes.iter().map(|route| route.info.method.as_str()).collect::<Vec<_>>().join(", ")
}

/// The client's own id if it is fit for a log, or else a new one.
fn request_id(head: &Parts) -> HeaderValue {
    static NEXT: LazyLock<AtomicU64> = LazyLock::new(|| rand::random::<u64>().into());
    let is_fit = |id: &&HeaderValue| (1..=128).contains(&id.len()) && id.as_bytes().iter().all(u8::is_ascii_graphic);
    head.headers.get(REQUEST_ID).filter(is_fit).cloned().unwrap_or_else(|| {
        let mut id = [0; 16];
        hex::encode_to_slice(NEXT.fetch_add(1, Ordering::Relaxed).to_be_bytes(), &mut id).expect("the id has room");
        HeaderValue::from_bytes(&id).expect("hex is valid in a header")
    })
}

/// It leaves out the query, and the message of a refusal, which may repeat what the client sent.
fn log(call: &Call, id: &HeaderValue, response: &Response, error: Option<&Error>, took: Duration) {
    let (request_id, status) = (id.to_str().unwrap_or_default(), response.status().as_u16());
    let (method, path) = (call.head.method.as_str(), call.head.uri.path());
    let caller = Some(call.caller.name.as_str()).filter(|name| !name.is_empty());
    let micros = took.as_micros() as u64;
    match error.filter(|_| response.status().is_server_error()) {
        Some(error) => {
            tracing::error!(request_id, method, path, status, micros, caller, error = error.message, "request failed")
        }
        None => tracing::info!(request_id, method, path, status, micros, caller, "request"),
    }
}
