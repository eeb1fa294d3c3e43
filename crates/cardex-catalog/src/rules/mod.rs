//! The rules that content must pass: validity, compatibility and the integrity of references.

mod config;
mod integrity;
mod judge;
mod reading;
mod skills;

pub use config::{RuleType, Rules};
pub(crate) use judge::Basis;
pub(crate) use reading::Reading;
pub use reading::{Upload, detect};
