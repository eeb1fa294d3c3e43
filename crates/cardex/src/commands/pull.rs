//! `cardex pull`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use cardex_catalog::{Digest, EntryName, VersionId, slug};
use cardex_formats::skill::{self, Skill};
use cardex_runtime::files::skill_folder;
use reqwest::header::ETAG;
use serde::Deserialize;
use serde_json::json;

use crate::client::{self, Connection, segment};
use crate::output;

/// Downloads a skill, verifies its digest, and unpacks it to a folder of its name.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cardex pull tools/pdf@1.2.0 --to .agents/skills")]
pub struct Pull {
    /// GROUP/ID[@VERSION]
    entry: EntryName,
    /// Where the skill's folder is made
    #[arg(long, default_value = ".", value_name = "DIR")]
    to: PathBuf,
    /// The SHA-256 that the archive must have; by default the one that the registry has recorded
    #[arg(long, value_parser = |text: &str| text.trim_start_matches("sha256:").parse::<Digest>())]
    digest: Option<Digest>,
    /// Replaces a skill there that has other content
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    connection: Connection,
}

#[derive(Deserialize)]
struct Metadata {
    version: VersionId,
}

impl Pull {
    pub fn run(self) -> Result<ExitCode> {
        let (entry, archive, digest) = self.download()?;
        let skill = Skill::read(&archive).with_context(|| format!("{entry} cannot be unpacked"))?;
        let name = [skill.name(), &entry.artifact].map(slug).into_iter().find(|name| !name.is_empty());
        let name = name.with_context(|| format!("{entry} has no name to make a folder of"))?;
        let folder = self.to.join(&name);
        let unchanged = skill_folder::pack(&folder).is_ok_and(|present| present == skill::pack(&skill.files));
        if !unchanged {
            self.check_replaceable(&folder)?;
            skill_folder::unpack(&skill.files, &self.to, &name)
                .with_context(|| format!("cannot write {}", folder.display()))?;
        }

        let (findings, digest, shown) = (skill.findings(), format!("sha256:{digest}"), folder.display().to_string());
        if self.connection.json {
            let outcome = if unchanged { "unchanged" } else { "unpacked" };
            output::json(&json!({
                "entry": entry.to_string(), "outcome": outcome, "folder": shown, "digest": digest, "findings": findings,
            }))?;
        } else {
            findings.iter().for_each(|finding| output::note(output::problem(&shown, "warning", &finding.problem())));
            let verb = if unchanged { "is already in" } else { "was unpacked to" };
            output::line(format_args!("{entry} {verb} {shown} ({digest})"))?;
        }
        Ok(ExitCode::SUCCESS)
    }

    /// The version that was meant, its archive, and the digest that this was found to have.
    fn download(&self) -> Result<(EntryName, Vec<u8>, Digest)> {
        let (client, EntryName { group, artifact, .. }) = (self.connection.client()?, &self.entry);
        let Metadata { version } = client.json(client.get(&client::version_path(&self.entry)))?;
        let entry = EntryName::new(group, artifact, Some(&version));
        let path = format!(
            "/.well-known/agent-skills/{}/{}/{}/skill.zip",
            segment(group),
            segment(artifact),
            segment(&version)
        );
        let response = client.send(client.get(&path))?;
        let tag = response.headers().get(ETAG).and_then(|tag| tag.to_str().ok());
        let recorded = tag.and_then(|tag| tag.trim_start_matches("W/").trim_matches('"').parse().ok());
        let expected =
            self.digest.or(recorded).context("the reply names no digest to verify; give one with --digest")?;
        let archive = Vec::from(response.bytes()?);
        let found = Digest::of(&[&archive]);
        ensure!(
            found == expected,
            "{entry} has the digest sha256:{found}, not sha256:{expected}; nothing was unpacked"
        );
        Ok((entry, archive, found))
    }

    /// The registry chooses the folder's name, so not even `--force` replaces what is no skill.
    fn check_replaceable(&self, folder: &Path) -> Result<()> {
        if !folder.exists() || folder.read_dir().is_ok_and(|mut entries| entries.next().is_none()) {
            return Ok(());
        }
        ensure!(
            skill_folder::is_skill(folder),
            "{} exists and is no skill; choose another place with --to",
            folder.display()
        );
        ensure!(self.force, "{} has other content; --force replaces it", folder.display());
        Ok(())
    }
}
