//! The UI's files. Their addresses hold a hash of them all, so browsers keep them for good.

use std::borrow::Cow;
use std::sync::LazyLock;

use bytes::Bytes;
use cardex_catalog::{Digest, Error, Result, Thing};
use flate2::Compression;
use http::HeaderValue;
use http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, X_CONTENT_TYPE_OPTIONS};
use quick_cache::sync::Cache;
use rust_embed::Embed;

use super::script;
use crate::http::{Call, Response, gzip, reply};

/// A debug build reads them from disk each time.
#[derive(Embed)]
#[folder = "ui"]
struct Files;

pub(super) fn paths() -> impl Iterator<Item = Cow<'static, str>> {
    Files::iter()
}

pub(super) fn text(path: &str) -> String {
    let file = Files::get(path).unwrap_or_else(|| panic!("the UI has no file {path}"));
    String::from_utf8_lossy(&file.data).into_owned()
}

/// It changes whenever a file or the release does.
pub(super) fn build() -> String {
    let hashes: Vec<_> = paths().filter_map(|path| Some(Files::get(&path)?.metadata.sha256_hash())).collect();
    hex::encode(&Digest::of(&[env!("CARGO_PKG_VERSION").as_bytes(), hashes.as_flattened()]).0[..6])
}

pub(super) async fn serve(call: &Call<'_>) -> Result<Response> {
    static PACKED: LazyLock<Cache<(String, &str), Bytes>> = LazyLock::new(|| Cache::new(16));

    // What is kept for good under another release's address must not be this one's.
    let is_ours = call.text_param("build")? == build();
    let (media_type, text): (_, fn() -> String) = match &*call.text_param("file")? {
        "app.js" if is_ours => ("text/javascript; charset=utf-8", script::joined),
        "logo.svg" if is_ours => ("image/svg+xml", || text("logo.svg")),
        _ => return Err(Error::not_found(Thing::Other, "such file in this release")),
    };
    let mut response = if gzip::is_accepted(call) {
        let pack = || gzip::pack(text().as_bytes(), Compression::default());
        gzip::packed(media_type, PACKED.get_or_insert_with(&(build(), media_type), pack)?)
    } else {
        reply::bytes(media_type, text())
    };
    let headers = response.headers_mut();
    headers.insert(CACHE_CONTROL, HeaderValue::from_static("public, max-age=31536000, immutable"));
    headers.insert(CONTENT_SECURITY_POLICY, HeaderValue::from_static("default-src 'none'"));
    headers.insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    Ok(response)
}
