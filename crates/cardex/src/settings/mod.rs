//! The server's settings: defaults, then a file, then variables, then flags.

mod aliases;
mod auth_aliases;
pub mod reference;
mod sources;
mod tree;

use std::path::{Path, PathBuf};

use anyhow::Result;
use cardex_store::Location;
use serde::{Deserialize, Serialize};

use crate::logging::LogSettings;
use tree::Tree;

const USUAL_FILE: &str = "cardex.toml";

/// Each field is a section of `cardex.toml`; the faces bring their own.
#[derive(Clone, Default, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default)]
pub struct Settings {
    pub storage: StorageSettings,
    pub catalog: cardex_catalog::Settings,
    pub log: LogSettings,
    /// They stand at the top level beside the others; [`Tree`] moves them there.
    pub faces: cardex_api::Settings,
}

#[derive(Clone, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct StorageSettings {
    /// The folder for SQLite's files.
    pub data: PathBuf,
    /// A PostgreSQL URL, to use in place of SQLite.
    pub database_url: Option<String>,
}

impl Settings {
    /// Returns the settings and any warnings. `flags` are keys such as `server.listen`, with their values.
    pub fn load(file: Option<&Path>, flags: &[(&str, Option<&str>)]) -> Result<(Self, Vec<String>)> {
        let variables =
            std::env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
        let file = file.or(Some(Path::new(USUAL_FILE)).filter(|usual| usual.exists()));
        Self::from_layers(file, variables.collect(), flags)
    }

    fn from_layers(
        file: Option<&Path>,
        variables: Vec<(String, String)>,
        flags: &[(&str, Option<&str>)],
    ) -> Result<(Self, Vec<String>)> {
        let mut tree = Tree::of_defaults();
        let mut warnings = file.map(|file| sources::read_file(&mut tree, file)).transpose()?.unwrap_or_default();
        warnings.extend(sources::read_variables(&mut tree, variables)?);
        for (key, value) in flags {
            value.map(|value| tree.set_text(key, value)).transpose()?;
        }
        Ok((tree.settings()?, warnings))
    }
}

impl StorageSettings {
    pub fn location(&self) -> Location {
        self.database_url.clone().map_or_else(|| Location::Folder(self.data.clone()), Location::Postgres)
    }
}

impl Default for StorageSettings {
    fn default() -> Self {
        Self { data: "cardex-data".into(), database_url: None }
    }
}

#[cfg(test)]
mod tests;
