//! The UI's files. Their addresses hold a hash of them all, so browsers keep them for good.

use std::sync::LazyLock;

use bytes::Bytes;
use cardex_catalog::{Digest, Error, Result, Thing};
use flate2::Compression;
use http::HeaderValue;
use http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, X_CONTENT_TYPE_OPTIONS};
use quick_cache::sync::Cache;
use rust_embed::{Embed, EmbeddedFile};

use crate::http::{Call, Response, gzip, reply};

const MEDIA_TYPES: [(&str, &str); 3] =
    [(".js", "text/javascript; charset=utf-8"), (".css", "text/css; charset=utf-8"), (".svg", "image/svg+xml")];

/// A debug build reads them from disk each time.
#[derive(Embed)]
#[folder = "ui"]
struct Files;

pub(super) fn file(path: &str) -> Option<EmbeddedFile> {
    Files::get(path)
}

/// It changes whenever a file does.
pub(super) fn build() -> String {
    let hashes: Vec<_> = Files::iter().filter_map(|path| Some(file(&path)?.metadata.sha256_hash())).collect();
    hex::encode(&Digest::of(&[hashes.as_flattened()]).0[..6])
}

/// These modules and all that they import, so that a browser can ask for them at once.
pub(super) fn with_imports(roots: &[&str]) -> Vec<String> {
    let mut modules: Vec<_> = roots.iter().map(|root| root.to_string()).collect();
    let mut read = 0;
    while let Some(module) = modules.get(read).cloned() {
        read += 1;
        let Some(source) = file(&module) else { continue };
        for import in String::from_utf8_lossy(&source.data).lines().filter_map(imported) {
            let path = resolved(&module, import);
            if !modules.contains(&path) {
                modules.push(path);
            }
        }
    }
    modules
}

pub(super) async fn serve(call: &Call<'_>) -> Result<Response> {
    static BUILD: LazyLock<String> = LazyLock::new(build);
    static PACKED: LazyLock<Cache<Digest, Bytes>> = LazyLock::new(|| Cache::new(512));

    let (asked, path) = (call.text_param("build")?, call.text_param("file")?);
    // A page of another release must not run this one's modules. It reloads when one fails.
    let is_ours = asked == *BUILD || cfg!(debug_assertions);
    let media_type = MEDIA_TYPES.iter().find(|(ending, _)| is_ours && path.ends_with(ending));
    let found = media_type.and_then(|(_, media_type)| Some((*media_type, joined(&path)?)));
    let (media_type, text) = found.ok_or_else(|| Error::not_found(Thing::Other, "such file in this release"))?;
    let mut response = if gzip::is_accepted(call) {
        let pack = || gzip::pack(text.as_bytes(), Compression::best());
        gzip::packed(media_type, PACKED.get_or_insert_with(&Digest::of(&[text.as_bytes()]), pack)?)
    } else {
        reply::bytes(media_type, text)
    };
    let headers = response.headers_mut();
    headers.insert(CACHE_CONTROL, HeaderValue::from_static("public, max-age=31536000, immutable"));
    headers.insert(CONTENT_SECURITY_POLICY, HeaderValue::from_static("default-src 'none'"));
    headers.insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    Ok(response)
}

/// A style sheet comes with those that it imports written into it, since each would hold up the page.
fn joined(path: &str) -> Option<String> {
    let text = String::from_utf8_lossy(&file(path)?.data).into_owned();
    if !path.ends_with(".css") {
        return Some(text);
    }
    let expanded = |line: &str| match line.strip_prefix("@import \"").and_then(|rest| rest.strip_suffix("\";")) {
        Some(import) => joined(&resolved(path, import)),
        None => Some(format!("{line}\n")),
    };
    text.lines().map(expanded).collect()
}

/// What the last line of a static import names. Those in the text of snippets name packages.
fn imported(line: &str) -> Option<&str> {
    Some(line.strip_suffix("\";")?.rsplit_once(" from \"")?.1).filter(|import| import.starts_with('.'))
}

fn resolved(importer: &str, import: &str) -> String {
    let mut segments: Vec<_> = importer.split('/').collect();
    segments.pop();
    for segment in import.split('/') {
        match segment {
            "." => {}
            ".." => drop(segments.pop()),
            name => segments.push(name),
        }
    }
    segments.join("/")
}
