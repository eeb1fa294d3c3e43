//! A place in the log, as clients hold it.

use std::fmt;
use std::str::FromStr;

use cardex_store::Position;
use serde::{Deserialize, Serialize};

use crate::{Error, Result, View};

/// Written `REVISION-TOKEN`. The token tells a revision from the same one of a history that was lost in a restore;
/// a bare `REVISION` is taken on trust.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Cursor {
    pub revision: i64,
    token: Option<i64>,
}

impl Cursor {
    /// Whether both name the same change, as far as can be told.
    pub fn matches(self, other: Self) -> bool {
        self.revision == other.revision && self.token.zip(other.token).is_none_or(|(this, that)| this == that)
    }
}

impl View {
    /// The last change that it holds.
    pub fn cursor(&self) -> Cursor {
        self.position.into()
    }
}

impl From<Position> for Cursor {
    fn from(Position { revision, token }: Position) -> Self {
        Self { revision, token: (revision > 0).then_some(token) }
    }
}

impl fmt::Display for Cursor {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}", self.revision)?;
        self.token.map_or(Ok(()), |token| write!(formatter, "-{token:016x}"))
    }
}

impl FromStr for Cursor {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (revision, token) = text.split_once('-').map_or((text, None), |(revision, token)| (revision, Some(token)));
        match (revision.parse(), token.map(|token| u64::from_str_radix(token, 16)).transpose()) {
            (Ok(revision), Ok(token)) => Ok(Self { revision, token: token.map(u64::cast_signed) }),
            _ => Err(Error::bad_request("a revision is a whole number, or what Cardex-Revision or a cursor held")),
        }
    }
}

impl TryFrom<String> for Cursor {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Cursor> for String {
    fn from(cursor: Cursor) -> Self {
        cursor.to_string()
    }
}
