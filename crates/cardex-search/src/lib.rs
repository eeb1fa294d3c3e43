//! Ranks numbered documents for a text: by their words (BM25), by their meaning (embeddings), and by both.
//!
//! Every query names the documents that it may find. No other document counts, not even in the weight of a word.

mod best;
mod document;
mod index;
mod meaning;
mod ranking;
mod text;
mod words;

pub use document::{Document, Passage};
pub use index::Index;
pub use meaning::{MODEL_FILES, Model, ModelError, TOKENIZER_FILE, Vector, checksum};
pub use ranking::{Hit, Ranking};
pub use words::Words;

/// Names a document. Memory grows with the highest in use, so give them out from zero up.
pub type Number = u32;

/// The slot for a number, in a table that grows as needed.
fn slot<T: Default>(table: &mut Vec<T>, number: Number) -> &mut T {
    if table.len() <= number as usize {
        table.resize_with(number as usize + 1, T::default);
    }
    &mut table[number as usize]
}
