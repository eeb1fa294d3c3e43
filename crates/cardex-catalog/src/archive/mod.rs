//! Export and import in Apicurio's ZIP format: the 3.x layout both ways, and the 2.x layout inwards.

mod assemble;
mod describe;
mod downloads;
mod entities;
mod export;
mod extras;
mod import;
mod pack;
mod unpack;

use std::collections::BTreeMap;
use std::fmt::Display;

use serde::{Deserialize, Serialize};

pub(crate) use self::downloads::Download;
pub use self::export::{Export, Selection};
pub use self::import::ImportOptions;
use crate::Error;

/// What an archive holds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub groups: usize,
    pub artifacts: usize,
    pub versions: usize,
    /// How many things of each kind did not come along.
    pub left_out: BTreeMap<String, usize>,
}

impl Summary {
    /// The response header that carries it, as JSON.
    pub const HEADER: &str = "x-cardex-summary";

    fn leave_out(&mut self, what: impl Into<String>) {
        *self.left_out.entry(what.into()).or_default() += 1;
    }
}

fn malformed(cause: impl Display) -> Error {
    Error::bad_request(format!("the archive cannot be imported: {cause}"))
}

/// Says where in the archive an error arose.
fn at(place: impl Display) -> impl FnOnce(Error) -> Error {
    move |error| Error { message: format!("{place} cannot be imported: {error}"), ..error }
}
