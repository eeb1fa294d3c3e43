//! `cardex backup` and `cardex copy`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use cardex_store::{Copied, Location};

use super::serve::SettingsSource;
use crate::output;

/// Copies all stored data into a new data folder, also while it is being served.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cardex backup backups/monday\n  cardex serve --data backups/monday")]
pub struct Backup {
    /// The folder to make
    folder: PathBuf,
    #[command(flatten)]
    source: SettingsSource,
}

/// Copies a data folder, or a backup, into an empty PostgreSQL database. Its server must be stopped.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cardex copy --data cardex-data --to postgres://cardex@db.example/cardex")]
pub struct Copy {
    /// The PostgreSQL URL
    #[arg(long, env = "CARDEX_STORAGE_DATABASE_URL", hide_env_values = true, value_name = "URL")]
    to: String,
    /// The data folder
    #[arg(long, env = "CARDEX_STORAGE_DATA", default_value = "cardex-data", value_name = "DIR")]
    data: PathBuf,
}

impl Backup {
    pub fn run(self) -> Result<ExitCode> {
        let (settings, warnings) = self.source.load(&[])?;
        warnings.iter().for_each(|warning| output::note(format_args!("warning: {warning}")));
        let name = self.folder.display();
        let is_taken = self.folder.read_dir().map_or(self.folder.exists(), |mut files| files.next().is_some());
        ensure!(!is_taken, "{name} exists already; name a new folder");
        // It gets its name once it is whole, so that a part is never taken for a backup.
        let parent = self.folder.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."));
        let cannot = || format!("cannot make {name}");
        std::fs::create_dir_all(parent).with_context(cannot)?;
        let scratch = tempfile::Builder::new().prefix(".cardex-partial-").tempdir_in(parent).with_context(cannot)?;
        let partial = scratch.path().join("data");
        let copied = settings.storage.location().copy_to(&Location::Folder(partial.clone()))?;
        std::fs::rename(partial, &self.folder).with_context(cannot)?;
        #[cfg(unix)]
        std::fs::File::open(parent).and_then(|parent| parent.sync_all()).with_context(cannot)?;
        report(&copied, name)
    }
}

impl Copy {
    pub fn run(self) -> Result<ExitCode> {
        report(&Location::Folder(self.data).hand_over_to(&Location::Postgres(self.to))?, "PostgreSQL")
    }
}

fn report(copied: &Copied, target: impl std::fmt::Display) -> Result<ExitCode> {
    let (rows, tables) = (copied.rows.values().sum::<u64>() as usize, copied.rows.len());
    let (rows, tables) = (output::counted(rows, "row"), output::counted(tables, "table"));
    output::line(format_args!("Copied revision {} to {target}: {rows} in {tables}.", copied.revision))?;
    Ok(ExitCode::SUCCESS)
}
