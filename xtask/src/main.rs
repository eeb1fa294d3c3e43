//! Chores, run as `cargo xtask`.

mod bench;
mod conformance;
mod lint;
mod tools;

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
enum Chore {
    /// Times Cardex beside nginx and its peers
    Bench(bench::Bench),
    /// Drives Cardex with other people's clients and data
    Conformance(conformance::Conformance),
    /// Runs the linters and type checkers of the Python and TypeScript code
    Lint,
}

fn main() -> Result<()> {
    match Chore::parse() {
        Chore::Bench(chore) => chore.run(),
        Chore::Conformance(chore) => chore.run(),
        Chore::Lint => lint::run(),
    }
}
