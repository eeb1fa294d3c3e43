//! What the tests of several crates share.

pub mod cards;
pub mod postgres;
pub mod process;
pub mod skills;
