//! Finds the line and column to which JSON pointers lead.

use std::borrow::Cow;
use std::collections::HashMap;

use serde::de::IgnoredAny;

use super::json::closing_quote;
use super::yaml_tokens::{Token, tokens};
use super::{opens_with_bracket, text};
use crate::{Position, Problem};

/// Fills in where each problem's JSON pointer leads in a JSON or YAML document, in one pass for all of them.
///
/// A member is placed at its key, and one that is missing at its nearest parent. Known positions are kept.
pub fn locate(bytes: &[u8], problems: &mut [Problem]) {
    let mut finder = Finder { targets: vec![Target::default()], open: Vec::new() };
    let lacks_position = |problem: &&mut Problem| {
        problem.position.is_none() && (problem.path.is_empty() || problem.path.starts_with('/'))
    };
    let wanted: Vec<_> =
        problems.iter_mut().filter(lacks_position).map(|problem| (finder.want(&problem.path), problem)).collect();
    if wanted.is_empty() {
        return;
    }
    let Ok(text) = text(bytes) else { return };
    if opens_with_bracket(&text) && serde_json::from_str::<IgnoredAny>(&text).is_ok() {
        walk_json(&text, &mut finder);
    } else {
        tokens(&text).iter().flatten().for_each(|(token, position)| finder.see(token, *position));
    }
    for (target, problem) in wanted {
        problem.position = finder.nearest(target);
    }
}

/// The pointers as a tree, which is followed while the document's tokens go by. Target 0 is the root.
struct Finder {
    targets: Vec<Target>,
    open: Vec<Container>,
}

#[derive(Default)]
struct Target {
    parent: Option<usize>,
    children: HashMap<String, usize>,
    position: Option<Position>,
}

struct Container {
    target: Option<usize>,
    is_mapping: bool,
    /// Keys and values both count.
    nodes_seen: usize,
    last_key: Option<usize>,
}

impl Finder {
    fn want(&mut self, pointer: &str) -> usize {
        pointer.split('/').skip(1).fold(0, |parent, segment| {
            let unused = self.targets.len();
            let name = segment.replace("~1", "/").replace("~0", "~");
            let child = *self.targets[parent].children.entry(name).or_insert(unused);
            if child == unused {
                self.targets.push(Target { parent: Some(parent), ..Target::default() });
            }
            child
        })
    }

    fn see(&mut self, token: &Token, position: Position) {
        if matches!(token, Token::End) {
            self.open.pop();
            return;
        }
        let target = self.advance(token);
        if let Some(target) = target {
            self.targets[target].position.get_or_insert(position);
        }
        if matches!(token, Token::List | Token::Mapping) {
            let is_mapping = matches!(token, Token::Mapping);
            self.open.push(Container { target, is_mapping, nodes_seen: 0, last_key: None });
        }
    }

    /// The target, if any, that the next node is or is the key of.
    fn advance(&mut self, token: &Token) -> Option<usize> {
        let Some(container) = self.open.last_mut() else { return Some(0) };
        let children = &self.targets[container.target?].children;
        let index = container.nodes_seen;
        container.nodes_seen += 1;
        if !container.is_mapping {
            return children.get(&index.to_string()).copied();
        }
        if index.is_multiple_of(2) {
            container.last_key = match token {
                Token::Plain(key) | Token::Quoted(key) => children.get(key.as_ref()).copied(),
                _ => None,
            };
        }
        container.last_key
    }

    fn nearest(&self, target: usize) -> Option<Position> {
        std::iter::successors(Some(target), |&child| self.targets[child].parent)
            .find_map(|at| self.targets[at].position)
    }
}

/// The text is known to be valid JSON.
fn walk_json(text: &str, finder: &mut Finder) {
    let bytes = text.as_bytes();
    let (mut at, mut position) = (0, Position { line: 1, column: 1 });
    while let Some(&byte) = bytes.get(at) {
        let mut end = at + 1;
        match byte {
            b'{' => finder.see(&Token::Mapping, position),
            b'[' => finder.see(&Token::List, position),
            b'}' | b']' => finder.see(&Token::End, position),
            b'\n' => position = Position { line: position.line + 1, column: 0 },
            b' ' | b'\t' | b'\r' | b',' | b':' => {}
            b'"' => {
                end = closing_quote(bytes, at) + 1;
                finder.see(&Token::Quoted(unquoted(&text[at..end])), position);
            }
            _ => {
                end = text[at..].find([',', '}', ']', '\n']).map_or(text.len(), |length| at + length);
                finder.see(&Token::Plain(Cow::Borrowed(&text[at..end])), position);
            }
        }
        position.column += text[at..end].chars().count();
        at = end;
    }
}

fn unquoted(literal: &str) -> Cow<'_, str> {
    match literal.contains('\\') {
        true => Cow::Owned(serde_json::from_str(literal).unwrap_or_default()),
        false => Cow::Borrowed(&literal[1..literal.len() - 1]),
    }
}
