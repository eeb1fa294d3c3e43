//! How policies combine: a deny wins, one that fails denies, and where allow policies cover a target one must match.

use std::sync::Arc;

use cardex_catalog::ErrorKind;
use cardex_catalog::governance::{Effect, Policy};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::rulebook::{Case, Rule};
use super::{Refusal, Report, Stage};

/// What one policy that covers the target makes of a call.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PolicyOutcome {
    pub id: Arc<str>,
    pub effect: Effect,
    pub dry_run: bool,
    pub outcome: Outcome,
    /// Why it failed.
    pub error: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "ConditionOutcome")]
pub enum Outcome {
    Matched,
    Unmatched,
    Failed,
}

pub(super) fn outcomes(policies: &[Arc<Rule<Policy>>], case: &Case) -> Vec<PolicyOutcome> {
    let outcome = |rule: &Arc<Rule<Policy>>| {
        let (outcome, error) = match rule.judge(case)? {
            Ok(true) => (Outcome::Matched, None),
            Ok(false) => (Outcome::Unmatched, None),
            Err(error) => (Outcome::Failed, Some(error)),
        };
        Some(PolicyOutcome {
            id: rule.id.clone(),
            effect: rule.terms.effect,
            dry_run: rule.terms.dry_run,
            outcome,
            error,
        })
    };
    policies.iter().filter_map(outcome).collect()
}

pub(super) fn verdict(outcomes: &[PolicyOutcome]) -> Result<Report, Refusal> {
    let live = || outcomes.iter().filter(|each| !each.dry_run);
    let mut report = Report::default();
    for each in outcomes.iter().filter(|each| each.dry_run) {
        let is_unmet = each.effect == Effect::Allow && !outcomes.iter().any(PolicyOutcome::allows);
        if each.denies() || is_unmet || each.allows() {
            report.note(format!("dry-run:{}={}", each.id, if each.allows() { "allow" } else { "deny" }));
        }
    }

    let allowing = live().find(|each| each.allows());
    let unmet = live().find(|each| each.effect == Effect::Allow && allowing.is_none());
    let (refusing, what) = match (live().find(|each| each.denies()), unmet) {
        (Some(each @ PolicyOutcome { error: Some(error), .. }), _) => {
            (each, format!("cannot be evaluated, and so denies the call: {error}"))
        }
        (Some(each), _) => (each, "denies the call".into()),
        (None, Some(each)) => (each, "does not allow the call, and no other policy does".into()),
        (None, None) => return Ok(Report { policy: allowing.map(|each| each.id.clone()), ..report }),
    };
    report.policy = Some(refusing.id.clone());
    Err(Refusal::new(Stage::Policy, &refusing.id, ErrorKind::Forbidden, what).after(&report))
}

impl PolicyOutcome {
    fn allows(&self) -> bool {
        (self.effect, self.outcome) == (Effect::Allow, Outcome::Matched)
    }

    fn denies(&self) -> bool {
        self.outcome == Outcome::Failed || (self.effect, self.outcome) == (Effect::Deny, Outcome::Matched)
    }
}
