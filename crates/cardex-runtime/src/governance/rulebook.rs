//! The controls of one edition of the catalog, with their conditions compiled.

use std::cell::Cell;
use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use cardex_catalog::governance::{Credential, Edition, Inspection, Policy, Quota, Terms, covers, variables};
use cardex_catalog::{Binding, Caller, Reader, Scope, View};
use cardex_formats::condition::{Condition, TIME_LIMIT};
use serde_json::Value;

use super::Facts;
use super::plan::Plans;

/// A record that came by an import was never checked, so it may not compile.
type Compiled = Arc<Result<Condition, String>>;

pub(super) struct Rulebook {
    pub edition: Edition,
    pub policies: Vec<Arc<Rule<Policy>>>,
    pub quotas: Vec<Arc<Rule<Quota>>>,
    pub inspections: Vec<Arc<Rule<Inspection>>>,
    pub credentials: Vec<Arc<Rule<Credential>>>,
    /// Those that name an auth provider, by the URN of their target.
    pub bindings: HashMap<String, Vec<Binding>>,
    pub plans: Plans,
    /// By their text, so that the next edition compiles only what is new.
    conditions: HashMap<String, Compiled>,
}

pub(super) struct Rule<T> {
    pub id: Arc<str>,
    pub terms: T,
    condition: Option<Compiled>,
}

/// A call, as conditions see it.
pub(super) struct Case<'a> {
    pub facts: Facts<'a>,
    pub variables: Value,
    /// A condition ran out of time, so what follows from it is not to be remembered.
    pub is_doubtful: Cell<bool>,
}

struct Compiler<'a> {
    reader: Reader<'a>,
    earlier: Option<&'a Rulebook>,
    conditions: HashMap<String, Compiled>,
}

impl Rulebook {
    pub fn compile(view: &View, earlier: Option<&Self>) -> Self {
        let caller = Caller::UNRESTRICTED;
        let mut compiler = Compiler { reader: view.reader(&caller), earlier, conditions: HashMap::new() };
        let mut bindings = HashMap::<_, Vec<_>>::new();
        for binding in compiler.reader.bindings(None, "").filter(|binding| !binding.terms.auth_provider.is_empty()) {
            bindings.entry(binding.terms.target.clone()).or_default().push(binding.clone());
        }
        Self {
            edition: Edition::of(view),
            policies: compiler.rules(),
            quotas: compiler.rules(),
            inspections: compiler.rules(),
            credentials: compiler.rules(),
            bindings,
            plans: Plans::default(),
            conditions: compiler.conditions,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.policies.is_empty() && self.quotas.is_empty() && self.inspections.is_empty() && self.credentials.is_empty()
    }
}

impl Compiler<'_> {
    fn rules<T: Terms>(&mut self) -> Vec<Arc<Rule<T>>> {
        let controls = self.reader.controls::<T>().expect("the server itself may read everything");
        let rule = |(id, terms): (&str, &T)| {
            let condition = terms.when().map(|source| self.condition(source));
            Arc::new(Rule { id: id.into(), terms: terms.clone(), condition })
        };
        controls.map(rule).collect()
    }

    fn condition(&mut self, source: &str) -> Compiled {
        let known = self.earlier.and_then(|earlier| earlier.conditions.get(source).cloned());
        self.conditions.entry(source.into()).or_insert_with(|| known.unwrap_or_else(|| compile(source))).clone()
    }
}

impl<T: Terms> Rule<T> {
    pub fn unsaved(id: &str, terms: T) -> Self {
        Self { id: id.into(), condition: terms.when().map(compile), terms }
    }

    /// `None` if the rule does not cover the target, and otherwise whether its condition holds.
    pub fn judge(&self, case: &Case) -> Option<Result<bool, String>> {
        covers(self.terms.targets(), case.scope()).then(|| {
            let Some(condition) = &self.condition else { return Ok(true) };
            let started = Instant::now();
            let holds = condition.as_ref().as_ref().map_err(Clone::clone)?.holds(&case.variables);
            holds.inspect_err(|_| case.is_doubtful.update(|was| was || started.elapsed() >= TIME_LIMIT))
        })
    }

    /// For a rule that restricts, which applies also if its condition fails.
    pub fn restricts(&self, case: &Case) -> bool {
        self.judge(case).is_some_and(|holds| holds.unwrap_or(true))
    }
}

impl<'a> Case<'a> {
    pub fn new(view: &View, facts: Facts<'a>) -> Self {
        let variables = variables(view.reader(facts.caller), facts.target, facts.operation, facts.skill, facts.tool);
        Self { facts, variables, is_doubtful: Cell::new(false) }
    }

    pub fn scope(&self) -> &Scope {
        &self.facts.target.scope
    }
}

fn compile(source: &str) -> Compiled {
    Arc::new(Condition::compile(source).map_err(|problem| problem.message))
}
