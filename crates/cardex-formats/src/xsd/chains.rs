//! Bounds the chains of types and groups that are defined in terms of one another.

use std::collections::HashMap;

use super::schemas::{Schemas, Space, Target};
use crate::Unreadable;
use crate::syntax::MAX_DEPTH;
use crate::xml::{Node, children};

pub(super) fn check(schemas: &Schemas) -> Result<(), Unreadable> {
    let mut lengths = HashMap::new();
    for &(space, name, node) in &schemas.globals {
        if chain_length(schemas, node, 1, &mut lengths).is_none() {
            return Err(Unreadable::Limit(format!(
                "the {} '{}' is defined through a cycle, or through a chain past the limit of {MAX_DEPTH} definitions",
                space.word(),
                name.local
            )));
        }
    }
    Ok(())
}

/// `None` past the limit, which a cycle always reaches.
fn chain_length<'a>(
    schemas: &Schemas<'a>,
    global: Node<'a>,
    depth: usize,
    lengths: &mut HashMap<Node<'a>, Option<usize>>,
) -> Option<usize> {
    if let Some(&known) = lengths.get(&global) {
        return known;
    }
    if depth > MAX_DEPTH {
        return None;
    }
    lengths.insert(global, None);
    let mut length = 1;
    for next in foundations(schemas, global) {
        length = length.max(1 + chain_length(schemas, next, depth + 1, lengths)?);
    }
    let length = Some(length).filter(|&length| length <= MAX_DEPTH);
    lengths.insert(global, length);
    length
}

/// What a definition is made from. The types of its elements are not among them, so content may be recursive.
fn foundations<'a>(schemas: &Schemas<'a>, global: Node<'a>) -> Vec<Node<'a>> {
    let (mut found, mut pending) = (Vec::new(), vec![global]);
    while let Some(node) = pending.pop() {
        found.extend(schemas.mentions(node).filter_map(|(attribute, _, _, target)| match target {
            Target::Declared(next) if attribute != "type" => Some(next),
            _ => None,
        }));
        if Space::of(node) != Some(Space::Element) {
            pending.extend(children(node).filter(|child| !matches!(child.tag_name().name(), "element" | "annotation")));
        }
    }
    found
}
