//! What `cardex login` saves: a credential for each registry, in a file that only its owner can read.

use std::collections::BTreeMap;
use std::io::{ErrorKind, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Logins {
    /// The registry that commands use when none is named.
    pub current: Option<String>,
    pub servers: BTreeMap<String, Credential>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Credential {
    Token(String),
    /// A session, as `NAME=VALUE`. A password is never saved.
    Cookie(String),
}

impl Logins {
    pub fn read() -> Result<Self> {
        let Some(file) = file() else { return Ok(Self::default()) };
        let logins = match std::fs::read(&file) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Self::default()),
            bytes => bytes.map_err(anyhow::Error::from).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?)),
        };
        logins.with_context(|| format!("cannot read {}; remove it, and run `cardex login` again", file.display()))
    }

    pub fn write(&self) -> Result<()> {
        let file = file().context("there is no home folder to save the sign-in in; set XDG_CONFIG_HOME")?;
        let write = || {
            let folder = file.with_file_name("");
            std::fs::create_dir_all(&folder)?;
            // A temporary file is private from its first moment, and takes the old one's place whole.
            let mut new = tempfile::NamedTempFile::new_in(folder)?;
            new.write_all(&serde_json::to_vec_pretty(self)?)?;
            anyhow::Ok(new.persist(&file)?)
        };
        write().map(drop).with_context(|| format!("cannot write {}", file.display()))
    }
}

fn file() -> Option<PathBuf> {
    let chosen = std::env::var_os("XDG_CONFIG_HOME").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    Some(chosen.or_else(|| Some(std::env::home_dir()?.join(".config")))?.join("cardex/logins.json"))
}
