//! Which credentials a call may use, and putting them on its request.

mod minting;
mod prefix;
mod signing;
mod slot;

use std::sync::Arc;

use cardex_catalog::governance::{Auth, Credential};
use cardex_catalog::{Binding, Digest, ErrorKind, Scope};
use http::{HeaderMap, HeaderName};
use minting::Mint;
use prefix::Prefix;
pub(super) use prefix::destination;
use quick_cache::sync::Cache;
use serde_json::json;
pub use signing::{public_keys, rotate_signing_key};
pub(super) use slot::Slot;

use super::rulebook::{Case, Rule, Rulebook};
use super::{Refusal, Shared, Stage};

const TOKEN_LIMIT: usize = 20_000;

/// By a digest of what was asked for and for whom, so that they outlast changes to other controls.
#[derive(Clone)]
pub(super) struct Tokens(Arc<Cache<Digest, Arc<Slot>>>);

/// A credential that a caller may use for a target.
pub(super) struct Usable<'a> {
    pub rule: &'a Rule<Credential>,
    pub prefix: Prefix,
    /// What a binding has narrowed its scopes to.
    scopes: Option<&'a [String]>,
}

/// A credential, ready to be attached.
pub(super) struct Supply {
    id: Arc<str>,
    prefix: Prefix,
    header: HeaderName,
    mint: Arc<Mint>,
    source: Source,
}

enum Source {
    Shared(Arc<Slot>),
    /// Each token that a user signs in with has a slot of its own.
    PerUser(Tokens, Digest),
}

/// The longest prefix comes first. A condition that fails gives no right.
pub(super) fn usable<'a>(rulebook: &'a Rulebook, case: &Case, urn: fn(&Scope) -> String) -> Vec<Usable<'a>> {
    let bindings = rulebook.bindings.get(&urn(case.scope())).map_or(&[][..], Vec::as_slice);
    let usable = |rule: &'a Arc<Rule<Credential>>| {
        let scopes = match rule.terms.bindings.is_empty() {
            true => None,
            false => {
                Some(&*bindings.iter().find(|binding| draws(binding, rule, &case.facts.caller.name))?.terms.scopes)
            }
        };
        let prefix = Prefix::parse(&rule.terms.prefix)?;
        let may_use = rule.terms.when.is_some() && rule.judge(case) == Some(Ok(true));
        may_use.then(|| Usable { rule, prefix, scopes: scopes.filter(|scopes| !scopes.is_empty()) })
    };
    let mut all: Vec<_> = rulebook.credentials.iter().filter_map(usable).collect();
    all.sort_by_key(|usable| std::cmp::Reverse(usable.prefix.depth()));
    all
}

/// A group's admin writes a binding, so it can only narrow what the registry's admin has offered to that group.
fn draws(binding: &Binding, rule: &Rule<Credential>, caller: &str) -> bool {
    let terms = &binding.terms;
    let is_offered = |scope| rule.terms.auth.grant().is_none_or(|grant| grant.scopes.contains(scope));
    rule.terms.bindings.contains(&binding.group)
        && terms.auth_provider.rsplit('/').next() == Some(&rule.id)
        && (terms.source.is_empty() || terms.source == caller)
        && terms.scopes.iter().all(is_offered)
}

/// Each header is set by the first credential that covers the URL.
pub(super) async fn attach(
    supplies: &[Supply],
    url: &str,
    bearer: Option<&str>,
    headers: &mut HeaderMap,
) -> Result<Vec<Arc<Slot>>, Refusal> {
    let (mut slots, mut set) = (Vec::new(), Vec::new());
    let Some(url) = destination(url) else { return Ok(slots) };
    for supply in supplies.iter().filter(|supply| supply.prefix.covers(&url)) {
        if set.contains(&&supply.header) {
            continue;
        }
        let (slot, subject) = supply.slot(bearer)?;
        let failed = |cause| supply.refusal(ErrorKind::Unavailable, format!("cannot be obtained: {cause}"));
        headers.insert(&supply.header, slot.value(&supply.mint, subject).await.map_err(failed)?);
        set.push(&supply.header);
        slots.push(slot);
    }
    Ok(slots)
}

impl Supply {
    pub fn all(shared: &Shared, rulebook: &Rulebook, case: &Case) -> Vec<Self> {
        let supply = |Usable { rule, prefix, scopes }| {
            let mint = Mint::new(shared, rule, scopes, case);
            let asked = Digest::of(&[json!([rule.terms.auth, scopes]).to_string().as_bytes()]);
            let source = match rule.terms.auth {
                Auth::UserExchange(_) => Source::PerUser(shared.tokens.clone(), asked),
                // It tells of these very facts, and goes with their plan when the signing key changes.
                Auth::CallerToken { .. } => Source::Shared(Arc::default()),
                _ => Source::Shared(shared.tokens.slot(asked)),
            };
            let header = rule.terms.auth.header().parse().ok()?;
            Some(Self { id: rule.id.clone(), prefix, header, mint: Arc::new(mint), source })
        };
        usable(rulebook, case, shared.names.urn).into_iter().filter_map(supply).collect()
    }

    /// With the user's token, if that is to be exchanged.
    fn slot<'a>(&self, bearer: Option<&'a str>) -> Result<(Arc<Slot>, &'a str), Refusal> {
        match &self.source {
            Source::Shared(slot) => Ok((slot.clone(), "")),
            // A key or password of this registry is no JWT, and must not leave it.
            Source::PerUser(tokens, asked) => match bearer.filter(|token| jsonwebtoken::decode_header(token).is_ok()) {
                Some(token) => Ok((tokens.slot(Digest::of(&[&asked.0, token.as_bytes()])), token)),
                None => Err(self.refusal(ErrorKind::Forbidden, "takes a caller who signed in with a JWT".into())),
            },
        }
    }

    fn refusal(&self, kind: ErrorKind, what: String) -> Refusal {
        Refusal::new(Stage::Credential, &self.id, kind, what)
    }
}

impl Tokens {
    fn slot(&self, key: Digest) -> Arc<Slot> {
        let Ok(slot) = self.0.get_or_insert_with(&key, || Ok::<_, std::convert::Infallible>(Arc::default()));
        slot
    }
}

impl Default for Tokens {
    fn default() -> Self {
        Self(Arc::new(Cache::new(TOKEN_LIMIT)))
    }
}
