//! A stand-in for a sentence model, in real ONNX: a text means the sum of its words. It needs no download, and is quick.

use std::path::Path;

use anyhow::Result;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::{Map, json};

const DIMENSIONS: usize = 384;
/// The tokens that mean nothing.
const MARKS: &str = "[UNK] [CLS] [SEP]";

/// Writes a model's folder. Each of `meanings` is words, with spaces between, that share a random direction.
pub fn write(folder: &Path, meanings: &[impl AsRef<str>]) -> Result<()> {
    let (mut vocabulary, mut table, mut random) = (Map::new(), Vec::new(), StdRng::seed_from_u64(1));
    for (token, words) in [MARKS].into_iter().chain(meanings.iter().map(AsRef::as_ref)).enumerate() {
        vocabulary.extend(words.split(' ').map(|word| (word.to_owned(), token.into())));
        let mut value = || if token == 0 { 0.0 } else { random.random_range(-1.0..1.0f32) };
        table.extend((0..DIMENSIONS).flat_map(|_| value().to_le_bytes()));
    }
    let tokenizer = json!({"normalizer": {"lowercase": true}, "model": {"vocab": vocabulary}});
    std::fs::write(folder.join("tokenizer.json"), tokenizer.to_string())?;
    Ok(std::fs::write(folder.join("model.onnx"), lookup(&table, meanings.len() + 1))?)
}

/// A network with one Gather from a table of floats. The numbers are those of the fields in `onnx.proto`.
fn lookup(table: &[u8], rows: usize) -> Vec<u8> {
    let node = [bytes(1, "table"), bytes(1, "input_ids"), bytes(2, "states"), bytes(4, "Gather")].concat();
    let tensor = [number(1, rows), number(1, DIMENSIONS), number(2, 1), bytes(8, "table"), bytes(9, table)].concat();
    let graph = [bytes(1, node), bytes(5, tensor), bytes(11, bytes(1, "input_ids")), bytes(12, bytes(1, "states"))];
    [number(1, 8), bytes(7, graph.concat()), bytes(8, number(2, 17))].concat()
}

fn number(field: usize, value: usize) -> Vec<u8> {
    [varint(field << 3), varint(value)].concat()
}

fn bytes(field: usize, value: impl AsRef<[u8]>) -> Vec<u8> {
    [&varint(field << 3 | 2), &varint(value.as_ref().len()), value.as_ref()].concat()
}

fn varint(value: usize) -> Vec<u8> {
    if value < 0x80 { vec![value as u8] } else { [vec![value as u8 | 0x80], varint(value >> 7)].concat() }
}
