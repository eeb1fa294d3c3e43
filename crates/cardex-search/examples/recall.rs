//! How much of an exact scan's top ten the scan of signs keeps among 100,000 documents, with a real model.
//!
//! `cargo run --release --example recall -- MODEL_FOLDER TEXTS QUERIES`, where the files have one text on each line.

use std::error::Error;
use std::time::Instant;

use cardex_search::{Index, Model, Number, Passage, Vector};
use rand::SeedableRng;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;

const DOCUMENTS: Number = 100_000;
/// Among this few candidates, every vector is scored in full.
const EXACT: usize = 1000;

fn main() -> Result<(), Box<dyn Error>> {
    let [folder, texts, queries] = <[_; 3]>::try_from(std::env::args().skip(1).collect::<Vec<_>>())
        .map_err(|_| "give a model's folder, a file of texts and a file of queries")?;
    let (model, random) = (Model::load(folder.as_ref())?, &mut StdRng::seed_from_u64(1));
    let texts = std::fs::read_to_string(texts)?;
    let texts: Vec<_> = texts.lines().collect();
    let mut index = Index::default();
    for number in 0..DOCUMENTS {
        // Once the texts run out, a document is two of them.
        let own =
            texts.get(number as usize).map_or_else(|| texts.sample(random, 2).copied().collect(), |own| vec![*own]);
        let vector = model.embed_passage(&Passage { name: "", texts: own })?;
        index.set_vectors(number, &[vector])?;
    }

    let all: Vec<_> = (0..DOCUMENTS).collect();
    let top_ten = |query: &Vector, among: &[Number]| index.rank("", Some(query), among.to_vec()).page(0, 10);
    let (mut kept, mut wanted, mut times) = (0, 0, Vec::new());
    for query in std::fs::read_to_string(queries)?.lines() {
        let began = Instant::now();
        let query = model.embed_query(query)?;
        times.push(began.elapsed());
        let found = top_ten(&query, &all);
        let mut exact: Vec<_> = all.chunks(EXACT).flat_map(|some| top_ten(&query, some)).collect();
        exact.sort_by(|left, right| right.score().total_cmp(&left.score()));
        exact.truncate(10);
        wanted += exact.len();
        kept += exact.iter().filter(|hit| found.iter().any(|own| own.number == hit.number)).count();
    }
    times.sort();
    println!("kept {kept} of {wanted}; the median query took the model {:?}", times[times.len() / 2]);
    Ok(())
}
