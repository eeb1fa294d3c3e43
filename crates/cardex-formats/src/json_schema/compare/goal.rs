//! The questions that a comparison is made of, and what one of them comes down to.

use std::hash::{Hash, Hasher};
use std::ops::Deref;

use serde_json::Value;

use super::parts::Part;
use crate::Bump;
use crate::json_schema::references::address;

/// Which version is the given side.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Direction {
    /// The older version gives, and the newer must accept.
    Input,
    Output,
}

impl Direction {
    /// Turns (given, wanted) into (older, newer).
    pub(super) fn by_age<T>(self, given: T, wanted: T) -> (T, T) {
        if self == Self::Input { (given, wanted) } else { (wanted, given) }
    }
}

/// A value that equals only itself, which makes it cheap to hash.
#[derive(Clone, Copy)]
pub(super) struct Node<'a>(pub &'a Value);

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Node<'_> {}

impl Hash for Node<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        address(self.0).hash(state);
    }
}

impl Deref for Node<'_> {
    type Target = Value;

    fn deref(&self) -> &Value {
        self.0
    }
}

/// The claim that a value which meets all of `given` meets all of `wanted`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Goal<'a> {
    pub direction: Direction,
    pub given: Vec<Part<'a>>,
    pub wanted: Vec<Part<'a>>,
    /// The given choice or condition to argue from, case by case.
    pub by_cases: Option<Part<'a>>,
}

impl<'a> Goal<'a> {
    pub(super) fn schemas(direction: Direction, given: Vec<&'a Value>, wanted: Vec<&'a Value>) -> Self {
        let parts = |schemas: Vec<&'a Value>| schemas.into_iter().map(Part::schema).collect();
        Self { direction, given: parts(given), wanted: parts(wanted), by_cases: None }
    }
}

/// A difference, at a path below that of its goal.
pub(super) struct Finding {
    pub path: String,
    pub message: String,
    pub bump: Bump,
}

/// Met if any of its goals holds.
pub(super) struct Need<'a> {
    pub path: String,
    pub any_of: Vec<Goal<'a>>,
    /// Said if none holds. Without it, the findings of the first goal are the explanation.
    pub otherwise: Option<String>,
}

/// A goal holds if none of its findings is a break and all its needs are met.
#[derive(Default)]
pub(super) struct Expansion<'a> {
    pub findings: Vec<Finding>,
    pub needs: Vec<Need<'a>>,
}
