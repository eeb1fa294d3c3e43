//! Lists the findings of a goal and of those below it, each at the shortest path that reaches it.

use std::collections::{HashMap, HashSet, VecDeque};

use super::goal::Goal;
use super::solver::Solver;
use crate::shorten::shorten;
use crate::{Bump, Comparison};

/// Remembers where each goal was listed, so that a schema in use all over an API is explained once.
#[derive(Default)]
pub(super) struct Reported {
    /// The call in which a goal was listed, and its path then if it is refuted.
    places: HashMap<usize, (usize, String)>,
    calls: usize,
}

impl Reported {
    pub(super) fn list<'a>(&mut self, solver: &mut Solver<'a>, goal: Goal<'a>, base: &str, into: &mut Comparison) {
        self.calls += 1;
        let mut said = HashSet::new();
        let mut say = |path: String, message: String, bump: Bump| {
            if said.insert((path.clone(), message.clone())) {
                into.push(&extend(base, &path), &message, bump);
            }
        };
        let root = solver.solve(&goal);
        let mut explained = !solver.states[root].refuted;
        let mut queue = VecDeque::from([(root, String::new())]);
        while let Some((number, path)) = queue.pop_front() {
            let state = &solver.states[number];
            if let Some((call, place)) = self.places.get(&number) {
                if state.refuted && *call != self.calls {
                    explained = true;
                    say(path, format!("the schema changed incompatibly, as listed under '{place}'"), Bump::Major);
                }
                continue;
            }
            let place = if state.refuted { extend(base, &path) } else { String::new() };
            self.places.insert(number, (self.calls, place));
            for finding in &state.expansion.findings {
                explained |= finding.bump == Bump::Major;
                say(extend(&path, &finding.path), finding.message.clone(), finding.bump);
            }
            for index in 0..state.expansion.needs.len() {
                let goals = solver.states[number].expansion.needs[index].any_of.clone();
                let holding = goals.iter().find_map(|goal| {
                    let number = solver.solve(goal);
                    (!solver.states[number].refuted).then_some(number)
                });
                let first = goals.first().map(|goal| solver.solve(goal));
                let need = &solver.states[number].expansion.needs[index];
                let path = extend(&path, &need.path);
                match (holding, &need.otherwise) {
                    (None, Some(message)) => {
                        explained = true;
                        say(path, message.clone(), Bump::Major);
                    }
                    // These goals are steps of an argument; their findings are not changes to the document.
                    (Some(_), Some(_)) => {}
                    (_, None) => queue.extend(holding.or(first).map(|number| (number, path))),
                }
            }
        }
        if !explained {
            say(String::new(), "cannot decide whether the recursive schemas are compatible".into(), Bump::Major);
        }
    }
}

/// Shortens as it goes, or a long chain of schemas would take quadratic space.
fn extend(path: &str, rest: &str) -> String {
    shorten(&[shorten(path), shorten(rest)].concat()).into()
}
