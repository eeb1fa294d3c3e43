//! BERT's WordPiece tokens. It is put together from parts, because rten-text's own tokenizer cannot be shared by threads.

use std::collections::HashMap;

use rten_text::models::{Model, WordPiece};
use rten_text::normalizers::{self, BertOptions, Normalizer};
use rten_text::pre_tokenizers::{self, PreTokenizer};
use serde::Deserialize;

use super::model::Fault;
use crate::text;

/// The model reads no more of a text. Sentence models are trained on about as many.
const TOKENS: usize = 128;
/// More than those tokens can span.
const BYTES: usize = TOKENS * 16;

pub(super) struct Tokenizer {
    normalizer: normalizers::Bert,
    pieces: WordPiece,
    /// The tokens that start and end a text.
    marks: [u32; 2],
}

/// What is read of `tokenizer.json`.
#[derive(Deserialize)]
struct Saved {
    normalizer: SavedNormalizer,
    model: SavedModel,
}

#[derive(Deserialize)]
struct SavedNormalizer {
    lowercase: bool,
    strip_accents: Option<bool>,
}

#[derive(Deserialize)]
struct SavedModel {
    vocab: HashMap<String, u32>,
}

impl Tokenizer {
    pub fn from_json(json: &[u8]) -> Result<Self, Fault> {
        let Saved { normalizer: SavedNormalizer { lowercase, strip_accents }, model } =
            serde_json::from_slice(json).map_err(|error| format!("it is no WordPiece tokenizer: {error}"))?;
        let mark = |name| model.vocab.get(name).copied().ok_or_else(|| format!("it has no token {name}"));
        let options = BertOptions { lowercase, strip_accents: strip_accents.unwrap_or(lowercase) };
        Ok(Self {
            marks: [mark("[CLS]")?, mark("[SEP]")?],
            normalizer: normalizers::Bert::new(options),
            pieces: WordPiece::from_vocab(model.vocab, Default::default()),
        })
    }

    pub fn encode(&self, text: &str) -> Result<Vec<i32>, Fault> {
        let (normal, _) = self.normalizer.normalize(text::start(text, BYTES))?;
        let mut tokens = vec![self.marks[0]];
        // BERT takes each Chinese character as a word.
        for word in pre_tokenizers::Bert::new().pre_tokenize(&normal)? {
            for stretch in word.split_inclusive(text::is_unspaced) {
                let (spaced, character) = stretch.split_at(stretch.trim_end_matches(text::is_unspaced).len());
                tokens.extend([self.pieces.encode(spaced)?, self.pieces.encode(character)?].concat());
            }
        }
        tokens.truncate(TOKENS - 1);
        tokens.push(self.marks[1]);
        Ok(tokens.into_iter().map(u32::cast_signed).collect())
    }
}
