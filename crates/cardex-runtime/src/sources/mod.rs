//! Keeps entries as their sources have them.

mod sighting;

pub use sighting::{Sighting, Witness};
