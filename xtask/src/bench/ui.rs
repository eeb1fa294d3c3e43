//! How soon the pages of the web UI are ready in Chromium, and what they weigh. `conformance/ui/measure.js` has the method.

use anyhow::Result;

use super::catalog::LARGE;
use super::registry::Registry;
use super::{Bench, process};
use crate::tools;

pub fn run(bench: &Bench) -> Result<()> {
    let mut measure = tools::npm(&tools::root().join("conformance/ui"), "measure")?;
    let registry = Registry::start(bench, LARGE, &[])?;
    process::wait_until_idle(registry.target.pid)?;
    tools::run(measure.args(["--", &registry.target.url, &(bench.runs * bench.seconds).to_string()]))
}
