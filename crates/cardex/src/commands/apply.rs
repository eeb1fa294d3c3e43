//! `cardex apply`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use cardex_api::native::access::Applied;
use cardex_catalog::access::{Declaration, Difference};
use cardex_formats::syntax;

use crate::client::{Connection, NATIVE};
use crate::documents::{self, Loaded};
use crate::output;

/// Makes rules, grants and the controls on calls what files say. What the files leave out stays as it is.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cardex apply -f registry/ --dry-run")]
pub struct Apply {
    /// A YAML or JSON file, or a folder of them; may be repeated
    #[arg(short, long = "file", value_name = "PATH", required = true)]
    files: Vec<PathBuf>,
    /// Only lists what would change
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    connection: Connection,
}

impl Apply {
    pub fn run(self) -> Result<ExitCode> {
        let mut declaration = Declaration::default();
        let is_declaration = |path: &PathBuf| {
            path.extension()
                .is_some_and(|end| ["yaml", "yml", "json"].iter().any(|known| end.eq_ignore_ascii_case(known)))
        };
        for source in
            documents::gather(&self.files)?.iter().filter(|source| !source.found || is_declaration(&source.path))
        {
            let file = Loaded::file(&source.path)?;
            add(&mut declaration, &file.bytes).context(file.name)?;
        }
        let client = self.connection.client()?;
        let request = client.post(&format!("{NATIVE}/apply?dryRun={}", self.dry_run));
        let applied: Applied = client.json(request.json(&declaration))?;
        if self.connection.json {
            output::json(&applied)?;
            return Ok(ExitCode::SUCCESS);
        }
        for Difference { group, item, old, new } in &applied.changes {
            let [old, new] = [old, new].map(|value| value.as_deref().unwrap_or("none"));
            output::line(format_args!("{} {item}: {old} -> {new}", group.as_deref().unwrap_or("(global)")))?;
        }
        let verb = if self.dry_run { "Would make" } else { "Made" };
        output::line(format_args!("{verb} {}.", output::counted(applied.changes.len(), "change")))?;
        Ok(ExitCode::SUCCESS)
    }
}

fn add(all: &mut Declaration, bytes: &[u8]) -> Result<()> {
    let Declaration { rules, groups, policies, quotas, inspections, credentials } =
        serde_path_to_error::deserialize(syntax::json_or_yaml(&syntax::text(bytes)?)?)?;
    ensure!(rules.is_none() || all.rules.is_none(), "another file states the global rules too");
    all.rules = all.rules.take().or(rules);
    merge("group", &mut all.groups, groups)?;
    merge("policy", &mut all.policies, policies)?;
    merge("quota", &mut all.quotas, quotas)?;
    merge("inspection", &mut all.inspections, inspections)?;
    merge("credential", &mut all.credentials, credentials)
}

fn merge<T>(noun: &str, all: &mut BTreeMap<String, T>, more: BTreeMap<String, T>) -> Result<()> {
    for (id, stated) in more {
        ensure!(!all.contains_key(&id), "another file states the {noun} '{id}' too");
        all.insert(id, stated);
    }
    Ok(())
}
