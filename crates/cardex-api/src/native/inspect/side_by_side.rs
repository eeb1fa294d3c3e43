//! Pairs the lines of two texts, and leaves out the stretches in which nothing happened.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::Serialize;
use similar::{DiffTag, TextDiff};

const CONTEXT_LINES: usize = 3;
const ROW_LIMIT: usize = 2000;
const LINE_BYTES: usize = 2000;
/// After this the pairing is still right, but no longer the shortest.
const PATIENCE: Duration = Duration::from_secs(1);

/// A gap in the numbers stands for lines that are the same on both sides.
#[derive(Debug, Serialize, JsonSchema)]
pub(super) struct Row {
    old: Option<Line>,
    new: Option<Line>,
    changed: bool,
    /// What breaks in the member that begins on the old line.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    breaks: Vec<String>,
}

/// Its number, from 1, and its text.
#[derive(Debug, Serialize, JsonSchema)]
struct Line(usize, String);

/// What all the files of one difference share.
pub(super) struct Allowance {
    rows: usize,
    deadline: Instant,
    pub overdrawn: bool,
}

impl Allowance {
    pub fn new() -> Self {
        Self { rows: ROW_LIMIT, deadline: Instant::now() + PATIENCE, overdrawn: false }
    }
}

pub(super) fn rows(old: &str, new: &str, mut breaks: BTreeMap<usize, Vec<String>>, left: &mut Allowance) -> Vec<Row> {
    let [old, new] = [old, new].map(|text| Vec::from_iter(text.lines()));
    let mut pairs = Vec::new();
    for step in TextDiff::configure().deadline(left.deadline).diff_slices(&old, &new).ops() {
        let (tag, mut olds, mut news) = step.as_tag_tuple();
        let length = olds.len().max(news.len());
        pairs.extend((0..length).map(|_| (olds.next(), news.next(), tag != DiffTag::Equal)));
    }
    let is_marked = |index: usize| breaks.contains_key(&(index + 1));
    let matters: Vec<_> = pairs.iter().map(|(old, _, changed)| *changed || old.is_some_and(is_marked)).collect();
    let is_near = |place: usize| {
        matters[place.saturating_sub(CONTEXT_LINES)..matters.len().min(place + CONTEXT_LINES + 1)].contains(&true)
    };
    let mut shown =
        pairs.into_iter().enumerate().filter(|(place, _)| is_near(*place)).map(|(_, (was, is, changed))| Row {
            old: was.map(|index| Line::at(&old, index)),
            new: is.map(|index| Line::at(&new, index)),
            changed,
            breaks: was.and_then(|index| breaks.remove(&(index + 1))).unwrap_or_default(),
        });
    let rows: Vec<_> = shown.by_ref().take(left.rows).collect();
    left.rows -= rows.len();
    left.overdrawn |= shown.next().is_some();
    rows
}

impl Line {
    fn at(lines: &[&str], index: usize) -> Self {
        let (kept, rest) = lines[index].split_at(lines[index].floor_char_boundary(LINE_BYTES));
        Self(index + 1, format!("{kept}{}", if rest.is_empty() { "" } else { "…" }))
    }
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;

    use super::*;

    #[test]
    fn the_rows_turn_the_old_text_into_the_new() {
        let random = &mut StdRng::seed_from_u64(11);
        for _ in 0..300 {
            let old: Vec<_> = (0..random.random_range(0..60)).map(|_| random.random_range(0..9).to_string()).collect();
            let mut new = old.clone();
            new.retain(|_| random.random_bool(0.95));
            new.insert(random.random_range(0..=new.len()), "added".into());
            let (mut rebuilt, mut used) = (Vec::new(), 0);
            for row in rows(&old.join("\n"), &new.join("\n"), BTreeMap::new(), &mut Allowance::new()) {
                if let Some(Line(number, _)) = row.old {
                    rebuilt.extend_from_slice(&old[used..number - 1]);
                    used = number;
                }
                rebuilt.extend(row.new.map(|line| line.1));
            }
            assert_eq!([&rebuilt, &old[used..]].concat(), new);
        }
    }
}
