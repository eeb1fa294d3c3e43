//! All that the controls say about one set of facts. Conditions see nothing else, so it is worked out once.

use std::hash::BuildHasher;
use std::sync::{Arc, Weak};

use cardex_catalog::access::Identity;
use cardex_catalog::records::{Artifact, Version};
use cardex_catalog::{Role, View};
use compact_str::CompactString;
use quick_cache::sync::Cache;

use super::credentials::Supply;
use super::inspection::Checks;
use super::quotas::Charge;
use super::rulebook::{Case, Rulebook};
use super::{Facts, Refusal, Report, Shared, policies};

const PLAN_LIMIT: usize = 20_000;
/// A caller chooses these names, so longer ones are not kept.
const NAME_BYTES: usize = 512;

pub(super) struct Plan {
    pub verdict: Result<Report, Refusal>,
    pub charges: Vec<Charge>,
    pub requests: Option<Checks>,
    pub replies: Option<Checks>,
    /// The longest prefix comes first.
    pub supplies: Vec<Supply>,
    basis: Basis,
}

pub(super) struct Plans {
    by_hash: Cache<u64, Arc<Plan>>,
    hasher: foldhash::fast::RandomState,
}

/// The facts that a plan was made for. A record that changes is a new allocation, so its address stands for it.
struct Basis {
    names: [CompactString; 4],
    role: Option<Role>,
    identity: Option<Identity>,
    version: Weak<Version>,
    artifact: Weak<Artifact>,
}

impl Plan {
    pub fn of(shared: &Shared, rulebook: &Rulebook, view: &View, facts: Facts) -> Arc<Self> {
        let (reader, scope, version) = (view.reader(facts.caller), &facts.target.scope, &facts.target.version);
        let entry = reader.artifact(&scope.group, &scope.id);
        let artifact = entry.map_or_else(|_| Weak::new(), |entry| Arc::downgrade(&entry.artifact));
        let (role, identity) = (reader.role(), facts.caller.identity());
        let names = [&*facts.caller.name, facts.operation, facts.skill, facts.tool];

        let Plans { by_hash, hasher } = &rulebook.plans;
        let groups = identity.map(|identity| (&identity.teams, &identity.client));
        let hash = hasher.hash_one((names, role.map(Role::name), groups, version.number));
        let is_for_these = |Self { basis, .. }: &Self| {
            (basis.version.as_ptr(), basis.artifact.as_ptr()) == (Arc::as_ptr(version), artifact.as_ptr())
                && (basis.role, basis.identity.as_ref()) == (role, identity)
                && basis.names.iter().map(CompactString::as_str).eq(names)
        };
        if let Some(plan) = by_hash.get(&hash).filter(|plan| is_for_these(plan)) {
            return plan;
        }

        let (case, version) = (Case::new(view, facts), Arc::downgrade(version));
        let basis = Basis { names: names.map(Into::into), role, identity: identity.cloned(), version, artifact };
        let plan = Arc::new(Self::new(shared, rulebook, &case, basis));
        if !case.is_doubtful.get() && names.iter().all(|name| name.len() <= NAME_BYTES) {
            by_hash.insert(hash, plan.clone());
        }
        plan
    }

    fn new(shared: &Shared, rulebook: &Rulebook, case: &Case, basis: Basis) -> Self {
        let verdict = policies::verdict(&policies::outcomes(&rulebook.policies, case));
        if verdict.is_err() {
            return Self { verdict, charges: Vec::new(), requests: None, replies: None, supplies: Vec::new(), basis };
        }
        let quotas = rulebook.quotas.iter().filter(|rule| rule.restricts(case));
        let [requests, replies] = Checks::of(&rulebook.inspections, case, &shared.outbound);
        let (charges, supplies) =
            (quotas.map(|rule| shared.ledger.charge(rule, case.facts)).collect(), Supply::all(shared, rulebook, case));
        Self { verdict, charges, requests, replies, supplies, basis }
    }
}

impl Default for Plans {
    fn default() -> Self {
        Self { by_hash: Cache::new(PLAN_LIMIT), hasher: Default::default() }
    }
}
