//! The index against plain models of what it should find.

use std::collections::BTreeMap;

use cardex_search::{Document, Index, Number, Passage, Vector, Words};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

fn document(text: &str) -> Document<'_> {
    Document { names: vec![text.into()], passages: vec![Passage { name: "", texts: vec![text] }], keywords: Vec::new() }
}

fn ranked(index: &Index, query: &str, among: &[Number]) -> Vec<(Number, f32)> {
    index.rank(query, None, among.to_vec()).page(0, usize::MAX).iter().map(|hit| (hit.number, hit.score())).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    /// So many writes to so few numbers make the index compact itself.
    #[test]
    fn neither_history_nor_other_documents_change_a_ranking(
        writes in vec((0..12u32, proptest::option::weighted(0.8, "([bcd]{1,4} ){1,6}")), 0..300),
        queries in vec("([bcd]{1,4} ){1,2}", 10),
    ) {
        let (mut worn, mut words, mut fresh) = (Index::default(), Words::default(), Index::default());
        for (number, text) in &writes {
            worn.set_words(*number, text.as_deref().map(document).as_ref());
            words.set(*number, text.as_deref().map(document).as_ref());
        }
        let latest: BTreeMap<_, _> = writes.into_iter().collect();
        let texts = || latest.iter().filter_map(|(number, text)| Some((*number, text.as_deref()?)));
        let visible = || texts().filter(|(number, _)| number % 3 != 0);
        visible().for_each(|(number, text)| fresh.set_words(number, Some(&document(text))));
        let among: Vec<_> = visible().map(|(number, _)| number).collect();
        for query in queries.iter().map(String::as_str).chain(texts().map(|(_, text)| text)) {
            prop_assert_eq!(ranked(&worn, query, &among), ranked(&fresh, query, &among));
            let holds_all = |text: &str| query.split_whitespace().all(|word| text.split(' ').any(|held| held == word));
            let holders: Vec<_> = texts().filter(|(_, text)| holds_all(text)).map(|(number, _)| number).collect();
            prop_assert_eq!(words.holding_all(query), holders);
        }
    }

    #[test]
    fn any_text_finds_itself_and_pages_join_up(texts in vec("\\PC{0,40}[a-z]", 1..12), step in 1..4usize) {
        let (mut index, among) = (Index::default(), Vec::from_iter(0..texts.len() as Number));
        texts.iter().zip(0..).for_each(|(text, number)| index.set_words(number, Some(&document(text))));
        for (text, number) in texts.iter().zip(0..) {
            prop_assert!(ranked(&index, text, &among).contains(&(number, 1.0)));
        }
        let ranking = index.rank(&texts.join(" "), None, among);
        let pages: Vec<_> = (0..12).flat_map(|page| ranking.page(page * step, step)).collect();
        prop_assert_eq!(pages, ranking.page(0, 100));
    }

    /// There are many equal scores, in more batches than one.
    #[test]
    fn a_page_is_a_part_of_the_whole_order(texts in vec("([bcd]{2} ){1,3}", 0..300), offset in 0..40usize, limit in 0..9usize) {
        let mut index = Index::default();
        texts.iter().zip(0..).for_each(|(text, number)| index.set_words(number, Some(&document(text))));
        let ranking = index.rank("bb cd dd", None, Vec::from_iter(0..texts.len() as Number));
        let whole = ranking.page(0, usize::MAX);
        prop_assert_eq!((ranking.count(), ranking.relevant().count()), (whole.len(), whole.len()));
        prop_assert!(whole.is_sorted_by(|one, next| (one.score(), one.number) > (next.score(), next.number)));
        prop_assert_eq!(ranking.page(offset, limit), Vec::from_iter(whole.into_iter().skip(offset).take(limit)));
    }
}

/// There are more vectors here than are scored in full, and than are kept in memory.
#[test]
fn the_scan_of_signs_keeps_the_top_ten() {
    let mut random = StdRng::seed_from_u64(1);
    let mut near = |centre: &[f32]| Vec::from_iter(centre.iter().map(|value| value + random.random_range(-1.0..1.0)));
    let topics: Vec<_> = (0..4).map(|_| near(&[0.0; 384])).collect();
    let vectors: Vec<_> = (0..8000).map(|number| Vector::quantised(&near(&topics[number % 4]))).collect();
    let (mut index, among) = (Index::default(), Vec::from_iter(0..vectors.len() as Number));
    // The second round takes over the rows that the first gives up.
    for (number, vector) in (0..100).zip(vectors.iter().rev()).chain(among.iter().copied().zip(&vectors)) {
        index.set_vectors(number, std::slice::from_ref(vector)).unwrap();
    }

    let dot = |left: &Vector, right: &Vector| {
        let value = |byte: &u8| f32::from(byte.cast_signed());
        left.bytes().iter().zip(right.bytes()).map(|(left, right)| value(left) * value(right)).sum::<f32>()
    };
    let mut kept = 0;
    for query in topics.iter().map(|topic| Vector::quantised(&near(topic))) {
        let mut exact: Vec<_> =
            vectors.iter().map(|vector| dot(&query, vector) / dot(vector, vector).sqrt()).zip(0..).collect();
        exact.sort_by(|left, right| right.0.total_cmp(&left.0));
        let found = index.rank("", Some(&query), among.to_vec()).page(0, 10);
        kept += found.iter().filter(|hit| exact[..10].iter().any(|(_, number)| *number == hit.number)).count();
    }
    assert!(kept >= 38, "{kept} of 40");
}
