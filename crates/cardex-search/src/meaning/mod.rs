//! Embeddings: making them, keeping them, and finding the nearest.

mod lanes;
mod model;
mod rows;
mod tokenizer;
mod vector;
mod vectors;

pub use model::{MODEL_FILES, Model, ModelError, TOKENIZER_FILE, checksum};
pub use vector::Vector;
pub(crate) use vectors::{Closeness, Vectors};
