//! What the schema languages share: tokens, positions in text, and checks on names.

mod pairs;
mod tokens;

use std::collections::HashSet;
use std::hash::Hash;

pub(crate) use self::pairs::pair_up;
pub(crate) use self::tokens::{Token, Tokens, spaced};
use crate::{Document, Position, Problem, Unreadable, syntax};

/// The longest name, which bounds the cost of repeating it in the names of all its members.
pub(crate) const MAX_NAME_BYTES: usize = 512;

/// Tests the first token, which is all that detection reads of a document of another type.
pub(crate) fn opens_with(bytes: &[u8], test: impl Fn(&str) -> bool) -> bool {
    !matches!(bytes.trim_ascii_start(), [b'{' | b'[' | b'<', ..])
        && syntax::text(bytes).is_ok_and(|text| Tokens::new(&text).next().is_some_and(|token| test(token.text)))
}

pub(crate) fn problem_at(text: &str, offset: usize, path: impl Into<String>, message: impl Into<String>) -> Problem {
    Problem { position: Some(Position::of(text, offset)), ..Problem::new(path, message) }
}

/// A syntax error, whose message also says where it is, since it is often shown alone.
pub(crate) fn syntax_error(language: &str, mut problem: Problem) -> Unreadable {
    problem.message = format!("the content is not valid {language}: {}", problem.message);
    if let Some(Position { line, column }) = problem.position {
        problem.message += &format!(" at line {line}, column {column}");
    }
    Unreadable::Syntax(problem)
}

pub(crate) fn check_name_length(name: &str) -> Result<(), Unreadable> {
    if name.len() > MAX_NAME_BYTES {
        return Err(Unreadable::Limit(format!("a name is longer than the limit of {MAX_NAME_BYTES} bytes")));
    }
    Ok(())
}

pub(crate) fn has_media_type(document: &Document, word: &str) -> bool {
    document.media_type.to_ascii_lowercase().contains(word)
}

/// The items whose key an earlier item has.
pub(crate) fn repeats<T, K: Eq + Hash>(items: &[T], key: impl Fn(&T) -> K) -> Vec<&T> {
    // Most lists are short, and searching those is faster than hashing.
    if items.len() <= 16 {
        let is_repeat = |&(index, item): &(usize, &T)| items[..index].iter().any(|earlier| key(earlier) == key(item));
        return items.iter().enumerate().filter(is_repeat).map(|(_, item)| item).collect();
    }
    let mut seen = HashSet::with_capacity(items.len());
    items.iter().filter(|item| !seen.insert(key(item))).collect()
}
