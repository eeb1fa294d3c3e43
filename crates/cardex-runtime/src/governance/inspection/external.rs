//! Asks an outside service about the texts of a call. Without a clear verdict the call is refused.

use std::sync::Arc;
use std::time::Duration;

use cardex_catalog::governance::{Handling, Inspection, Inspector};
use cardex_catalog::{Error, ErrorKind, Result};
use http::Method;
use serde::Deserialize;
use serde_json::Value;

use super::{Content, act};
use crate::governance::rulebook::{Case, Rule};
use crate::governance::{Refusal, Report, Stage};
use crate::outbound::Outbound;

/// Beyond twice the length of the texts.
const REPLY_LIMIT: usize = 1 << 20;

pub(super) struct External {
    rule: Arc<Rule<Inspection>>,
    inspector: Inspector,
    noun: &'static str,
    /// The variables of the call.
    about: Value,
    outbound: Outbound,
}

#[derive(Deserialize)]
#[serde(tag = "verdict", rename_all = "lowercase")]
enum Verdict {
    Allow,
    Redact { texts: Vec<String> },
    Block,
}

impl External {
    pub fn of(rule: &Arc<Rule<Inspection>>, noun: &'static str, case: &Case, outbound: &Outbound) -> Option<Self> {
        let inspector = rule.terms.inspector.clone()?;
        Some(Self { rule: rule.clone(), inspector, noun, about: case.variables.clone(), outbound: outbound.clone() })
    }

    /// `earlier` is the end of what a stream has carried so far.
    pub async fn ask(&self, content: &mut impl Content, earlier: &str, report: &mut Report) -> Result<(), Refusal> {
        let mut texts = Vec::new();
        content.visit(&mut |_, pieces| {
            texts.push(pieces.concat());
            None
        });
        if texts.iter().all(String::is_empty) {
            return Ok(());
        }
        let (action, replacements) = match self.verdict(&texts, earlier).await {
            Ok(Verdict::Allow) => return Ok(()),
            Ok(Verdict::Redact { texts }) => (Handling::Redact, texts),
            Ok(Verdict::Block) => (Handling::Block, Vec::new()),
            Err(cause) => {
                let what = format_args!("got no verdict from its inspector, and so refuses the {}: {cause}", self.noun);
                return Err(Refusal::new(Stage::Inspection, &self.rule.id, ErrorKind::Unavailable, what));
            }
        };
        // A rule that logs only watches. Any other takes the stricter of its own action and the inspector's.
        let own = self.rule.terms.action;
        let action = if own == Handling::Log { own } else { own.max(action) };
        if act(&self.rule, self.noun, ("inspector", "what its inspector objects to"), action, report)? {
            let mut changes = replacements.into_iter().zip(texts).map(|(new, old)| (new != old).then_some(new));
            content.visit(&mut |_, pieces| {
                let mut new = vec![changes.next()??];
                new.resize(pieces.len(), String::new());
                Some(new)
            });
        }
        Ok(())
    }

    async fn verdict(&self, texts: &[String], earlier: &str) -> Result<Verdict> {
        let Inspector { url, secret, seconds } = &self.inspector;
        let mut question = self.about.clone();
        question["direction"] = self.noun.into();
        question["earlier"] = earlier.into();
        question["texts"] = texts.into();
        let url = url.parse().map_err(|_| Error::bad_request("its address is no URL"))?;
        let mut request = self.outbound.request(Method::POST, &url)?.json(&question);
        if let Some(secret) = secret {
            request = request.bearer_auth(crate::secret::read(secret).await?);
        }
        let byte_limit = REPLY_LIMIT + 2 * texts.iter().map(String::len).sum::<usize>();
        let reply = self.outbound.fetch(request.timeout(Duration::from_secs((*seconds).into())), byte_limit).await?;
        match serde_json::from_slice(&reply.success()?) {
            Ok(Verdict::Redact { texts: new }) if new.len() != texts.len() => {
                Err(Error::bad_request("it returned another number of texts than it was given"))
            }
            verdict => verdict.map_err(|_| Error::bad_request("its reply is not a verdict")),
        }
    }
}
