//! Text that a model reads and a reviewer does not see.

use std::borrow::Cow;
use std::ops::Range;

use super::Severity::{self, Critical, High, Medium};
use super::{Hit, MAX_PER_RULE};

/// Scripts and emoji need a few of these in a row; a message needs many.
const LONGEST_HONEST_RUN: usize = 3;
/// The flags of England, Scotland and Wales are this and six tag characters.
const BLACK_FLAG: char = '\u{1F3F4}';

/// The text without invisible characters. Every line keeps its number.
pub(super) fn visible(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { text.replace(is_invisible, "").into() }
}

pub(super) fn characters(text: &str) -> Vec<Hit> {
    let mut hits = Vec::new();
    for (run, severity, detail) in runs(text) {
        if hits.iter().filter(|hit: &&Hit| hit.severity == severity).count() < MAX_PER_RULE {
            hits.push(Hit { offset: run.start, severity, detail });
        }
    }
    hits
}

/// Each run of invisible characters that has no honest use.
pub(crate) fn runs(text: &str) -> Vec<(Range<usize>, Severity, &'static str)> {
    let (mut runs, mut from) = (Vec::new(), 0);
    while let Some(offset) = text[from..].find(is_invisible).map(|found| from + found) {
        let rest = &text[offset..];
        let run = &rest[..rest.find(|letter| !is_invisible(letter)).unwrap_or(rest.len())];
        from = offset + run.len();
        let length = run.chars().count();
        let (severity, detail) = if run.contains(is_tag) {
            if text[..offset].ends_with(BLACK_FLAG) && length == 6 && run.starts_with("\u{E0067}\u{E0062}") {
                continue;
            }
            (Critical, "text hidden in Unicode tag characters")
        } else if run.contains(['\u{202D}', '\u{202E}']) {
            (High, "a character that reverses how the text is shown")
        } else if length > LONGEST_HONEST_RUN {
            (High, "a run of invisible characters, which can carry hidden text")
        } else if text[..offset].ends_with(is_latin) && text[from..].starts_with(is_latin) && run != "\u{AD}" {
            (Medium, "an invisible character inside a word")
        } else {
            continue;
        };
        runs.push((offset..from, severity, detail));
    }
    runs
}

/// Archives and programs, whose content no rule can see.
pub(super) fn opaque(bytes: &[u8]) -> Vec<Hit> {
    let marks: [&[u8]; 6] = [b"PK\x03\x04", b"\x1f\x8b", b"7z\xbc\xaf", b"\x7fELF", b"MZ", b"\xcf\xfa\xed\xfe"];
    let hit =
        Hit { offset: 0, severity: super::Severity::Low, detail: "an archive or a program, which is not looked into" };
    Vec::from_iter(marks.iter().any(|mark| bytes.starts_with(mark)).then_some(hit))
}

fn is_latin(letter: char) -> bool {
    letter.is_ascii_alphabetic()
}

fn is_tag(letter: char) -> bool {
    matches!(letter, '\u{E0000}'..='\u{E007F}')
}

/// Zero-width characters, marks of direction, variation selectors and tags.
pub(crate) fn is_invisible(letter: char) -> bool {
    matches!(
        letter,
        '\u{AD}' | '\u{34F}' | '\u{180E}' | '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2060}'..='\u{206F}'
            | '\u{3164}' | '\u{FE00}'..='\u{FE0F}' | '\u{FEFF}' | '\u{E0000}'..='\u{E01EF}'
    )
}
