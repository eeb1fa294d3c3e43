//! Linters and type checkers for what is not Rust.

use std::process::Command;

use anyhow::Result;

use crate::tools;

pub fn run() -> Result<()> {
    let root = tools::root();
    let programs = tools::python(&root.join(".ci/linters.txt"))?;
    let checks: [(&str, &[&str]); 4] =
        [("ruff", &["check"]), ("ruff", &["format", "--check"]), ("mypy", &[]), ("shellcheck", &[".ci/run"])];
    for (program, arguments) in checks {
        tools::run(Command::new(programs.join(program)).args(arguments).current_dir(&root))?;
    }
    for folder in tools::folders_with(&root.join("conformance"), "eslint.config.js")? {
        tools::run(&mut tools::npm(&folder, "lint")?)?;
    }
    Ok(())
}
