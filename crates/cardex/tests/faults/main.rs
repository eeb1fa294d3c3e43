//! Real processes on real databases, under faults. `cargo xtask faults` runs the long forms.

mod access;
mod changes;
mod checks;
mod crashes;
mod formats;
mod harness;
mod model;
mod operations;
mod outages;
mod overload;
mod planted;
mod races;
mod webhooks;
mod workflows;
