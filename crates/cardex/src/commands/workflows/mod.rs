//! The commands that start and look after runs of workflows.

mod follow;
mod report;
mod run;
mod runs;

pub use run::Run;
pub use runs::Runs;

use crate::client::{self, NATIVE};

fn path_of(id: &str) -> String {
    format!("{NATIVE}/runs/{}", client::segment(id))
}
