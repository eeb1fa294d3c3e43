//! A secret, named by where it is kept. It is read at each use, so it can be replaced without a restart.

use std::io::Read;

use cardex_catalog::{Error, Result};
use cardex_formats::syntax;

const FILE_LIMIT: u64 = 64 << 10;

/// `reference` is `env:NAME` or `file:PATH`. No error repeats it, since the secret itself is easily given in its place.
pub async fn read(reference: &str) -> Result<String> {
    let secret = match reference.split_once(':') {
        Some(("env", name)) => std::env::var(name).map_err(|_| "its variable is not set on the server".to_owned()),
        Some(("file", path)) => {
            let path = path.to_owned();
            let text = tokio::task::spawn_blocking(move || read_file(&path)).await?;
            text.map_err(|cause| format!("its file cannot be read: {cause}"))
        }
        _ => Err("name it as env:NAME or file:PATH, since it is never stored".into()),
    };
    Ok(secret.map_err(|cause| Error::bad_request(format!("the secret is unusable: {cause}")))?.trim().to_owned())
}

fn read_file(path: &str) -> anyhow::Result<String> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(FILE_LIMIT).read_to_end(&mut bytes)?;
    Ok(syntax::text(&bytes)?.into())
}
