//! Calls through the gateway, beside nginx as a plain proxy to the same mock.

use anyhow::Result;

use super::Bench;

pub fn run(_: &Bench) -> Result<()> {
    anyhow::bail!("this scenario is not written yet")
}
