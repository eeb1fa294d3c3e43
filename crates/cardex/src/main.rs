//! The `cardex` command.

// Most doc comments here are help text, where brackets and angle brackets mean what they do in a shell.
#![allow(rustdoc::broken_intra_doc_links, rustdoc::invalid_html_tags, rustdoc::bare_urls)]

mod client;
mod commands;
mod documents;
mod input;
mod linked;
mod logging;
mod logins;
mod moments;
mod neighbours;
mod output;
mod settings;
mod telemetry;

use std::process::ExitCode;

use clap::Parser;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A registry and gateway for AI agents, MCP servers and skills.
#[derive(Parser)]
#[command(name = "cardex", version, after_help = "Exit status: 0 done, 1 refused or failed, 2 wrong usage.")]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    match Cli::parse().command.run() {
        Ok(status) => status,
        // Whoever read the output, such as `head`, has seen enough.
        Err(error) if output::is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            output::report(&error);
            ExitCode::FAILURE
        }
    }
}
