//! Asks the user.

use std::io::{self, BufRead, IsTerminal, Read};

use anyhow::{Result, ensure};
use cardex_formats::syntax;

use crate::output;

const SECRET_BYTES: u64 = 64 << 10;

/// Whether somebody is there to answer.
pub fn is_attended() -> bool {
    io::stdin().is_terminal()
}

/// The line that is typed after a question. `None` if nobody answers.
pub fn answer(question: &str) -> Result<Option<String>> {
    if !is_attended() {
        return Ok(None);
    }
    output::note(question);
    Ok(io::stdin().lines().next().transpose()?)
}

/// Typed unseen on a terminal, or else the first line of standard input.
pub fn secret(what: &str) -> Result<String> {
    let line = if is_attended() {
        let terminal = console::Term::stderr();
        terminal.write_str(&format!("{what}: "))?;
        terminal.read_secure_line()?
    } else {
        let (mut stdin, mut bytes) = (io::stdin().lock().take(SECRET_BYTES), Vec::new());
        stdin.read_until(b'\n', &mut bytes)?;
        // In UTF-16 that byte alone ends no line.
        if matches!(bytes[..], [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]) {
            stdin.read_to_end(&mut bytes)?;
        }
        syntax::text(&bytes)?.lines().next().unwrap_or_default().into()
    };
    ensure!(!line.trim().is_empty(), "{what}: none was given; type it, or send it on standard input");
    Ok(line)
}
