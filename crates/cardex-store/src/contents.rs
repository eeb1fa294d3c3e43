//! Content in bulk, for import and export.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::connection::{Insert, Row, Value, places};
use crate::transaction::PUT_CONTENTS;
use crate::{Result, Store};

/// How many digests one call may name.
pub const CONTENTS_PER_CALL: usize = 2000;

impl Store {
    pub fn content(&self, digest: &[u8; 32]) -> Result<Option<Vec<u8>>> {
        let sql = "SELECT bytes FROM cardex_contents WHERE digest = $1";
        self.readers
            .run(|connection| connection.query_one(sql, &[Value::Bytes(digest)], |row| Ok(row.bytes(0)?.into())))
    }

    /// Small content, if it can be read sooner than the work could be handed to another thread.
    pub fn content_at_once(&self, digest: &[u8; 32]) -> Option<Vec<u8>> {
        let sql = "SELECT bytes FROM cardex_contents WHERE digest = $1 AND length(bytes) <= 32768";
        let read = |row: &dyn Row| Ok(row.bytes(0)?.into());
        self.readers.run_at_once(|connection| connection.query_one(sql, &[Value::Bytes(digest)], read))?
    }

    /// Each of these digests that is stored, with up to `bytes` of its content.
    pub fn starts_of_contents(&self, digests: &[[u8; 32]], bytes: usize) -> Result<Vec<(Vec<u8>, Vec<u8>)>> {
        let places = places(digests.len());
        let sql = format!("SELECT digest, substr(bytes, 1, {bytes}) FROM cardex_contents WHERE digest IN ({places})");
        let digests: Vec<_> = digests.iter().map(|digest| Value::Bytes(digest)).collect();
        self.readers.run(|connection| {
            connection.query_all(&sql, &digests, |row| Ok((row.bytes(0)?.into(), row.bytes(1)?.into())))
        })
    }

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
        let places = places(digests.len());
        let sql = format!("SELECT digest, {column} FROM cardex_contents WHERE digest IN ({places})");
        let values: Vec<_> = digests.iter().map(|digest| Value::Bytes(digest)).collect();
        self.readers.run(|connection| {
            connection.query_all(&sql, &values, |row| {
                Ok((row.bytes(0)?.try_into().unwrap_or_default(), row.bytes(1)?.into()))
            })
        })
    }
}
