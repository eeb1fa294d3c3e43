//! Receipts for writes, by which any replica can tell a client what became of one.

use crate::connection::Row;
use crate::connection::Value::{Integer, Text};
use crate::{Result, Store};

const COLUMNS: &str = "id, principal, place, verb, target, started_at, ended_at";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Receipt {
    pub id: String,
    /// Only this caller is shown it.
    pub principal: String,
    /// Where it is listed.
    pub place: String,
    pub verb: String,
    pub target: String,
    pub started_at: i64,
    /// 0 while the write is under way.
    pub ended_at: i64,
}

impl Store {
    /// Whether it was stored, which it is not if its id is taken.
    pub fn claim_receipt(&self, receipt: &Receipt) -> Result<bool> {
        Ok(self.insert_receipt(receipt, "NOTHING")? > 0)
    }

    pub fn put_receipt(&self, receipt: &Receipt) -> Result<()> {
        self.insert_receipt(receipt, "UPDATE SET target = $5, ended_at = $7").map(drop)
    }

    pub fn receipt(&self, principal: &str, id: &str) -> Result<Option<Receipt>> {
        let sql = format!("SELECT {COLUMNS} FROM cardex_receipts WHERE principal = $1 AND id = $2");
        self.activity.query_one(&sql, &[Text(principal), Text(id)], read)
    }

    /// In order of id, from `first` on.
    pub fn receipts(&self, principal: &str, place: &str, first: &str, limit: usize) -> Result<Vec<Receipt>> {
        let sql = format!(
            "SELECT {COLUMNS} FROM cardex_receipts WHERE principal = $1 AND place = $2 AND id >= $3 ORDER BY id LIMIT $4"
        );
        let parameters = [Text(principal), Text(place), Text(first), Integer(limit as i64)];
        self.activity.query_all(&sql, &parameters, read)
    }

    pub fn remove_receipt(&self, id: &str) -> Result<()> {
        let sql = "DELETE FROM cardex_receipts WHERE id = $1";
        self.activity.execute(sql, &[Text(id)]).map(drop)
    }

    pub fn remove_receipts_before(&self, time: i64) -> Result<()> {
        let sql = "DELETE FROM cardex_receipts WHERE started_at < $1";
        self.activity.execute(sql, &[Integer(time)]).map(drop)
    }

    fn insert_receipt(&self, receipt: &Receipt, on_conflict: &str) -> Result<u64> {
        let Receipt { id, principal, place, verb, target, started_at, ended_at } = receipt;
        let sql = format!(
            "INSERT INTO cardex_receipts ({COLUMNS}) VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (id) DO {on_conflict}"
        );
        let parameters = [
            Text(id),
            Text(principal),
            Text(place),
            Text(verb),
            Text(target),
            Integer(*started_at),
            Integer(*ended_at),
        ];
        self.activity.execute(&sql, &parameters)
    }
}

fn read(row: &dyn Row) -> Result<Receipt> {
    let text = |column| row.text(column).map(str::to_owned);
    Ok(Receipt {
        id: text(0)?,
        principal: text(1)?,
        place: text(2)?,
        verb: text(3)?,
        target: text(4)?,
        started_at: row.integer(5)?,
        ended_at: row.integer(6)?,
    })
}
