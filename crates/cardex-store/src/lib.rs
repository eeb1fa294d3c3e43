//! Durable storage for the catalog, on SQLite or PostgreSQL.
//!
//! It keeps opaque records, content by digest, and an ordered log of changes. Every call blocks.

mod audit;
mod calls;
mod connection;
mod contents;
mod copy;
mod database;
mod error;
mod health;
mod leases;
mod log;
mod migrations;
pub mod pem;
mod postgres;
mod quotas;
mod receipts;
mod records;
mod retention;
mod sessions;
mod sources;
mod sqlite;
mod store;
mod tasks;
mod transaction;
mod vectors;
mod webhooks;

pub use audit::{AuditFilter, AuditRecord};
pub use calls::{CallCount, CallRow, CallRowFilter};
pub use contents::CONTENTS_PER_CALL;
pub use copy::Copied;
pub use error::{Error, Result};
pub use health::{HEALTH_HISTORY, HealthNews, HealthWrite};
pub use leases::Lease;
pub use log::{LogEntry, Position};
pub use quotas::DrawnCalls;
pub use receipts::Receipt;
pub use records::{Progress, RecordRow};
pub use sources::SourceStatusRow;
pub use store::{Location, Store};
pub use tasks::{StoredTask, TASK_HOLD, TaskRow, TaskSearch, TaskWrite};
pub use transaction::{Batch, RecordWrite, Transaction};
