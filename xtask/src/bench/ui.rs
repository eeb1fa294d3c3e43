//! How soon the pages of the web UI are ready.

pub fn run(_: &super::Bench) -> anyhow::Result<()> {
    anyhow::bail!("the web UI has no pages yet")
}
