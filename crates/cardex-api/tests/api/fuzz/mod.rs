//! Feeds damaged input to the parsers. Each target tries a few fixed cases, and `cargo xtask fuzz` goes on for a time.

mod archives;
mod documents;
mod mutator;
mod protocol;
mod queries;

use std::collections::BTreeMap;
use std::panic::AssertUnwindSafe;
use std::path::Path;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use mutator::Mutator;

const QUICK_CASES: usize = 60;
/// The latest mutants that were accepted are damaged further, if they have not grown by more than this.
const KEPT_GROWTH: usize = 256;
const KEPT_INPUTS: usize = 20;

/// `check` panics at a fault, and otherwise tells whether the input was accepted, as each seed must be.
async fn fuzz(target: &str, seeds: &[impl AsRef<[u8]>], check: impl AsyncFn(&[u8]) -> bool) {
    let mut inputs: Vec<Vec<u8>> = seeds.iter().map(|seed| seed.as_ref().into()).collect();
    for seed in &inputs {
        assert!(check(seed).await, "{target} refuses its seed {}", seed.escape_ascii());
    }
    let longest_seed = inputs.iter().map(Vec::len).max().unwrap();
    let (mut mutator, started) = (Mutator::new(setting("FUZZ_SEED").unwrap_or(1)), Instant::now());
    let time = setting("FUZZ_SECONDS").map(Duration::from_secs);
    let (mut cases, mut accepted, mut slowest, mut faults) = (0, 0, Duration::ZERO, BTreeMap::new());
    while time.map_or(cases < QUICK_CASES, |time| started.elapsed() < time) {
        let (input, case_started) = (mutator.mutant(&inputs), Instant::now());
        // An overflowing stack or an endless loop leaves no other trace of its input.
        time.inspect(|_| save(target, "last", &input));
        let outcome = AssertUnwindSafe(check(&input)).catch_unwind().await;
        if case_started.elapsed() > slowest {
            slowest = case_started.elapsed();
            time.inspect(|_| save(target, "slowest", &input));
        }
        cases += 1;
        match outcome {
            Ok(true) => {
                accepted += 1;
                inputs.extend((input.len() <= longest_seed + KEPT_GROWTH).then_some(input));
                inputs.drain(seeds.len()..inputs.len().saturating_sub(KEPT_INPUTS).max(seeds.len()));
            }
            Ok(false) => {}
            Err(_) => drop(faults.insert(input.len(), input)),
        }
    }
    println!("{target}: {cases} cases, {accepted} accepted, the slowest in {slowest:.0?}");
    let shortest: Vec<_> = faults.values().take(3).map(|input| String::from_utf8_lossy(input)).collect();
    assert!(faults.is_empty(), "{target} fails on these, among {}:\n{}", faults.len(), shortest.join("\n----\n"));
}

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|number| number.parse().unwrap())
}

fn save(target: &str, what: &str, input: &[u8]) {
    std::fs::write(Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("fuzz-{target}-{what}")), input).unwrap();
}

/// The seeds in a file, which has a line of `====` between them.
fn split(file: &str) -> Vec<&str> {
    file.split("====\n").collect()
}
