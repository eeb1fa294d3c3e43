//! The command line from start to exit, beside `curl` fetching one card.

use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use cardex_testkit::process::clean_command;

use super::cards::Card;
use super::catalog::LARGE;
use super::registry::Registry;
use super::{Bench, heading, median};

const SAMPLES: usize = 40;

pub fn run(bench: &Bench) -> Result<()> {
    let (registry, folder) = (Registry::start(bench, LARGE, &[])?, tempfile::tempdir()?);
    let (url, entry) = (&registry.target.url, |card: &Card| format!("{}/{}", card.group, card.id));
    let curl = median_millis(|card| {
        let mut curl = clean_command("curl");
        curl.args(["--silent", "--fail", "--noproxy", "*", &format!("{url}/.well-known/agents/{}", entry(card))]);
        Ok(curl)
    })?;
    heading(&["Command", "ms", "Times curl's"]);
    println!("| `curl` | {curl:.1} | 1 |");
    for name in ["get", "versions", "search", "check", "publish"] {
        let millis = median_millis(|card| {
            let (mut command, mut next, file) =
                (clean_command(&bench.binary), card.json.clone(), folder.path().join("card.json"));
            next["version"] = "1.1.0".into();
            std::fs::write(&file, next.to_string())?;
            command.env("CARDEX_SERVER", url).arg(name);
            match name {
                "search" => command.arg(&card.id),
                "check" => command.arg(file).args(["--against", &entry(card)]),
                "publish" => command.arg(file).args(["--group", &card.group, "--id", &card.id]),
                _ => command.arg(entry(card)),
            };
            Ok(command)
        })?;
        println!("| `cardex {name}` | {millis:.1} | {:.1} |", millis / curl);
    }
    Ok(())
}

fn median_millis(command: impl Fn(&Card) -> Result<Command>) -> Result<f64> {
    let time = |card: Card| {
        let (mut command, began) = (command(&card)?, Instant::now());
        let output = command.output()?;
        let millis = began.elapsed().as_secs_f64() * 1e3;
        ensure!(output.status.success() && !output.stdout.is_empty(), "{command:?}: {output:?}");
        Ok(millis)
    };
    Ok(median((0..LARGE).step_by(LARGE / SAMPLES).map(Card::numbered).map(time).collect::<Result<_>>()?))
}
