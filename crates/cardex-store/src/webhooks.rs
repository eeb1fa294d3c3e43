//! How far each webhook's deliveries have come.

use std::collections::HashMap;

use crate::connection::Value;
use crate::{Lease, Result, Store};

impl Store {
    /// By key.
    pub fn webhook_progress(&self) -> Result<HashMap<String, String>> {
        let sql = "SELECT key, progress FROM cardex_webhook_progress";
        self.activity.query_all(sql, &[], |row| Ok((row.text(0)?.into(), row.text(1)?.into()))).map(HashMap::from_iter)
    }

    /// `None` forgets it.
    pub fn set_webhook_progress(&self, lease: &Lease, key: &str, progress: Option<&str>) -> Result<()> {
        self.fenced(lease, |connection| {
            connection.execute("DELETE FROM cardex_webhook_progress WHERE key = $1", &[Value::Text(key)])?;
            let Some(progress) = progress else { return Ok(()) };
            let sql = "INSERT INTO cardex_webhook_progress (key, progress) VALUES ($1, $2)";
            connection.execute(sql, &[key, progress].map(Value::Text)).map(drop)
        })
    }
}
