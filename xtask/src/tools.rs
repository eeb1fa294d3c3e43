//! Builds Cardex, and installs the pinned outside programs that chores use.

use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// The top of the checkout.
pub fn root() -> PathBuf {
    // Read when run, because one target folder may serve several checkouts.
    let manifest = std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or(env!("CARGO_MANIFEST_DIR").into());
    Path::new(&manifest).parent().expect("xtask is in the checkout").to_owned()
}

pub fn target_folder() -> PathBuf {
    root().join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

pub fn run(command: &mut Command) -> Result<()> {
    let status =
        command.status().with_context(|| format!("cannot run {:?}; is it installed?", command.get_program()))?;
    ensure!(status.success(), "{command:?} failed: {status}");
    Ok(())
}

pub fn cargo() -> Command {
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    // Build scripts watch the variables that `cargo run` sets for us, and would run again.
    for (name, _) in
        std::env::vars().filter(|(name, _)| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_"))
    {
        cargo.env_remove(name);
    }
    cargo.current_dir(root());
    cargo
}

/// Builds what `cargo test` builds, so that nothing is compiled twice, and returns the binary.
pub fn debug_binary() -> Result<PathBuf> {
    run(cargo().args(["test", "--no-run", "--quiet", "--locked"]))?;
    Ok(target_folder().join("debug/cardex"))
}

pub fn release_binary() -> Result<PathBuf> {
    run(cargo().args(["build", "--release", "--locked", "--package", "cardex"]))?;
    Ok(target_folder().join("release/cardex"))
}

/// The `bin` folder of an environment with the packages of `requirements`, made once for each list.
///
/// Beside that file, `wheels.txt` may name pure-Python wheels that are tagged for another platform,
/// each line with the options that `pip` needs to take it.
pub fn python(requirements: &Path) -> Result<PathBuf> {
    let wheels = std::fs::read_to_string(requirements.with_file_name("wheels.txt")).unwrap_or_default();
    let folder = install_once("python", &[&std::fs::read(requirements)?, wheels.as_bytes()], |folder| {
        run(Command::new("python3").args(["-m", "venv"]).arg(folder))?;
        let pip = || {
            let mut pip = Command::new(folder.join("bin/pip"));
            pip.args(["install", "--quiet", "--no-compile"]);
            pip
        };
        run(pip().arg("-r").arg(requirements))?;
        let packages =
            std::fs::read_dir(folder.join("lib"))?.next().context("no lib folder")??.path().join("site-packages");
        let mut lines = wheels.lines().filter(|line| !line.starts_with('#') && !line.is_empty());
        lines.try_for_each(|line| {
            run(pip().args(["--no-deps", "--target"]).arg(&packages).args(line.split_whitespace()))
        })
    })?;
    Ok(folder.join("bin"))
}

/// The `bin` folder of an environment with the conda-forge packages that `list` pins, made once for each list.
pub fn programs(list: &Path) -> Result<PathBuf> {
    let folder = install_once("programs", &[&std::fs::read(list)?], |folder| {
        let mut create = Command::new("micromamba");
        create.args(["create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge", "--prefix"]);
        run(create.arg(folder).arg("--file").arg(list))
    })?;
    Ok(folder.join("bin"))
}

/// Runs a script of a folder's `package.json`, after installing what its lock file pins.
pub fn npm(folder: &Path, script: &str) -> Result<Command> {
    if !folder.join("node_modules").is_dir() {
        run(Command::new("npm").args(["ci", "--silent", "--no-audit", "--no-fund"]).current_dir(folder))?;
    }
    let mut npm = Command::new("npm");
    npm.args(["run", "--silent", script]).current_dir(folder);
    Ok(npm)
}

/// The folders right below `parent` that hold a file, in order of name.
pub fn folders_with(parent: &Path, file: &str) -> Result<Vec<PathBuf>> {
    let mut folders = std::fs::read_dir(parent)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    folders.retain(|folder| folder.join(file).is_file());
    folders.sort();
    Ok(folders)
}

/// A folder outside the checkout that `install` has filled for this recipe.
fn install_once(kind: &str, recipe: &[&[u8]], install: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let mut hasher = DefaultHasher::new();
    recipe.iter().for_each(|part| hasher.write(part));
    let cache =
        std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).or_else(|| Some(std::env::home_dir()?.join(".cache")));
    let folder = cache.context("no home folder")?.join(format!("cardex/{kind}-{:016x}", hasher.finish()));
    let done = folder.join("installed");
    if !done.exists() {
        install(&folder)?;
        std::fs::write(done, "")?;
    }
    Ok(folder)
}
