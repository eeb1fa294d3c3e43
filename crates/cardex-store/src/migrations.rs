//! Brings stored data to the current format.

use std::collections::HashMap;

use crate::connection::{Connection, Value};
use crate::{Error, Result};

/// The format of each schema, by its name.
pub(crate) type Formats = HashMap<String, i64>;

/// A set of tables that share a format number.
pub(crate) struct Schema {
    name: &'static str,
    /// The step at index `n` turns format `n` into format `n + 1`. A released step is never edited.
    steps: &'static [&'static str],
}

pub(crate) const CATALOG: &[Schema] =
    &[Schema { name: "catalog", steps: &[include_str!("../migrations/catalog/0001.sql")] }];

/// State that changes often. On SQLite it has a file of its own, so that it never holds up the catalog.
pub(crate) const ACTIVITY: &[Schema] = &[
    // One schema for each feature.
    Schema { name: "access", steps: &[include_str!("../migrations/access/0001.sql")] },
    Schema { name: "calls", steps: &[include_str!("../migrations/calls/0001.sql")] },
    Schema { name: "health", steps: &[include_str!("../migrations/health/0001.sql")] },
    Schema { name: "leases", steps: &[include_str!("../migrations/leases/0001.sql")] },
    Schema { name: "tasks", steps: &[include_str!("../migrations/tasks/0001.sql")] },
    Schema { name: "receipts", steps: &[include_str!("../migrations/receipts/0001.sql")] },
    Schema { name: "webhooks", steps: &[include_str!("../migrations/webhooks/0001.sql")] },
    Schema { name: "sources", steps: &[include_str!("../migrations/sources/0001.sql")] },
    Schema { name: "quotas", steps: &[include_str!("../migrations/quotas/0001.sql")] },
    Schema { name: "vectors", steps: &[include_str!("../migrations/vectors/0001.sql")] },
];

/// Runs the missing steps in one transaction, under a lock, so that processes may start together.
pub(crate) fn migrate(connection: &mut dyn Connection, schemas: &[Schema]) -> Result<()> {
    let current = schemas.iter().map(|schema| (schema.name.into(), schema.steps.len() as i64)).collect();
    migrate_to(connection, schemas, &current)
}

/// Like [`migrate`], up to the format of each schema that `wanted` names.
pub(crate) fn migrate_to(connection: &mut dyn Connection, schemas: &[Schema], wanted: &Formats) -> Result<()> {
    let begin = connection.dialect().begin_migration;
    connection.script(begin)?;
    connection.script("CREATE TABLE IF NOT EXISTS cardex_format (name TEXT PRIMARY KEY, version BIGINT NOT NULL)")?;
    let found = formats(connection)?;
    for schema in schemas {
        let format_in = |formats: &Formats| formats.get(schema.name).copied().unwrap_or(0);
        upgrade(connection, schema, format_in(&found), format_in(wanted))?;
    }
    connection.script("COMMIT")
}

pub(crate) fn formats(connection: &mut dyn Connection) -> Result<Formats> {
    let sql = "SELECT name, version FROM cardex_format";
    Ok(connection.query_all(sql, &[], |row| Ok((row.text(0)?.into(), row.integer(1)?)))?.into_iter().collect())
}

fn upgrade(connection: &mut dyn Connection, schema: &Schema, found: i64, wanted: i64) -> Result<()> {
    let (dialect, name) = (connection.dialect(), Value::Text(schema.name));
    let (newest, supported) = (found.max(wanted), schema.steps.len() as i64);
    if newest > supported {
        return Err(Error::NewerFormat { found: newest, supported });
    }
    if found < wanted {
        for step in schema.steps.iter().take(wanted as usize).skip(found as usize) {
            connection
                .script(&step.replace("{{serial}}", dialect.serial_type).replace("{{bytes}}", dialect.bytes_type))?;
        }
        connection.execute(
            "INSERT INTO cardex_format (name, version) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET version = $2",
            &[name, Value::Integer(wanted)],
        )?;
    }
    Ok(())
}
