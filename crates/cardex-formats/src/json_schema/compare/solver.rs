//! Finds which goals hold. Each is assumed to until it is refuted, which is what recursive schemas need.

use std::collections::HashMap;

use super::goal::{Expansion, Goal};
use super::rules::Context;
use crate::Bump;

pub(super) struct Solver<'a> {
    pub context: Context<'a>,
    pub states: Vec<State<'a>>,
    numbers: HashMap<Goal<'a>, usize>,
    /// Needs to look at, as (goal, need).
    pending: Vec<(usize, usize)>,
}

pub(super) struct State<'a> {
    pub expansion: Expansion<'a>,
    pub refuted: bool,
    /// For each need, how many of its goals have been refuted.
    tried: Vec<usize>,
    /// The needs that rest on this goal.
    dependants: Vec<(usize, usize)>,
}

impl<'a> Solver<'a> {
    pub(super) fn new(context: Context<'a>) -> Self {
        Self { context, states: Vec::new(), numbers: HashMap::new(), pending: Vec::new() }
    }

    /// Returns the number of the goal's state, whose verdict is then final.
    pub(super) fn solve(&mut self, goal: &Goal<'a>) -> usize {
        let number = self.number(goal);
        while let Some((goal, need)) = self.pending.pop() {
            if !self.states[goal].refuted {
                self.support(goal, need);
            }
        }
        number
    }

    /// Rests the need on its next goal that still stands, or refutes the goal that has it.
    fn support(&mut self, goal: usize, need: usize) {
        loop {
            let state = &mut self.states[goal];
            let Some(candidate) = state.expansion.needs[need].any_of.get(state.tried[need]).cloned() else {
                state.refuted = true;
                self.pending.append(&mut state.dependants);
                return;
            };
            let candidate = self.number(&candidate);
            if !self.states[candidate].refuted {
                return self.states[candidate].dependants.push((goal, need));
            }
            self.states[goal].tried[need] += 1;
        }
    }

    fn number(&mut self, goal: &Goal<'a>) -> usize {
        if let Some(&number) = self.numbers.get(goal) {
            return number;
        }
        let number = self.states.len();
        let expansion = self.context.expand(goal);
        let refuted = expansion.findings.iter().any(|finding| finding.bump == Bump::Major);
        self.pending.extend((0..expansion.needs.len()).map(|need| (number, need)));
        self.states.push(State { tried: vec![0; expansion.needs.len()], expansion, refuted, dependants: Vec::new() });
        self.numbers.insert(goal.clone(), number);
        number
    }
}
