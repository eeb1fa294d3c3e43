//! Peers.
use super::*;
use anyhow::Result;
pub fn run(bench: &Bench) -> Result<()> {
    let r = registry::Registry::start(bench, 0, &[])?;
    catalog::filtered_pages(bench, &r.target, &[]).map(drop)
}
