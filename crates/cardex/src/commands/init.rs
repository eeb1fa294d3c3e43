//! `cardex init`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use cardex_formats::{ArtifactType, Document};
use reqwest::Url;
use serde_json::json;

use crate::output;

/// Writes a valid Agent Card to start from. It needs no server.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cardex init --name \"Invoice Reader\" --url http://127.0.0.1:9000")]
pub struct Init {
    /// The file to write, or - for standard output
    #[arg(default_value = "agent-card.json")]
    file: PathBuf,
    /// The agent's name [default: that of the current folder]
    #[arg(long)]
    name: Option<String>,
    /// What the agent does
    #[arg(long, default_value = "Say here what the agent does, and when to call it.")]
    description: String,
    /// Where the agent takes JSON-RPC requests
    #[arg(long, default_value = "http://127.0.0.1:9000")]
    url: Url,
    /// Replaces a file that exists
    #[arg(long)]
    force: bool,
    /// Prints JSON, for scripts
    #[arg(long)]
    json: bool,
}

impl Init {
    pub fn run(self) -> Result<ExitCode> {
        let folder = || Some(std::env::current_dir().ok()?.file_name()?.to_string_lossy().into_owned());
        let name = self.name.clone().or_else(folder).unwrap_or_else(|| "My Agent".into());
        let card = json!({
            "name": name,
            "description": self.description,
            "version": "0.1.0",
            "supportedInterfaces": [{"url": self.url, "protocolBinding": "JSONRPC", "protocolVersion": "1.0"}],
            "capabilities": {"streaming": false, "pushNotifications": false},
            "defaultInputModes": ["text/plain"],
            "defaultOutputModes": ["text/plain"],
            "skills": [{
                "id": "answer",
                "name": "Answer",
                "description": "Say here what this skill does. Searches find the agent by these words.",
                "tags": ["example"],
                "examples": ["A request that this skill would take"],
            }],
        });
        let text = format!("{card:#}\n");
        let analysis = ArtifactType::AgentCard.analyze(&Document::new(text.as_bytes(), "application/json"))?;
        if let Some(problem) = analysis.problems.first() {
            bail!("the card would not be valid: {} {}", problem.path, problem.message);
        }
        let file = self.file.display();
        if self.file.as_os_str() == "-" {
            std::io::stdout().write_all(text.as_bytes())?;
            return Ok(ExitCode::SUCCESS);
        }
        ensure!(self.force || !self.file.exists(), "{file} exists; name another file, or replace it with --force");
        let written =
            self.file.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| std::fs::write(&self.file, text));
        written.with_context(|| format!("cannot write {file}"))?;
        match self.json {
            true => output::json(&json!({"file": file.to_string(), "card": card}))?,
            false => output::line(format_args!("Wrote {file}. Edit it, and then run: cardex publish {file}"))?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
