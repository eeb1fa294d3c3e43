//! What can be wrong with a document, and where.

use serde::{Deserialize, Serialize};

use crate::shorten::shorten;

/// The most problems that are listed for one schema or API description.
pub(crate) const MAX_PROBLEMS: usize = 100;

/// One fault in a document.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Problem {
    /// A JSON pointer in JSON and YAML, or the name of an element in other languages. Empty for the whole document.
    pub path: String,
    pub message: String,
    /// Set where the parser knows it; [`crate::syntax::locate`] finds it from a JSON pointer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub position: Option<Position>,
}

/// A place in a text. Both numbers start at 1, and columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

/// Why a document could not be read at all.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unreadable {
    /// It fails the SYNTAX_ONLY level of its type.
    #[error("{}", .0.message)]
    Syntax(Problem),
    /// It is past a limit, which the message names. No rule lets it in.
    #[error("{0}")]
    Limit(String),
}

impl Position {
    /// The place of the byte at `offset`.
    pub(crate) fn of(text: &str, offset: usize) -> Self {
        let before = &text[..text.floor_char_boundary(offset)];
        let line = memchr::memchr_iter(b'\n', before.as_bytes()).count() + 1;
        Self { line, column: before.rsplit('\n').next().unwrap_or_default().chars().count() + 1 }
    }
}

impl Problem {
    /// A very long path or message loses its middle.
    pub fn new(path: impl Into<String>, message: impl Into<String>) -> Self {
        Self { path: shorten(&path.into()).into(), message: shorten(&message.into()).into(), position: None }
    }

    pub fn at(self, line: usize, column: usize) -> Self {
        Self { position: Some(Position { line, column }), ..self }
    }
}

impl Unreadable {
    /// A syntax error in the document as a whole.
    pub fn syntax(message: impl Into<String>) -> Self {
        Self::Syntax(Problem::new("", message))
    }
}
