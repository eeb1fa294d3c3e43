//! `cardex export`.

use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use cardex_catalog::GroupId;
use cardex_catalog::archive::Summary;
use indicatif::{ProgressBar, ProgressStyle};
use reqwest::blocking::Response;
use tempfile::NamedTempFile;

use crate::client::{APICURIO, Connection};
use crate::output;

/// Writes the catalog to a ZIP file in Apicurio's format. API keys are never in it.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cardex export registry.zip")]
pub struct Export {
    /// The file to write, or - for standard output
    #[arg(default_value = "-")]
    file: PathBuf,
    /// Only this group, and nothing that holds for the whole registry
    #[arg(long, short)]
    group: Option<GroupId>,
    /// Only what Apicurio can import; it says what was left out
    #[arg(long)]
    for_apicurio: bool,
    #[command(flatten)]
    connection: Connection,
}

impl Export {
    pub fn run(self) -> Result<ExitCode> {
        let to_output = self.file == Path::new("-");
        ensure!(!to_output || !std::io::stdout().is_terminal(), "name a file, as in `cardex export registry.zip`");
        let client = self.connection.client()?;
        let query = [("groupId", self.group.as_deref()), ("forApicurio", self.for_apicurio.then_some("true"))];
        let response = client.send(client.get(&format!("{APICURIO}/admin/export")).query(&query))?;
        let summary = summary_of(&response)?;
        if to_output {
            download(response, std::io::stdout().lock())?;
            note_left_out(&summary);
        } else {
            // An export that breaks off must not take the place of one that is whole.
            let unwritable = || format!("cannot write {}", self.file.display());
            let mut file = NamedTempFile::new_in(self.file.parent().unwrap_or(&self.file)).with_context(unwritable)?;
            download(response, &mut file)?;
            file.as_file().sync_all().with_context(unwritable)?;
            file.persist(&self.file).with_context(unwritable)?;
            print("Exported", &summary, self.connection.json)?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

pub fn download(response: Response, mut out: impl Write) -> Result<()> {
    let bar = ProgressBar::no_length().with_style(ProgressStyle::with_template("Downloading {bytes}")?);
    let copied = std::io::copy(&mut bar.wrap_read(response), &mut out).and_then(|_| out.flush());
    bar.finish_and_clear();
    copied.context("the export broke off")
}

pub fn summary_of(response: &Response) -> Result<Summary> {
    let header = response.headers().get(Summary::HEADER).context("the server did not answer as a Cardex does")?;
    Ok(serde_json::from_slice(header.as_bytes())?)
}

pub fn print(done: &str, summary: &Summary, json: bool) -> Result<()> {
    if json {
        return output::json(summary);
    }
    let counts = [(summary.artifacts, "artifact"), (summary.versions, "version"), (summary.groups, "group")];
    let [artifacts, versions, groups] = counts.map(|(count, noun)| output::counted(count, noun));
    output::line(format_args!("{done} {artifacts} with {versions}, and {groups}."))?;
    note_left_out(summary);
    Ok(())
}

fn note_left_out(summary: &Summary) {
    summary.left_out.iter().for_each(|(what, count)| output::note(format_args!("Left out: {what} ({count})")));
}
