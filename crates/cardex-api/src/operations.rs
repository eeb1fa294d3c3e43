//! Health and metrics.

use std::time::Instant;

use cardex_catalog::{Error, ErrorKind, Result};

use crate::http::{Access, Call, Response, Routes, reply};

pub(crate) fn routes(routes: &mut Routes) {
    let mut face = routes.face("", reply::problem);
    face.get("/health/live", Access::Open, live);
    face.get("/health/ready", Access::Open, ready);
    face.get("/metrics", Access::Open, metrics);
}

async fn live(call: &Call<'_>) -> Result<Response> {
    if !call.catalog().is_alive() {
        return Err(Error::new(ErrorKind::Unavailable, "the catalog's writer has stopped"));
    }
    Ok(up())
}

pub(crate) fn up() -> Response {
    reply::bytes(reply::JSON, r#"{"status":"UP"}"#)
}

async fn ready(call: &Call<'_>) -> Result<Response> {
    if call.app.stop.is_requested() {
        return Err(Error::new(ErrorKind::Unavailable, "the server is shutting down"));
    }
    if call.app.is_too_stale(Instant::now()) {
        return Err(call.app.staleness());
    }
    live(call).await
}

async fn metrics(call: &Call<'_>) -> Result<Response> {
    let text = call.app.pipeline.metrics(call.reader()).map_err(Error::internal)?;
    let text = text + &call.app.metrics.encode(call.app).map_err(Error::internal)?;
    Ok(reply::bytes("application/openmetrics-text; version=1.0.0; charset=utf-8", text))
}
