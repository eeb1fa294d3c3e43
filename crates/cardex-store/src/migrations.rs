//! Brings stored data to the current format.

use crate::connection::{Connection, Value};
use crate::{Error, Result};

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
    Schema { name: "leases", steps: &[include_str!("../migrations/leases/0001.sql")] },
];

/// Runs the missing steps in one transaction, under a lock, so that processes may start together.
pub(crate) fn migrate(connection: &mut dyn Connection, schemas: &[Schema]) -> Result<()> {
    let begin = connection.dialect().begin_migration;
    connection.script(begin)?;
    connection.script("CREATE TABLE IF NOT EXISTS cardex_format (name TEXT PRIMARY KEY, version BIGINT NOT NULL)")?;
    schemas.iter().try_for_each(|schema| upgrade(connection, schema))?;
    connection.script("COMMIT")
}

fn upgrade(connection: &mut dyn Connection, schema: &Schema) -> Result<()> {
    let (dialect, name) = (connection.dialect(), Value::Text(schema.name));
    let found =
        connection.query_one("SELECT version FROM cardex_format WHERE name = $1", &[name], |row| row.integer(0))?;
    let (found, supported) = (found.unwrap_or(0), schema.steps.len() as i64);
    if found > supported {
        return Err(Error::NewerFormat { found, supported });
    }
    if found < supported {
        for step in schema.steps.iter().skip(found as usize) {
            connection
                .script(&step.replace("{{serial}}", dialect.serial_type).replace("{{bytes}}", dialect.bytes_type))?;
        }
        connection.execute(
            "INSERT INTO cardex_format (name, version) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET version = $2",
            &[name, Value::Integer(supported)],
        )?;
    }
    Ok(())
}
