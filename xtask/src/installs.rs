//! Installs Cardex in each way that is offered, away from the checkout, and uses what was installed.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use cardex_testkit::cards::card;
use cardex_testkit::process::{Server, clean_command};

use crate::tools::{self, run};

/// Installs from a copy of the source into a folder, which then has `bin/cardex`.
type Way = fn(&Path, &Path) -> Result<()>;

const WAYS: [(&str, Way); 3] = [("git", from_git), ("crates", from_crates), ("wheel", from_wheel)];

#[derive(clap::Args)]
pub struct Installs {
    /// The ways to try; all by default. Each builds the last commit
    #[arg(value_parser = WAYS.map(|(name, _)| name))]
    ways: Vec<String>,
}

impl Installs {
    pub fn run(self) -> Result<()> {
        for (name, install) in
            WAYS.iter().filter(|(name, _)| self.ways.is_empty() || self.ways.iter().any(|way| way == name))
        {
            let (work, home) = (tempfile::tempdir()?, tempfile::tempdir()?);
            let source = work.path().join("cardex");
            run(Command::new("git").args(["clone", "--quiet"]).arg(tools::root()).arg(&source))?;
            install(&source, home.path())?;
            // What is installed must not lean on its source.
            work.close()?;
            try_out(home.path()).with_context(|| format!("what was installed by '{name}' does not work"))?;
            println!("{name}: installed, and works");
        }
        Ok(())
    }
}

fn from_git(source: &Path, home: &Path) -> Result<()> {
    let url = format!("file://{}", source.display());
    run(cargo(source).args(["install", "--locked", "--git", &url, "cardex", "--root"]).arg(home))
}

fn from_crates(source: &Path, home: &Path) -> Result<()> {
    let (packages, unpacked) = (source.with_file_name("packages"), source.with_file_name("unpacked"));
    let mut package = cargo(source);
    package.args(["package", "--locked", "--no-verify", "--workspace", "--exclude=xtask", "--exclude=cardex-testkit"]);
    run(package.arg("--target-dir").arg(&packages))?;
    std::fs::create_dir(&unpacked)?;
    let (mut install, end) = (cargo(source), format!("-{}", env!("CARGO_PKG_VERSION")));
    for archive in files(&packages.join("package"), "crate")? {
        run(Command::new("tar").arg("-xf").arg(&archive).current_dir(&unpacked))?;
        let folder = archive.file_stem().context("a crate has a name")?;
        match folder.to_string_lossy().trim_end_matches(&end) {
            "cardex" => install.args(["install", "--root"]).arg(home).arg("--path").arg(unpacked.join(folder)),
            name => install.arg(format!("--config=patch.crates-io.{name}.path={:?}", unpacked.join(folder))),
        };
    }
    run(&mut install)
}

fn from_wheel(source: &Path, home: &Path) -> Result<()> {
    let (maturin, wheels) = (tools::python(&tools::root().join("xtask/maturin.txt"))?, source.with_file_name("wheels"));
    let mut build = Command::new(maturin.join("maturin"));
    build.args(["build", "--release", "--out"]).arg(&wheels).env("CARGO_TARGET_DIR", tools::target_folder());
    run(build.current_dir(source))?;
    run(Command::new("python3").args(["-m", "venv"]).arg(home))?;
    run(Command::new(home.join("bin/pip")).args(["install", "--quiet", "--no-index"]).args(files(&wheels, "whl")?))
}

/// The three builds share their libraries.
fn cargo(source: &Path) -> Command {
    let mut cargo = tools::cargo();
    cargo.current_dir(source).env("CARGO_TARGET_DIR", tools::target_folder());
    cargo
}

/// In order of name, which puts `cardex` itself first.
fn files(folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let mut files = std::fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    files.retain(|file| file.extension().is_some_and(|own| own == extension));
    files.sort();
    Ok(files)
}

/// Serves, publishes a card, finds it, runs a workflow, and loads the web UI with all that its first page links to.
fn try_out(home: &Path) -> Result<()> {
    let cardex = |arguments: &[&str]| {
        let mut command = clean_command(home.join("bin/cardex"));
        command.args(arguments).current_dir(home);
        command
    };
    let server = Server::start(&mut cardex(&["serve"]))?;
    std::fs::write(home.join("card.json"), card("Weather", "1.0.0", &["forecast"]).to_string())?;
    run(&mut cardex(&["publish", "card.json", "--group", "demo", "--server", &server.url]))?;
    let found = cardex(&["search", "forecast", "--server", &server.url]).output()?;
    ensure!(found.stdout.starts_with(b"demo/weather"), "the search gave {found:?}");
    run(&mut cardex(&["publish", &server.url, "--group", "demo", "--server", &server.url]))?;
    std::fs::copy(tools::root().join("examples/shortlist.yaml"), home.join("shortlist.yaml"))?;
    let ran = cardex(&["run", "shortlist.yaml", "forecast", "--server", &server.url]).output()?;
    ensure!(ran.stdout.starts_with(b"Ask demo/weather."), "the workflow gave {ran:?}");

    let client = reqwest::blocking::Client::builder().no_proxy().build()?;
    let root: reqwest::Url = server.url.parse()?;
    let get = |path: &str| {
        anyhow::Ok(client.get(root.join(path)?).header("accept", "text/html, */*").send()?.error_for_status()?.text()?)
    };
    let page = get("/")?;
    let links = [" src=\"", " href=\""].iter().flat_map(|attribute| page.split(attribute).skip(1));
    let links = links.filter_map(|rest| rest.split('"').next());
    let assets: Vec<_> = links.filter(|link| link.ends_with(".js") || link.ends_with(".css")).collect();
    ensure!(!assets.is_empty(), "the first page loads no script or style: {page}");
    assets.into_iter().try_for_each(|asset| get(asset).map(drop))
}
