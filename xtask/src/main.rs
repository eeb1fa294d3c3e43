//! Chores, run as `cargo xtask`.

mod bench;
mod conformance;
mod dump_format;
mod faults;
mod fuzz;
mod installs;
mod lint;
mod relevance;
mod tools;

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
enum Chore {
    /// Times Cardex beside nginx and its peers
    Bench(bench::Bench),
    /// Drives Cardex with other people's clients and data
    Conformance(conformance::Conformance),
    /// Records a small database in this release's format, which every later release must open
    DumpFormat(dump_format::DumpFormat),
    /// Runs the long forms of the fault tests
    Faults(faults::Faults),
    /// Feeds damaged input to each parser for a time
    Fuzz(fuzz::Fuzz),
    /// Installs from a git URL, from the packaged crates and from a wheel, and tries each
    Installs(installs::Installs),
    /// Runs the linters and type checkers of the Python and TypeScript code
    Lint,
    /// Measures how well search ranks, on sets of labelled queries
    Relevance(relevance::Relevance),
}

fn main() -> Result<()> {
    match Chore::parse() {
        Chore::Bench(chore) => chore.run(),
        Chore::Conformance(chore) => chore.run(),
        Chore::DumpFormat(chore) => chore.run(),
        Chore::Faults(chore) => chore.run(),
        Chore::Fuzz(chore) => chore.run(),
        Chore::Installs(chore) => chore.run(),
        Chore::Lint => lint::run(),
        Chore::Relevance(chore) => chore.run(),
    }
}
