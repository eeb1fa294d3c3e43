//! Large documents, and whole registries on the move.

use std::io::{BufWriter, Write};
use std::path::Path;
use std::time::Instant;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use zip::write::SimpleFileOptions;

use super::cards::Card;
use super::process::{self, LOAD_CORE};
use super::registry::Registry;
use super::{Bench, heading};
use crate::tools;

/// Each type beside its usual pure-Python library, and then a 5 MB OpenAPI file.
pub fn formats(bench: &Bench) -> Result<()> {
    let folder = tools::root().join("xtask/peers/validators");
    let python = tools::python(&folder.join("requirements.txt"))?.join("python");
    let registry = Registry::start(bench, 0, &[])?;
    tools::run(process::pinned(LOAD_CORE, python).arg(folder.join("compare.py")).arg(&registry.target.url))?;
    println!("\nThe server's memory peaked at {:.0} MiB.", process::memory_mib(registry.target.pid)?.1);
    Ok(())
}

pub fn import(bench: &Bench) -> Result<()> {
    heading(&["Artifacts", "Archive, MB", "Import, s", "Peak memory, MiB", "Export, s"]);
    for cards in [10_000, 100_000] {
        let archive = tools::target_folder().join(format!("bench/{cards}-cards.zip"));
        let registry = Registry::start(bench, 0, &[])?;
        if !archive.exists() {
            write_archive(&archive, cards)?;
        }
        let timed = |command: &str, file: &Path| -> Result<f64> {
            let began = Instant::now();
            let mut client = process::pinned(LOAD_CORE, &bench.binary);
            let output = client.arg(command).arg(file).args(["--json", "--server", &registry.target.url]).output()?;
            let summary: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
            ensure!(summary["versions"] == cards, "{command} failed: {}", String::from_utf8_lossy(&output.stderr));
            Ok(began.elapsed().as_secs_f64())
        };
        let import = timed("import", &archive)?;
        let (_, peak) = process::memory_mib(registry.target.pid)?;
        let export = timed("export", &tempfile::tempdir()?.path().join("export.zip"))?;
        println!("| {cards} | {} | {import:.1} | {peak:.0} | {export:.1} |", archive.metadata()?.len() / 1_000_000);
    }
    Ok(())
}

/// Five entries for each card, as Apicurio 3 writes them.
fn write_archive(path: &Path, cards: usize) -> Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    let mut zip = zip::ZipWriter::new_stream(BufWriter::new(&mut file));
    for number in 1..=cards {
        let card = Card::numbered(number);
        let of_artifact = |mut entity: Value| {
            let common = json!({"groupId": card.group, "artifactId": card.id, "owner": "ci", "createdOn": number});
            entity
                .as_object_mut()
                .into_iter()
                .for_each(|entity| entity.extend(common.as_object().cloned().unwrap_or_default()));
            entity
        };
        let folder = format!("groups/{}/artifacts/{}", card.group, card.id);
        let version =
            json!({"globalId": number, "contentId": number, "version": "1", "versionOrder": 1, "state": "ENABLED"});
        let branch = json!({"branchId": "latest", "systemDefined": true, "versions": ["1"]});
        for (name, entity) in [
            (format!("content/{number}.Content.json"), json!({"contentId": number, "contentType": "application/json"})),
            (format!("content/{number}.Content.data"), card.json.clone()),
            (format!("{folder}/MetaData.Artifact.json"), of_artifact(json!({"artifactType": "AGENT_CARD"}))),
            (format!("{folder}/versions/1.ArtifactVersion.json"), of_artifact(version)),
            (format!("{folder}/branches/latest.Branch.json"), of_artifact(branch)),
        ] {
            zip.start_file(name, SimpleFileOptions::default().compression_level(Some(2)))?;
            zip.write_all(entity.to_string().as_bytes())?;
        }
    }
    zip.finish()?.flush()?;
    file.persist(path)?;
    Ok(())
}
