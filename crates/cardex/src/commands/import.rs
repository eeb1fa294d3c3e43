//! `cardex import`.

use std::fs::File;
use std::io::Seek;
use std::process::ExitCode;

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use reqwest::blocking::Body;
use reqwest::header::{ACCEPT, CONTENT_TYPE};

use super::export;
use crate::client::{APICURIO, Connection, unless_absent};

const APICURIO_2: &str = "/apis/registry/v2";
const ZIP: &str = "application/zip";

/// Imports all of an export, or nothing: from a file, or straight from a running Apicurio 2, Apicurio 3 or Cardex.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cardex import registry.zip\n  cardex import http://apicurio.example:8080")]
pub struct Import {
    /// A ZIP file, - for standard input, or the address of a registry
    #[arg(value_name = "FILE|URL")]
    source: String,
    /// Imports beside what is there. An artifact that exists still refuses the import
    #[arg(long)]
    merge: bool,
    /// Gives out new global ids and content ids, in place of those in the export
    #[arg(long)]
    new_ids: bool,
    /// A bearer token for the registry to import from
    #[arg(long, env = "CARDEX_FROM_TOKEN", hide_env_values = true, value_name = "TOKEN")]
    from_token: Option<String>,
    /// A user name and password for the registry to import from
    #[arg(
        long,
        env = "CARDEX_FROM_USER",
        hide_env_values = true,
        value_name = "USER:PASSWORD",
        conflicts_with = "from_token"
    )]
    from_user: Option<String>,
    #[command(flatten)]
    connection: Connection,
}

impl Import {
    pub fn run(self) -> Result<ExitCode> {
        let (client, file) = (self.connection.client()?, self.archive()?);
        let size = file.metadata()?.len();
        let style = ProgressStyle::with_template("Importing {wide_bar} {bytes}/{total_bytes} {elapsed}")?;
        let bar = ProgressBar::new(size).with_style(style);
        bar.enable_steady_tick(std::time::Duration::from_millis(200));
        let request = client
            .post(&format!("{APICURIO}/admin/import"))
            .query(&[("requireEmptyRegistry", !self.merge)])
            .header("x-registry-preserve-globalid", (!self.new_ids).to_string())
            .header("x-registry-preserve-contentid", (!self.new_ids).to_string())
            .header(CONTENT_TYPE, ZIP);
        let response = client.send(request.body(Body::sized(bar.wrap_read(file), size)));
        bar.finish_and_clear();
        export::print("Imported", &export::summary_of(&response?)?, self.connection.json)?;
        Ok(ExitCode::SUCCESS)
    }

    fn archive(&self) -> Result<File> {
        let is_url = self.source.contains("://");
        if !is_url && self.source != "-" {
            let file = File::open(&self.source).with_context(|| format!("cannot read {}", self.source))?;
            anyhow::ensure!(file.metadata()?.is_file(), "{} is not a file", self.source);
            return Ok(file);
        }
        let mut file = tempfile::tempfile().context("cannot write to the temporary folder (TMPDIR)")?;
        if is_url {
            self.fetch(&mut file)
                .context("cannot export from the other registry (--from-token or --from-user signs in there)")?;
        } else {
            std::io::copy(&mut std::io::stdin(), &mut file).context("cannot read standard input")?;
        }
        file.rewind()?;
        Ok(file)
    }

    fn fetch(&self, file: &mut File) -> Result<()> {
        let address = self.source.trim_end_matches('/').trim_end_matches(APICURIO_2);
        let source = Connection::to(address, self.from_token.clone())?.client()?;
        let export = |base: &str| {
            let request = source.get(&format!("{base}/admin/export")).header(ACCEPT, ZIP);
            source.send(match self.from_user.as_deref().map(|user| user.split_once(':').unwrap_or((user, ""))) {
                Some((user, password)) => request.basic_auth(user, Some(password)),
                None => request,
            })
        };
        export::download(unless_absent(export(APICURIO))?.map_or_else(|| export(APICURIO_2), Ok)?, file)
    }
}
