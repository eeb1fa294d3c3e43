//! Prints results as text, tables or JSON. What came from a document or a server cannot steer the terminal.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::path::Path;

use anyhow::Result;
use cardex_formats::{Bump, Change, Problem};
use comfy_table::{ContentArrangement, Table, presets};
use serde::Serialize;

use crate::client::Refusal;

pub fn line(text: impl Display) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}", plain(text))?)
}

/// A remark on standard error.
pub fn note(text: impl Display) {
    // There is nowhere left to report a failure to.
    drop(writeln!(io::stderr(), "{}", plain(text)));
}

pub fn json(value: &impl Serialize) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}", serde_json::to_string_pretty(value)?)?)
}

/// A table that fits the terminal, or tab-separated lines for a pipe.
pub fn table<const COLUMNS: usize>(
    heading: [&str; COLUMNS],
    rows: impl IntoIterator<Item = [String; COLUMNS]>,
) -> Result<()> {
    let rows = rows.into_iter().map(|row| row.map(plain));
    if !io::stdout().is_terminal() {
        let mut out = io::BufWriter::new(io::stdout().lock());
        rows.into_iter().try_for_each(|row| writeln!(out, "{}", row.join("\t")))?;
        return Ok(out.flush()?);
    }
    let mut table = Table::new();
    table
        .load_style(presets::NOTHING)
        .set_content_arrangement(ContentArrangement::Dynamic)
        .set_header(heading)
        .add_rows(rows);
    Ok(writeln!(io::stdout(), "{}", table.trim_fmt())?)
}

pub fn markdown_row(cells: &[&str]) -> String {
    cells.iter().fold(String::from("|"), |row, cell| format!("{row} {} |", plain(cell).replace('|', "\\|"))) + "\n"
}

/// As compilers word it, so that editors and CI systems link to the place.
pub fn problem(source: &str, severity: &str, problem: &Problem) -> String {
    let position = problem.position.map(|at| format!(":{}:{}", at.line, at.column)).unwrap_or_default();
    // In the folder of a skill, the path is that of a file.
    if !problem.path.is_empty() && Path::new(source).is_dir() {
        let file = Path::new(source).join(problem.path.trim_start_matches('/'));
        return format!("{}{position}: {severity}: {}", file.display(), problem.message);
    }
    let path = if problem.path.is_empty() { String::new() } else { format!(" ({})", problem.path) };
    format!("{source}{position}: {severity}: {}{path}", problem.message)
}

/// The last line of a comparison.
pub fn verdict(changes: &[Change], bump: Bump) -> String {
    let bump = word(bump);
    match changes.iter().filter(|change| change.breaking).count() {
        _ if changes.is_empty() => "No differences.".into(),
        0 => format!("Compatible; this calls for a {bump} version."),
        breaks => format!("{}; this calls for a {bump} version.", counted(breaks, "breaking change")),
    }
}

/// A value of an enum, as the API spells it.
pub fn word(value: impl Serialize) -> String {
    serde_json::json!(value).as_str().unwrap_or_default().into()
}

/// `1 card`, `2 cards`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The start of a text, for a cell.
pub fn shortened(text: &str, characters: usize) -> String {
    text.char_indices()
        .nth(characters)
        .map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", text[..end].trim_end()))
}

pub fn report(error: &anyhow::Error) {
    note(format_args!("error: {error:#}"));
    for listed in error.downcast_ref::<Refusal>().into_iter().flat_map(|refusal| &refusal.problems) {
        note(format_args!("  {} {}", listed.path, listed.message));
    }
}

pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

fn plain(text: impl Display) -> String {
    text.to_string().replace(char::is_control, " ")
}
