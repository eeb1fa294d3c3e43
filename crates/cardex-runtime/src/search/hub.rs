//! Finds a model's files, and downloads them once for each user.

use std::path::{Path, PathBuf};

use cardex_catalog::Result;
use cardex_search::{MODEL_FILES, TOKENIZER_FILE, checksum};
use reqwest::{Method, Response, StatusCode};
use tempfile::NamedTempFile;
use tokio::io::AsyncWriteExt;
use tokio::task::spawn_blocking;
use url::Url;

use super::{SearchSettings, unavailable};
use crate::outbound::{Failure, Outbound};

pub(super) const DEFAULT_MODEL: &str = "Xenova/all-MiniLM-L6-v2";
/// The SHA-256 of its files.
const PINNED: [(&str, &str); 2] = [
    (TOKENIZER_FILE, "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0"),
    (MODEL_FILES[0], "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"),
];
const DEFAULT_HUB: &str = "https://huggingface.co";
const FILE_BYTES: usize = 1 << 30;

type Fault = Box<dyn std::error::Error + Send + Sync>;

struct Download<'a> {
    outbound: &'a Outbound,
    /// The address of the model's files, up to their names.
    base: String,
    folder: PathBuf,
}

/// The folder that holds the model of the settings.
pub(super) async fn folder(settings: &SearchSettings, outbound: &Outbound) -> Result<PathBuf> {
    let name = &settings.model;
    if Path::new(name).is_dir() {
        return Ok(name.into());
    }
    if !is_hub_name(name) {
        return Err(unavailable(format!(
            "search.model is '{name}', which is no folder, no name such as {DEFAULT_MODEL}, and not off"
        )));
    }
    let hub = settings.hub.as_ref().map(Url::to_string).or_else(|| variable("HF_ENDPOINT"));
    let base = format!("{}/{name}/resolve/main", hub.as_deref().unwrap_or(DEFAULT_HUB).trim_end_matches('/'));
    let cache = settings.cache.clone().or_else(user_cache);
    let folder =
        cache.ok_or_else(|| unavailable("there is no home folder to keep the model in; set search.cache"))?.join(name);
    let download = Download { outbound, base, folder };
    let failed = |fault| unavailable(format!("cannot download {name} to {}: {fault}", download.folder.display()));
    if name == DEFAULT_MODEL {
        for (file, pinned) in PINNED {
            download.any_of(&[file], Some(pinned)).await.map_err(failed)?;
        }
    } else {
        for files in [&[TOKENIZER_FILE][..], &MODEL_FILES] {
            download.any_of(files, None).await.map_err(failed)?;
        }
    }
    Ok(download.folder)
}

impl Download<'_> {
    /// Downloads the first of these files that the hub has, unless one is here already.
    async fn any_of(&self, files: &[&str], pinned: Option<&'static str>) -> Result<(), Fault> {
        for file in files {
            if is_sound(&self.folder.join(file), pinned).await? {
                return Ok(());
            }
        }
        for file in files {
            let url = Url::parse(&format!("{}/{file}", self.base))
                .map_err(|error| format!("the hub's address is wrong: {error}"))?;
            let response = self.outbound.send(self.outbound.request(Method::GET, &url)?).await?;
            match response.status() {
                StatusCode::OK => return self.save(file, response, pinned).await,
                StatusCode::NOT_FOUND => {}
                status => return Err(Failure::Status(status).into()),
            }
        }
        Err(format!("the hub has no {}", files.join(" or ")).into())
    }

    /// The file gets its name only once it is whole, so that processes may download side by side.
    async fn save(&self, file: &str, mut response: Response, pinned: Option<&'static str>) -> Result<(), Fault> {
        let target = self.folder.join(file);
        let made = tokio::fs::create_dir_all(target.parent().unwrap_or(&self.folder)).await;
        let draft = made.and_then(|()| NamedTempFile::new_in(&self.folder));
        let (draft, path) = draft.map_err(|error| format!("{error}; search.cache names another folder"))?.into_parts();
        let (mut draft, mut bytes) = (tokio::fs::File::from_std(draft), 0);
        while let Some(chunk) = response.chunk().await.map_err(Failure::from)? {
            bytes += chunk.len();
            if bytes > FILE_BYTES {
                return Err(Failure::TooLarge(FILE_BYTES).into());
            }
            draft.write_all(&chunk).await?;
        }
        draft.flush().await?;
        draft.sync_all().await?;
        if !is_sound(&path, pinned).await? {
            return Err(format!("the hub's {file} does not have the pinned checksum").into());
        }
        Ok(path.persist(target)?)
    }
}

async fn is_sound(file: &Path, pinned: Option<&'static str>) -> Result<bool, Fault> {
    let file = file.to_owned();
    let matches =
        move || file.is_file() && pinned.is_none_or(|pinned| checksum(&file).is_ok_and(|found| found == pinned));
    Ok(spawn_blocking(matches).await?)
}

fn is_hub_name(name: &str) -> bool {
    let is_part = |part: &str| {
        part.starts_with(|first: char| first.is_ascii_alphanumeric())
            && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
    };
    name.split_once('/').is_some_and(|(owner, model)| is_part(owner) && is_part(model))
}

fn user_cache() -> Option<PathBuf> {
    let cache = variable("XDG_CACHE_HOME").map(PathBuf::from).or_else(|| Some(std::env::home_dir()?.join(".cache")))?;
    Some(cache.join("cardex").join("models"))
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
