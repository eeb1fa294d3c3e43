//! `cardex reference`, which writes two pages of the manual from the code.

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Arg, Command, CommandFactory};

use crate::settings;

/// The heading of the flags that all client commands share.
const SHARED: Option<&str> = Some("Connection");

/// Prints every command or every setting, as Markdown.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cardex reference settings")]
pub struct Reference {
    /// Which of the two
    #[arg(value_parser = ["commands", "settings"])]
    subject: String,
}

impl Reference {
    pub fn run(self) -> Result<ExitCode> {
        let page = if self.subject == "commands" { commands() } else { settings::reference::page() };
        std::io::stdout().write_all(page.as_bytes())?;
        Ok(ExitCode::SUCCESS)
    }
}

fn commands() -> String {
    let mut root = crate::Cli::command().disable_help_subcommand(true);
    root.build();
    let exit_status = root.get_after_help().map(ToString::to_string).unwrap_or_default();
    let mut page = format!("# Commands\n\n`cardex reference commands` prints this page. {exit_status}\n\n");
    page += "On a terminal, lists are tables; in a pipe they are tab-separated lines. `NO_COLOR` turns colour off.\n";
    page += "An entry is written `GROUP/ID[@VERSION]`. The commands that talk to a registry share these flags:\n";
    page += &table(root.find_subcommand("get").into_iter().flat_map(Command::get_arguments), true);
    root.get_subcommands().for_each(|command| describe(command, "## cardex", &mut page));
    page
}

fn describe(command: &Command, heading: &str, page: &mut String) {
    let heading = format!("{heading} {}", command.get_name());
    let about = command.get_long_about().or(command.get_about()).map(ToString::to_string).unwrap_or_default();
    *page += &format!("\n{heading}\n\n{}.\n", about.trim_end_matches('.').replace('<', "\\<"));
    *page += &table(command.get_arguments(), false);
    if let Some(help) = command.get_after_help().map(ToString::to_string) {
        let (examples, remark) = help.split_once("\n\n").unwrap_or((&help, ""));
        let lines: Vec<_> = examples.lines().skip(1).map(str::trim).collect();
        *page += &format!("\n```sh\n{}\n```\n", lines.join("\n"));
        page.extend((!remark.is_empty()).then(|| format!("\n{remark}\n")));
    }
    command.get_subcommands().for_each(|below| describe(below, &format!("#{heading}"), page));
}

fn table<'a>(arguments: impl Iterator<Item = &'a Arg>, shared: bool) -> String {
    let wanted = |argument: &&Arg| argument.get_id() != "help" && (argument.get_help_heading() == SHARED) == shared;
    let rows: String = arguments.filter(wanted).map(row).collect();
    if rows.is_empty() { rows } else { format!("\n| Argument | Meaning |\n|---|---|\n{rows}") }
}

fn row(argument: &Arg) -> String {
    let help = argument.get_help().map(ToString::to_string).unwrap_or_default();
    let mut notes = vec![help.trim_end_matches('.').replace('<', "\\<")];
    if argument.get_action().takes_values() {
        let choices = argument.get_possible_values();
        let choices: Vec<_> = choices.iter().map(|choice| format!("`{}`", choice.get_name())).collect();
        notes.extend((!choices.is_empty()).then(|| format!("One of {}", choices.join(", "))));
        notes.extend(argument.get_default_values().iter().map(|value| format!("By default `{}`", value.display())));
    }
    notes.extend(argument.get_env().map(|name| format!("Also `{}`", name.display())));
    notes.retain(|note| !note.is_empty());
    crate::output::markdown_row(&[&format!("`{argument}`"), &notes.join(". ")])
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The manual's test runs them.
    #[test]
    fn every_command_has_an_example() {
        for command in crate::Cli::command().get_subcommands() {
            let (name, help) = (command.get_name(), command.get_after_help().map(ToString::to_string));
            assert!(help.unwrap_or_default().contains(&format!("cardex {name}")), "{name}");
        }
    }
}
