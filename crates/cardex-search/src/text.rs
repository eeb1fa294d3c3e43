//! Splits text into words, in the same way for documents and queries.

use std::borrow::Cow;
use std::sync::LazyLock;

use compact_str::CompactString;
use foldhash::HashSet;
use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// A longer word is known by its start.
const WORD_BYTES: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Whole,
    /// A hump of a word in camel case, which is also given whole.
    Hump,
}

/// Each word, in lower case and without accents. Scripts without spaces give each character and each pair.
pub(crate) fn each_word(text: &str, each: &mut impl FnMut(&str, Kind)) {
    let ends_word = |letter: char| !letter.is_alphanumeric() && (letter.is_ascii() || !is_combining_mark(letter));
    for run in text.split(ends_word).filter(|run| !run.is_empty()) {
        if run.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit()) {
            each(start(run, WORD_BYTES), Kind::Whole);
            continue;
        }
        for word in run.split(is_unspaced).filter(|word| !word.is_empty()) {
            each(&folded(start(word, WORD_BYTES)), Kind::Whole);
            let several = humps(word).nth(1).is_some();
            humps(word).take_while(|_| several).for_each(|hump| each(&folded(start(hump, WORD_BYTES)), Kind::Hump));
        }
        let mut previous = None;
        for (at, letter) in run.char_indices() {
            let here = is_unspaced(letter).then_some(at);
            for from in here.into_iter().chain(here.and(previous)) {
                each(&run[from..at + letter.len_utf8()], Kind::Whole);
            }
            previous = here;
        }
    }
}

pub(crate) fn stem(word: &str) -> Cow<'_, str> {
    if is_spelled(word) { Stemmer::create(Algorithm::English).stem(word) } else { word.into() }
}

/// Whether it is made of letters, unlike a number or most ids.
pub(crate) fn is_spelled(word: &str) -> bool {
    word.chars().all(|letter| letter.is_alphabetic() && !is_unspaced(letter))
}

/// Whether a word in lower case is too common in English to tell anything.
pub(crate) fn is_stop_word(word: &str) -> bool {
    static STOP_WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| stop_words::get("en").iter().copied().collect());
    STOP_WORDS.contains(word)
}

/// An identifier as a phrase: `getStock_price` becomes `get Stock price`.
pub(crate) fn spaced(name: &str) -> String {
    name.split(['_', '-', '/', '&', ' ']).flat_map(humps).collect::<Vec<_>>().join(" ")
}

/// Only the letters and digits, folded.
pub(crate) fn squeezed(name: &str) -> CompactString {
    let mut letters = folded(name);
    letters.retain(char::is_alphanumeric);
    letters
}

/// At most `bytes` of a text.
pub(crate) fn start(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// Japanese kana, and Chinese characters.
pub(crate) fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{2ffff}')
}

fn folded(word: &str) -> CompactString {
    if word.is_ascii() {
        return CompactString::from_str_to_lowercase(word);
    }
    word.nfkd().filter(|letter| !('\u{300}'..='\u{36f}').contains(letter)).flat_map(char::to_lowercase).collect()
}

/// `parseXMLFile` gives `parse`, `XML` and `File`, and `URLs` stays whole.
fn humps(mut word: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let bytes = word.as_bytes();
        let lower = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_lowercase);
        let starts = |at: &usize| bytes[*at].is_ascii_uppercase() && (lower(at - 1) || lower(at + 1) && lower(at + 2));
        let hump;
        (hump, word) = word.split_at((1..bytes.len()).find(starts).unwrap_or(bytes.len()));
        Some(hump).filter(|hump| !hump.is_empty())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_and_folds() {
        for (text, expected) in [
            ("get_stock-price v2!", "get stock price v2"),
            ("parseXMLFile URLs", "parsexmlfile parse xml file urls"),
            ("Café nai\u{308}ve ＡＰＩ", "cafe naive api"),
            ("查天气API", "api 查 天 查天 气 天气"),
        ] {
            let mut words = Vec::new();
            each_word(text, &mut |word, _| words.push(word.to_owned()));
            assert_eq!(words.join(" "), expected);
        }
        assert_eq!(spaced("getStock__price"), "get Stock price");
    }
}
