//! What acts, tested against a real catalog and database. Modules mirror those of the crate.

mod outbound;
mod skills;
