//! Tells whether two schemas are written alike, along with everything that they refer to.

use std::collections::HashMap;

use serde_json::Value;

use super::goal::Node;
use super::rules::Context;
use crate::json_schema::references::reference_of;

type Pair<'a> = (Node<'a>, Node<'a>);

/// The verdict on each pair that has been looked at.
pub(super) type Sameness<'a> = HashMap<Pair<'a>, bool>;

impl<'a> Context<'a> {
    pub(super) fn are_same(&mut self, left: &'a Value, right: &'a Value) -> bool {
        let start = (Node(left), Node(right));
        let mut referrers: HashMap<Pair, Vec<Pair>> = HashMap::new();
        let mut different = Vec::new();
        let mut pending = vec![start];
        while let Some(pair) = pending.pop() {
            if let Some(&same) = self.sameness.get(&pair) {
                different.extend((!same).then_some(pair));
                continue;
            }
            let mut targets = Vec::new();
            let alike = self.are_written_alike(pair.0.0, pair.1.0, &mut targets);
            self.sameness.insert(pair, alike);
            if alike {
                targets.iter().for_each(|target| referrers.entry(*target).or_default().push(pair));
                pending.append(&mut targets);
            } else {
                different.push(pair);
            }
        }
        while let Some(pair) = different.pop() {
            self.sameness.insert(pair, false);
            different.extend(referrers.remove(&pair).unwrap_or_default());
        }
        self.sameness[&start]
    }

    fn are_written_alike(&self, left: &'a Value, right: &'a Value, targets: &mut Vec<Pair<'a>>) -> bool {
        match (left, right) {
            (Value::Array(lefts), Value::Array(rights)) => {
                lefts.len() == rights.len()
                    && lefts.iter().zip(rights).all(|(left, right)| self.are_written_alike(left, right, targets))
            }
            (Value::Object(lefts), Value::Object(rights)) => {
                if reference_of(left).is_some() {
                    match (self.target(left), self.target(right)) {
                        (Some(left), Some(right)) => targets.push((Node(left), Node(right))),
                        (None, None) => {}
                        _ => return false,
                    }
                }
                lefts.len() == rights.len()
                    && lefts.iter().all(|(key, left)| {
                        rights.get(key).is_some_and(|right| self.are_written_alike(left, right, targets))
                    })
            }
            _ => left == right,
        }
    }
}
