//! JSON Schema, from draft 4 to 2020-12.

mod compare;
mod keywords;
pub(crate) mod references;

pub(crate) use compare::{Comparer, compare_values};

use serde_json::Value;

use crate::format::Format;
use crate::{Comparison, Document, Unreadable, syntax};

pub(crate) struct JsonSchema;

impl Format for JsonSchema {
    fn compare(&self, older: &Document, newer: &Document) -> Option<Result<Comparison, Unreadable>> {
        Some(read(older).and_then(|old| {
            let mut comparison = Comparison::default();
            compare_values(&old, &read(newer)?, (older.references, newer.references), "", &mut comparison);
            Ok(comparison)
        }))
    }
}

fn read(document: &Document) -> Result<Value, Unreadable> {
    syntax::json(&syntax::text(document.bytes)?)
}
