//! What admins have laid down for calls: policies, quotas, inspection and credentials. It is the same for A2A and MCP.
//!
//! A call is [admitted](Governance::admit), and its [`Admission`] then serves the later stages in their order.
//! Conditions are compiled once for each change of the records, and evaluated once for each set of facts.

mod admission;
mod credentials;
mod explain;
mod inspection;
mod plan;
mod policies;
mod quotas;
mod refusal;
mod rulebook;

use std::sync::{Arc, Mutex};

pub use admission::Admission;
use arc_swap::ArcSwap;
use cardex_catalog::{Caller, Catalog, Scope, VersionEntry, View};
pub use credentials::{public_keys, rotate_signing_key};
pub use explain::{Explanation, explain};
pub use inspection::Content;
use plan::Plan;
pub use policies::{Outcome, PolicyOutcome};
pub use quotas::Tab;
pub use refusal::{Refusal, Report, Stage};
use rulebook::Rulebook;

use crate::lock;
use crate::outbound::Outbound;

/// Cheap to clone; clones share their counts and tokens.
#[derive(Clone)]
pub struct Governance(Arc<Shared>);

struct Shared {
    catalog: Arc<Catalog>,
    outbound: Outbound,
    names: Names,
    rulebook: ArcSwap<Rulebook>,
    compiling: Mutex<()>,
    ledger: Arc<quotas::Ledger>,
    tokens: credentials::Tokens,
}

/// What the faces call things.
pub struct Names {
    /// This registry, in the tokens that it signs.
    pub issuer: String,
    /// An entry, in a binding.
    pub urn: fn(&Scope) -> String,
}

/// What is known of a call before it is made.
#[derive(Clone, Copy)]
pub struct Facts<'a> {
    pub caller: &'a Caller,
    /// An agent or an MCP server. Its labels are looked up here.
    pub target: &'a VersionEntry,
    /// Such as `SendMessage` or `tools/call`.
    pub operation: &'a str,
    /// The skill by which the agent was chosen, or empty.
    pub skill: &'a str,
    /// The MCP tool, or empty.
    pub tool: &'a str,
}

impl Governance {
    pub fn new(catalog: Arc<Catalog>, outbound: Outbound, names: Names) -> Self {
        Self(Arc::new(Shared {
            rulebook: ArcSwap::from_pointee(Rulebook::compile(&catalog.view(), None)),
            compiling: Mutex::default(),
            ledger: Arc::new(quotas::Ledger::new(catalog.store().clone())),
            tokens: credentials::Tokens::default(),
            catalog,
            outbound,
            names,
        }))
    }

    /// Whether the policies allow the call. It spends no quota.
    pub fn allows(&self, view: &View, facts: Facts) -> bool {
        self.plan(view, facts).is_none_or(|plan| plan.verdict.is_ok())
    }

    /// Asks the policies, then the quotas. Access is the caller's to check first.
    pub async fn admit(&self, view: &View, facts: Facts<'_>, tab: Option<&Tab>) -> Result<Admission, Refusal> {
        let Some(plan) = self.plan(view, facts) else { return Ok(Admission::default()) };
        let report = plan.verdict.clone()?;
        match self.0.ledger.spend(&plan.charges, tab).await {
            Ok(places) => Ok(Admission::new(plan, report, places)),
            Err(refusal) => Err(refusal.after(&report)),
        }
    }

    /// Keeps the counts that replicas share. It never ends, and has to run for as long as any call holds a place.
    pub async fn tend(&self) {
        self.0.ledger.tend().await;
    }

    /// `None` while there are no controls at all.
    fn plan(&self, view: &View, facts: Facts) -> Option<Arc<Plan>> {
        let mut rulebook = self.0.rulebook.load();
        if !rulebook.edition.is_of(view) {
            let _alone = lock(&self.0.compiling);
            // The given view may be an old one, which must not bring old controls back.
            let (newest, known) = (self.0.catalog.view(), self.0.rulebook.load());
            if !known.edition.is_of(&newest) {
                self.0.rulebook.store(Arc::new(Rulebook::compile(&newest, Some(&known))));
            }
            rulebook = self.0.rulebook.load();
        }
        (!rulebook.is_empty()).then(|| Plan::of(&self.0, &rulebook, view, facts))
    }
}
