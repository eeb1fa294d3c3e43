//! Export, import and download links. No archive is ever held in memory.

use std::io::{self, BufWriter, Write};

use axum::body::Body;
use bytes::Bytes;
use cardex_catalog::archive::{Export, ImportOptions, Selection, Summary};
use cardex_catalog::{Error, ErrorKind, Result};
use http::HeaderValue;
use http::header::{ACCEPT, CACHE_CONTROL, CONTENT_DISPOSITION};
use serde_json::json;
use tempfile::NamedTempFile;
use tokio::sync::mpsc;

use super::BASE;
use crate::http::body::{is_gzipped, next_chunk};
use crate::http::{Access, Call, Face, Response, reply};

const ARCHIVE_LIMIT: u64 = 4 << 30;
const CHUNK_BYTES: usize = 256 << 10;
const CHUNKS_IN_FLIGHT: usize = 4;

pub(super) fn routes(face: &mut Face) {
    face.get("/admin/export", Access::Admin, export);
    face.post("/admin/import", Access::Admin, import);
    // Knowing the id is the permission.
    face.get("/downloads/{downloadId}", Access::Visible, download);
    face.get("/downloads/{downloadId}/{name}", Access::Visible, download);
}

/// Hands what a blocking thread writes to the body of a reply.
struct Pipe(mpsc::Sender<io::Result<Bytes>>);

/// Writes an upload to a file, up to the limit.
struct Spool {
    file: NamedTempFile,
    length: u64,
}

async fn export(call: &Call<'_>) -> Result<Response> {
    let query = call.query();
    let selection = Selection { group: query.parsed("groupId")?, for_apicurio: query.flag("forApicurio")? };
    if query.flag("forBrowser")? || call.header(ACCEPT) == Some(reply::JSON) {
        let id = call.catalog().offer_download(&call.caller, selection).await?;
        return reply::json(&json!({"downloadId": id, "href": format!("{BASE}/downloads/{id}")}));
    }
    stream(call.catalog().export(&call.caller, selection).await?)
}

async fn download(call: &Call<'_>) -> Result<Response> {
    stream(call.catalog().redeem_download(&call.text_param("downloadId")?).await?)
}

fn stream(export: Export) -> Result<Response> {
    let (sender, mut chunks) = mpsc::channel(CHUNKS_IN_FLIGHT);
    let body = Body::from_stream(futures_util::stream::poll_fn(move |context| chunks.poll_recv(context)));
    let mut response = summarised(reply::bytes("application/zip", body), &export.summary)?;
    response.headers_mut().insert(CONTENT_DISPOSITION, HeaderValue::from_static("attachment; filename=\"export.zip\""));
    response.headers_mut().insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    tokio::task::spawn_blocking(move || {
        if let Err(error) = export.write(BufWriter::with_capacity(CHUNK_BYTES, Pipe(sender.clone()))) {
            tracing::warn!(%error, "an export broke off");
            // This cuts the connection, if the client is still there.
            drop(sender.blocking_send(Err(error)));
        }
    });
    Ok(response)
}

async fn import(call: &Call<'_>) -> Result<Response> {
    let preserve = |header: &str| match call.header(header).map(|value| value.trim().to_lowercase().parse()) {
        Some(Err(_)) => Err(Error::bad_request(format!("{header} must be true or false"))),
        stated => Ok(stated != Some(Ok(false))),
    };
    let options = ImportOptions {
        require_empty: call.query().boolean("requireEmptyRegistry")?.unwrap_or(true),
        preserve_global_ids: preserve("x-registry-preserve-globalid")?,
        preserve_content_ids: preserve("x-registry-preserve-contentid")?,
    };
    call.catalog().fresh_view().await?.reader(&call.caller).may_import(options)?;
    let file = receive(call).await?;
    let (catalog, caller) = (call.app.catalog.clone(), call.caller.clone());
    // Once it is all here, a client that hangs up does not stop the import half-way.
    let summary = tokio::spawn(async move { catalog.import(&caller, file.path().into(), options).await }).await??;
    summarised(reply::no_content()?, &summary)
}

/// A ZIP file is read from its end, so the body goes to a temporary file first.
async fn receive(call: &Call<'_>) -> Result<NamedTempFile> {
    let (gzipped, mut body) = (is_gzipped(&call.head.headers)?, call.body.take()?);
    let (sender, mut chunks) = mpsc::channel::<Bytes>(CHUNKS_IN_FLIGHT);
    let spooling = tokio::task::spawn_blocking(move || -> io::Result<_> {
        let mut spool = Spool { file: NamedTempFile::new()?, length: 0 };
        let mut out: Box<dyn Write> =
            if gzipped { Box::new(flate2::write::MultiGzDecoder::new(&mut spool)) } else { Box::new(&mut spool) };
        std::iter::from_fn(|| chunks.blocking_recv()).try_for_each(|chunk| out.write_all(&chunk))?;
        out.flush()?;
        drop(out);
        Ok(spool.file)
    });
    while let Some(chunk) = next_chunk(&mut body, call.app.settings.overload.patience()).await?
        && sender.send(chunk).await.is_ok()
    {}
    drop(sender);
    spooling.await?.map_err(|error| match error.kind() {
        io::ErrorKind::FileTooLarge => Error::new(ErrorKind::TooLarge, error.to_string()),
        io::ErrorKind::InvalidInput | io::ErrorKind::InvalidData => {
            Error::bad_request(format!("the body is not valid gzip: {error}"))
        }
        kind => Error::new(
            ErrorKind::Unavailable,
            format!("the server cannot write to its temporary folder (TMPDIR): {kind}"),
        ),
    })
}

fn summarised(mut response: Response, summary: &Summary) -> Result<Response> {
    let json = serde_json::to_string(summary).map_err(Error::internal)?;
    response.headers_mut().insert(Summary::HEADER, json.try_into().map_err(Error::internal)?);
    Ok(response)
}

impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let sent = self.0.blocking_send(Ok(Bytes::copy_from_slice(bytes)));
        sent.map(|()| bytes.len()).map_err(|_| io::Error::new(io::ErrorKind::BrokenPipe, "the client has gone"))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Write for Spool {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.length += bytes.len() as u64;
        if self.length > ARCHIVE_LIMIT {
            let message = format!("the archive is over the limit of {} GiB", ARCHIVE_LIMIT >> 30);
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
        }
        self.file.write_all(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
