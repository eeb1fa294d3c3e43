//! The long form of the fuzz tests.

use std::path::PathBuf;

use anyhow::Result;

use crate::tools;

#[derive(clap::Args)]
pub struct Fuzz {
    /// Runs only the tests below this path, such as `archives` or `documents::prompts`
    #[arg(default_value = "")]
    tests: String,
    /// For each target
    #[arg(long, default_value_t = 10)]
    seconds: u64,
    /// For the mutations [default: a new one]
    #[arg(long)]
    seed: Option<u64>,
    /// A folder of further documents to start from
    #[arg(long)]
    corpus: Option<PathBuf>,
}

impl Fuzz {
    pub fn run(self) -> Result<()> {
        let seed = self.seed.unwrap_or_else(rand::random);
        println!("seed {seed}; each target's last and slowest input go to {}/tmp", tools::target_folder().display());
        let mut cargo = tools::cargo();
        cargo.args(["test", "--locked", "--test", "api", "--", "--nocapture", &format!("fuzz::{}", self.tests)]);
        cargo.env("FUZZ_SECONDS", self.seconds.to_string()).env("FUZZ_SEED", seed.to_string());
        if let Some(corpus) = self.corpus {
            cargo.env("FUZZ_CORPUS", corpus.canonicalize()?);
        }
        tools::run(&mut cargo)
    }
}
