//! The formats, tested through the crate's public operations.

mod agents;
mod apis;
mod catalogs;
mod schemas;
