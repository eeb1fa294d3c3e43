//! Content in bulk, for import and export.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::connection::{Insert, Value};
use crate::transaction::PUT_CONTENTS;
use crate::{Result, Store};

/// How many digests one call may name.
pub const CONTENTS_PER_CALL: usize = 2000;

impl Store {
    /// The bytes of those digests that are stored.
    pub fn contents(&self, digests: &[[u8; 32]]) -> Result<HashMap<[u8; 32], Vec<u8>>> {
        self.select_contents("bytes", digests).map(HashMap::from_iter)
    }

    /// Those digests that are stored.
    pub fn held_contents(&self, digests: &[[u8; 32]]) -> Result<HashSet<[u8; 32]>> {
        Ok(self.select_contents("digest", digests)?.into_iter().map(|(digest, _)| digest).collect())
    }

    /// Stores bytes ahead of the change that will use them, without holding the head of the log.
    /// They go in the order of digests, as a commit's do, so that the two cannot deadlock.
    pub fn stage_contents(&self, contents: &BTreeMap<[u8; 32], Vec<u8>>) -> Result<()> {
        let insert = Insert { columns: &["digest", "staged_at", "bytes"], ..PUT_CONTENTS };
        let now = Value::Integer(std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as i64);
        let values: Vec<_> =
            contents.iter().flat_map(|(digest, bytes)| [Value::Bytes(digest), now, Value::Bytes(bytes)]).collect();
        if values.is_empty() {
            Ok(())
        } else {
            self.writer.transaction(|connection| connection.insert(&insert, &values))
        }
    }

    fn select_contents(&self, column: &str, digests: &[[u8; 32]]) -> Result<Vec<([u8; 32], Vec<u8>)>> {
        let places: Vec<_> = (1..=digests.len()).map(|place| format!("${place}")).collect();
        let sql = format!("SELECT digest, {column} FROM cardex_contents WHERE digest IN ({})", places.join(", "));
        let values: Vec<_> = digests.iter().map(|digest| Value::Bytes(digest)).collect();
        self.readers.run(|connection| {
            connection.query_all(&sql, &values, |row| {
                Ok((row.bytes(0)?.try_into().unwrap_or_default(), row.bytes(1)?.into()))
            })
        })
    }
}
