//! A sentence model in ONNX, run in this process.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use rten::{ModelOptions, RunOptions, Value};
use sha2::{Digest, Sha256};

use super::Vector;
use super::lanes::{Lane, Lanes};
use super::tokenizer::Tokenizer;
use crate::{Passage, text};

pub const TOKENIZER_FILE: &str = "tokenizer.json";
/// Where a model's folder may hold it, in order of preference.
pub const MODEL_FILES: [&str; 3] = ["onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx"];

/// Raise it when a passage would get another vector from the same model, and stored vectors are made again.
const RECIPE: u32 = 1;
/// A name is embedded apart, so that an odd one cannot colour the text, and counts this much beside it.
const NAME_WEIGHT: f32 = 0.5;

pub(super) type Fault = Box<dyn std::error::Error + Send + Sync>;

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ModelError(String);

pub struct Model {
    network: rten::Model,
    tokenizer: Tokenizer,
    id: String,
    dimensions: usize,
    lanes: Lanes,
}

impl Model {
    pub fn load(folder: &Path) -> Result<Self, ModelError> {
        let missing = || ModelError(format!("{} holds none of {}", folder.display(), MODEL_FILES.join(", ")));
        let file = MODEL_FILES.iter().map(|name| folder.join(name)).find(|file| file.is_file()).ok_or_else(missing)?;
        let tokenizer = reading(&folder.join(TOKENIZER_FILE), |file| Tokenizer::from_json(&std::fs::read(file)?))?;
        reading(&file, |file| {
            // Otherwise the weights are packed anew for each text, which takes longer than a short text itself.
            let network = ModelOptions::with_all_ops().prepack_weights(true).load_file(file)?;
            let id = format!("{}.{RECIPE}", &checksum(file)?[..16]);
            let mut model = Self { network, tokenizer, id, dimensions: 0, lanes: Lanes::default() };
            model.dimensions = model.lanes.at_once(|lane| model.run("a trial", lane))?.len();
            Ok(model)
        })
    }

    /// Vectors can be compared only if they were made under one id.
    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// It may run at the lowest priority, so hold no lock meanwhile.
    pub fn embed_passage(&self, passage: &Passage) -> Result<Vector, ModelError> {
        let texts = [(text::spaced(passage.name), NAME_WEIGHT), (passage.texts.join(" "), 1.0)];
        self.lanes.in_background(|lane| self.blend(texts, lane))
    }

    /// A request is embedded as it stands and as its keywords, so that its polite wording counts for less.
    pub fn embed_query(&self, query: &str) -> Result<Vector, ModelError> {
        let words = || query.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
        let mut keywords: Vec<_> = words().filter(|word| !text::is_stop_word(&word.to_lowercase())).collect();
        if keywords.len() == words().count() {
            keywords.clear();
        }
        self.lanes.at_once(|lane| self.blend([(query.into(), 1.0), (keywords.join(" "), 1.0)], lane))
    }

    /// The weighted sum of the directions of those texts that are not blank.
    fn blend(&self, texts: [(String, f32); 2], lane: &Lane) -> Result<Vector, ModelError> {
        let mut sum = vec![0.0; self.dimensions];
        for (text, weight) in texts.iter().filter(|(text, _)| !text.trim().is_empty()) {
            let values = self.run(text, lane).map_err(|fault| ModelError(format!("the model failed: {fault}")))?;
            let length = values.iter().map(|value| value * value).sum::<f32>().sqrt().max(f32::EPSILON);
            sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value / length);
        }
        Ok(Vector::quantised(&sum))
    }

    /// The sum of the outputs for each token.
    fn run(&self, text: &str, lane: &Lane) -> Result<Vec<f32>, Fault> {
        let tokens = self.tokenizer.encode(text)?;
        let mut inputs = Vec::new();
        let [ones, zeros] = [1, 0].map(|value| vec![value; tokens.len()]);
        for (name, values) in [("input_ids", tokens), ("attention_mask", ones), ("token_type_ids", zeros)] {
            if let Some(node) = self.network.find_node(name) {
                inputs.push((node, Value::from_shape([1, values.len()], values)?.into()));
            }
        }
        let output = *self.network.output_ids().first().ok_or("it has no output")?;
        let options = RunOptions::default().with_thread_pool(Some(lane.clone()));
        let states = self.network.run(inputs, &[output], Some(options))?.remove(0);
        let ([_, _, dimensions], states) = states.into_shape_vec::<f32, 3>()?;
        let sum = |dimension| states.iter().skip(dimension).step_by(dimensions).sum();
        Ok((0..dimensions).map(sum).collect())
    }
}

/// A file's SHA-256, in hex.
pub fn checksum(file: &Path) -> io::Result<String> {
    let (mut reader, mut hasher) = (BufReader::with_capacity(1 << 16, File::open(file)?), Sha256::new());
    while !reader.fill_buf()?.is_empty() {
        hasher.update(reader.buffer());
        reader.consume(reader.buffer().len());
    }
    Ok(hex::encode(hasher.finalize()))
}

fn reading<T>(file: &Path, read: impl FnOnce(&Path) -> Result<T, Fault>) -> Result<T, ModelError> {
    read(file).map_err(|fault| ModelError(format!("cannot use {}: {fault}", file.display())))
}
