//! Decides whether one schema accepts everything that another does, and says where it does not.
//!
//! The question is split into goals, each of the form "what is *given* is also *wanted*". `rules` turns a goal into
//! findings and further goals, `solver` finds which hold, and `report` lists the findings. None of them recurses, so
//! cycles and long chains of references cost no stack.

mod arrays;
mod choices;
mod goal;
mod kinds;
mod objects;
mod parts;
mod patterns;
mod report;
mod rules;
mod sameness;
mod scalars;
mod shape;
mod solver;

use serde_json::Value;

use self::goal::{Direction, Goal};
use self::rules::Context;
use self::solver::Solver;
use super::references::{Links, Parsed};
use crate::{Comparison, Referenced};

/// Records a break wherever `newer` refuses what `older` accepted, with paths under `path`.
///
/// This is strict: a new optional property of an open object is a break, since any value was allowed under that name.
/// For the other reading see [`Comparer::declared_properties_only`].
pub(crate) fn compare_values(
    older: &Value,
    newer: &Value,
    references: (&[Referenced], &[Referenced]),
    path: &str,
    into: &mut Comparison,
) {
    let parsed = (Parsed::new(references.0), Parsed::new(references.1));
    let links = (Links::new(older, &parsed.0), Links::new(newer, &parsed.1));
    Comparer::new(&links.0, &links.1).compare(older, newer, path, into);
}

/// Compares schemas inside two enclosing documents, and does the work for a shared schema once.
///
/// Make one `Links::new(&root, &Parsed::new(references))` for each side, and pass values borrowed from those
/// documents, not clones. `nullable`, `readOnly` and `writeOnly` count where a root is an OpenAPI document.
pub(crate) struct Comparer<'a> {
    solver: Solver<'a>,
    reported: report::Reported,
}

impl<'a> Comparer<'a> {
    pub(crate) fn new(older: &'a Links<'a>, newer: &'a Links<'a>) -> Self {
        Self { solver: Solver::new(Context::new(older, newer)), reported: Default::default() }
    }

    /// Assumes that nobody sends a property that their schema does not mention, so an optional one may be added.
    pub(crate) fn declared_properties_only(mut self) -> Self {
        self.solver.context.declared_properties_only = true;
        self
    }

    /// For what users send: records a break wherever `newer` refuses what `older` accepted.
    pub(crate) fn compare(&mut self, older: &'a Value, newer: &'a Value, path: &str, into: &mut Comparison) {
        self.reported.list(&mut self.solver, Goal::schemas(Direction::Input, vec![older], vec![newer]), path, into);
    }

    /// For what users receive: records a break wherever `newer` allows what `older` ruled out.
    pub(crate) fn compare_output(&mut self, older: &'a Value, newer: &'a Value, path: &str, into: &mut Comparison) {
        self.reported.list(&mut self.solver, Goal::schemas(Direction::Output, vec![newer], vec![older]), path, into);
    }
}
