//! Runs the suites in `conformance/`: a folder with `requirements.txt` by pytest, and one with `package.json` by npm.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::tools;

#[derive(clap::Args)]
pub struct Conformance {
    /// The suites to run, by folder; all by default
    suites: Vec<String>,
    /// The folder with the contracts and the corpus
    #[arg(long, env = "CONFORMANCE_SHARED", default_value = "../shared")]
    shared: PathBuf,
    /// The binary to test, such as a release build; by default a debug build of this checkout
    #[arg(long)]
    binary: Option<PathBuf>,
    /// Arguments for pytest
    #[arg(last = true)]
    pytest: Vec<String>,
}

impl Conformance {
    pub fn run(self) -> Result<()> {
        let shared = tools::root().join(&self.shared);
        let shared = shared.canonicalize().with_context(|| format!("the suites read {}", shared.display()))?;
        let binary = self.binary.as_ref().map_or_else(tools::debug_binary, |binary| Ok(binary.canonicalize()?))?;
        let parent = tools::root().join("conformance");
        let mut folders =
            [tools::folders_with(&parent, "requirements.txt")?, tools::folders_with(&parent, "package.json")?].concat();
        folders.sort();
        folders.dedup();
        folders.retain(|folder| self.suites.is_empty() || self.suites.iter().any(|suite| folder.ends_with(suite)));
        ensure!(folders.len() >= self.suites.len().max(1), "there is no such suite in {}", parent.display());

        let mut failed = Vec::new();
        for folder in &folders {
            let name = folder.file_name().unwrap_or_default().to_string_lossy();
            eprintln!("== conformance: {name}");
            let outcome = self.command(folder).and_then(|mut command| {
                tools::run(command.env("CONFORMANCE_BINARY", &binary).env("CONFORMANCE_SHARED", &shared))
            });
            failed.extend(outcome.err().map(|error| format!("{name}: {error:#}")));
        }
        ensure!(failed.is_empty(), "suites failed:\n{}", failed.join("\n"));
        Ok(())
    }

    /// A Python suite may use packages from npm as well, which are then installed for it.
    /// So are the programs in its `programs.txt`, which it finds on the path.
    /// Its `borrows.txt` names a suite whose Python it runs programs with, for packages that cannot share its own.
    fn command(&self, folder: &Path) -> Result<Command> {
        let requirements = folder.join("requirements.txt");
        let npm = folder.join("package.json").is_file().then(|| tools::npm(folder, "test")).transpose()?;
        if !requirements.is_file() {
            return npm.context("the suite has no manifest");
        }
        let mut pytest = Command::new(tools::python(&requirements)?.join("python"));
        pytest.args(["-m", "pytest"]).arg(folder).args(&self.pytest).current_dir(tools::root());
        let programs = folder.join("programs.txt");
        if programs.is_file() {
            let usual = std::env::var_os("PATH").unwrap_or_default();
            pytest.env(
                "PATH",
                std::env::join_paths([tools::programs(&programs)?].into_iter().chain(std::env::split_paths(&usual)))?,
            );
        }
        let borrowed = std::fs::read_to_string(folder.join("borrows.txt")).unwrap_or_default();
        if let Some(other) = borrowed.lines().find(|line| !line.starts_with('#')) {
            let programs = tools::python(&folder.with_file_name(other).join("requirements.txt"))?;
            pytest.env("CONFORMANCE_BORROWED_PYTHON", programs.join("python"));
        }
        Ok(pytest)
    }
}
