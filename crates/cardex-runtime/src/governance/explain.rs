//! Says what would decide a call, without making it.

use std::collections::BTreeMap;
use std::sync::Arc;

use cardex_catalog::governance::{Policy, Ruling, Terms};
use cardex_catalog::{Action, Resource, Result, Scope, View};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::rulebook::{Case, Rule, Rulebook};
use super::{Facts, PolicyOutcome, credentials, policies};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Explanation {
    pub allowed: bool,
    /// The policy that decides, if one does.
    pub policy: Option<Arc<str>>,
    pub reason: String,
    /// Each policy that covers the target.
    pub policies: Vec<PolicyOutcome>,
    /// The quotas that the call would count against.
    pub quotas: Vec<Arc<str>>,
    pub inspections: Vec<Arc<str>>,
    /// The credentials that it may use at the target's URLs.
    pub credentials: Vec<Arc<str>>,
    /// What conditions are told.
    pub variables: Value,
}

/// It is for admins, and may block. `drafts` stand in for the policies with their ids, and `None` leaves one out.
pub fn explain(
    view: &View,
    facts: Facts,
    drafts: BTreeMap<String, Option<Policy>>,
    urn: fn(&Scope) -> String,
) -> Result<Explanation> {
    let (mut rulebook, case) = (Rulebook::compile(view, None), Case::new(view, facts));
    for (id, draft) in drafts {
        Ruling::new(id.clone(), draft.clone())?;
        rulebook.policies.retain(|rule| *rule.id != id);
        rulebook.policies.extend(draft.map(|draft| Arc::new(Rule::unsaved(&id, draft))));
    }
    rulebook.policies.sort_by_key(|rule| rule.id.clone());

    let policies = policies::outcomes(&rulebook.policies, &case);
    let access = view.reader(facts.caller).require(Action::Call, Resource::Artifact(case.scope()));
    let (allowed, policy, reason) = match (access, policies::verdict(&policies)) {
        (Err(error), _) => (false, None, format!("no policy is asked, since {error}")),
        (_, Err(refusal)) => (false, Some(refusal.rule), refusal.error.message),
        (_, Ok(report)) => {
            let reason = report.policy.as_ref().map(|id| format!("policy '{id}' allows the call"));
            (true, report.policy, reason.unwrap_or("no policy stands in the way".into()))
        }
    };
    let interfaces = &facts.target.version.content.description.interfaces;
    let urls: Vec<_> = interfaces.iter().filter_map(|interface| credentials::destination(&interface.url)).collect();
    let usable = credentials::usable(&rulebook, &case, urn).into_iter();
    Ok(Explanation {
        allowed,
        policy,
        reason,
        policies,
        quotas: restricting(&rulebook.quotas, &case),
        inspections: restricting(&rulebook.inspections, &case),
        credentials: usable
            .filter(|it| urls.iter().any(|url| it.prefix.covers(url)))
            .map(|it| it.rule.id.clone())
            .collect(),
        variables: case.variables,
    })
}

fn restricting<T: Terms>(rules: &[Arc<Rule<T>>], case: &Case) -> Vec<Arc<str>> {
    rules.iter().filter(|rule| rule.restricts(case)).map(|rule| rule.id.clone()).collect()
}
