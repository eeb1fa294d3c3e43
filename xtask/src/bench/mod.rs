//! Times Cardex beside nginx and its peers, by the method in `docs/performance.md`.
//!
//! A scenario is a function in the list below. It checks the answers that it times, and prints rows of Markdown.

mod a2a;
mod access;
mod cards;
mod catalog;
mod commands;
mod faces;
mod following;
mod gateway;
mod grpc;
mod load;
mod mcp;
mod nginx;
mod open_catalogs;
mod peers;
mod process;
mod registry;
mod scale;
mod search;
mod soak;
mod transfer;
mod ui;
mod workflows;

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::tools;

type Scenario = fn(&Bench) -> Result<()>;

const SCENARIOS: &[(&str, Scenario)] = &[
    ("reads", catalog::reads),
    ("publish", catalog::publish),
    ("start", catalog::start),
    ("sizes", scale::sizes),
    ("shapes", scale::shapes),
    ("postgres", scale::postgres),
    ("search", search::at_scale),
    ("open-catalogs", open_catalogs::run),
    ("formats", transfer::formats),
    ("import", transfer::import),
    ("mcp", mcp::run),
    ("a2a", a2a::discovery),
    ("gateway", gateway::run),
    ("workflows", workflows::run),
    ("access", access::run),
    ("following", following::run),
    ("commands", commands::run),
    ("ui", ui::run),
];

/// Scenarios that install large programs or a model, or take very long, and so run only when they are named.
const ON_REQUEST: &[(&str, Scenario)] = &[
    ("peers", peers::run),
    ("million", scale::million),
    ("soak", soak::run),
    ("langgraph", workflows::beside_langgraph),
    ("search-model", search::model),
];

#[derive(clap::Args)]
pub struct Bench {
    /// The scenarios to run; by default all that are quick and install nothing
    scenarios: Vec<String>,
    /// The binary to time; by default a release build of this checkout
    #[arg(long, default_value = "", hide_default_value = true, value_parser = |path: &str| Ok::<_, String>(PathBuf::from(path)))]
    binary: PathBuf,
    /// The length of one run
    #[arg(long, default_value_t = 3)]
    seconds: u32,
    /// How many runs the median is taken from
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// Of the reads at each size and shape, times only those whose name holds one of these texts
    #[arg(long)]
    only: Vec<String>,
    /// Only fills the catalogs that the scenarios share, which needs no quiet machine
    #[arg(long)]
    prepare: bool,
}

impl Bench {
    pub fn run(mut self) -> Result<()> {
        let all = || SCENARIOS.iter().chain(ON_REQUEST);
        for name in &self.scenarios {
            let known: Vec<_> = all().map(|(known, _)| *known).collect();
            ensure!(known.contains(&name.as_str()), "there is no scenario '{name}'; there are {}", known.join(", "));
        }
        if self.binary.as_os_str().is_empty() {
            self.binary = tools::release_binary()?;
        }
        self.binary = self.binary.canonicalize()?;
        if self.prepare {
            return [catalog::USUAL, catalog::LARGE]
                .into_iter()
                .try_for_each(|cards| registry::filled(&self, cards).map(drop));
        }
        let chosen = |name: &str| match self.scenarios.is_empty() {
            true => SCENARIOS.iter().any(|(usual, _)| *usual == name),
            false => self.scenarios.iter().any(|chosen| chosen == name),
        };
        for (name, scenario) in all().filter(|(name, _)| chosen(name)) {
            println!("\n### {name}\n");
            scenario(&self)?;
        }
        Ok(())
    }
}

/// The head of a Markdown table.
fn heading(columns: &[&str]) {
    let cells = columns.join(" | ");
    println!("| {cells} |\n|{}", "---|".repeat(cells.split('|').count()));
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
