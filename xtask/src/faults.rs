//! The long forms of the fault tests.

use std::path::PathBuf;

use anyhow::Result;

use crate::tools;

#[derive(clap::Args)]
pub struct Faults {
    /// Runs only the tests with one of these in their name
    filters: Vec<String>,
    /// Tests this binary, such as a release build, in place of the debug build
    #[arg(long)]
    binary: Option<PathBuf>,
    /// For the random commands and the moments of the kills [default: a new one]
    #[arg(long)]
    seed: Option<u64>,
}

impl Faults {
    pub fn run(self) -> Result<()> {
        let seed = self.seed.unwrap_or_else(rand::random);
        println!("seed {seed}");
        let mut cargo = tools::cargo();
        // One at a time, since one of them measures time.
        cargo
            .args([
                "test",
                "--locked",
                "--test",
                "faults",
                "--",
                "--include-ignored",
                "--nocapture",
                "--test-threads=1",
            ])
            .args(self.filters);
        cargo.env("FAULTS_LONG", "1").env("FAULTS_SEED", seed.to_string()).env("CARDEX_TEST_REQUIRE_POSTGRES", "1");
        if let Some(binary) = self.binary {
            cargo.env("FAULTS_BINARY", binary.canonicalize()?);
        }
        tools::run(&mut cargo)
    }
}
