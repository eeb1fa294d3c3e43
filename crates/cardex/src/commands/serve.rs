//! `cardex serve`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;
use cardex_api::{App, Server};
use cardex_catalog::Catalog;
use cardex_store::Store;

use crate::settings::Settings;
use crate::telemetry::Telemetry;
use crate::{logging, output};

/// Runs the registry.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cardex serve --listen 127.0.0.1:9000 --data ./registry")]
pub struct Serve {
    /// The address and port [default: 127.0.0.1:8080]
    #[arg(long, value_name = "ADDRESS")]
    listen: Option<std::net::SocketAddr>,
    #[command(flatten)]
    source: SettingsSource,
}

/// The flags of every command that opens the database itself.
#[derive(clap::Args)]
pub struct SettingsSource {
    /// The folder for SQLite's files [default: cardex-data]
    #[arg(long, value_name = "DIR")]
    data: Option<String>,
    /// Keeps the catalog in PostgreSQL instead
    #[arg(long, value_name = "URL")]
    database_url: Option<String>,
    /// A TOML file, or Apicurio's .properties file [default: cardex.toml, if there is one]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

impl Serve {
    pub fn run(self) -> Result<ExitCode> {
        let listen = self.listen.map(|address| address.to_string());
        let (settings, warnings) = self.source.load(&[("server.listen", listen.as_deref())])?;
        logging::start(&settings.log);
        warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        let _telemetry = Telemetry::start()?;
        // Each connection is an open file, and the usual soft limit is only 1,024.
        if let Err(error) = rlimit::increase_nofile_limit(u64::MAX) {
            tracing::warn!(%error, "cannot raise the limit on open files");
        }
        tokio::runtime::Runtime::new()?.block_on(serve(settings))?;
        tracing::info!("stopped");
        Ok(ExitCode::SUCCESS)
    }
}

impl SettingsSource {
    /// Returns the settings and any warnings.
    pub fn load(&self, more_flags: &[(&str, Option<&str>)]) -> Result<(Settings, Vec<String>)> {
        let flags = [("storage.data", self.data.as_deref()), ("storage.database_url", self.database_url.as_deref())];
        Settings::load(self.config.as_deref(), &[&flags, more_flags].concat())
    }
}

async fn serve(settings: Settings) -> Result<()> {
    let (location, server) = (settings.storage.location(), Server::bind(&settings.faces.server).await?);
    let loading = async {
        let store = tokio::task::spawn_blocking(move || Store::open(&location)).await??;
        anyhow::Ok(Catalog::open(store, settings.catalog).await?)
    };
    let catalog = Arc::new(server.while_loading(&settings.faces.overload, loading).await?);
    let (address, stop) = (server.address()?, stop_signal()?);
    let (scheme, revision) = (settings.faces.server.scheme(), catalog.revision());
    let app = Arc::new(App::new(catalog, settings.faces)?);
    if let Some(key) = app.first_key().await? {
        output::line(format_args!("API keys are on. This is the admin's key, which is not shown again: {key}"))?;
    }
    tracing::info!(%address, revision, "ready");
    // A server does not stop because nobody reads its greeting.
    drop(output::line(format_args!("Cardex is listening on {scheme}://{address}")));
    server.serve(app, stop).await;
    Ok(())
}

#[cfg(unix)]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    // Once it is handled, a write past the limit on a file's size fails as on a full disk, and does not end the process.
    const FILE_TOO_LARGE: i32 = 25;
    drop(signal(SignalKind::from_raw(FILE_TOO_LARGE))?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}
