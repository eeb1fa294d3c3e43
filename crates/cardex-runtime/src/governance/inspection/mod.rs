//! Looks through what is said in a call, and logs, redacts or blocks what it finds.

mod content;
mod external;
mod stream;

use std::borrow::Cow;
use std::sync::Arc;

use cardex_catalog::ErrorKind;
use cardex_catalog::governance::{Direction, Handling, Inspection};
use cardex_formats::inspection::{Hit, Scanner, redacted};
pub use content::Content;
use external::External;
pub(super) use stream::Stream;

use super::rulebook::{Case, Rule};
use super::{Refusal, Report, Stage};
use crate::outbound::Outbound;

/// The most text that is scanned while other calls wait for the thread.
const INLINE_BYTES: usize = 32 << 10;

/// The inspection rules for one direction of a call.
pub(super) struct Checks {
    /// `request` or `reply`.
    noun: &'static str,
    rules: Vec<Arc<Rule<Inspection>>>,
    /// For what any of the rules detects.
    scanner: Option<Arc<Scanner>>,
    externals: Vec<External>,
}

impl Checks {
    /// For requests and for replies.
    pub fn of(rules: &[Arc<Rule<Inspection>>], case: &Case, outbound: &Outbound) -> [Option<Self>; 2] {
        let applying: Vec<_> = rules.iter().filter(|rule| rule.restricts(case)).collect();
        [(Direction::Requests, "request"), (Direction::Replies, "reply")].map(|(direction, noun)| {
            let rules = applying.iter().filter(|rule| [direction, Direction::Both].contains(&rule.terms.direction));
            let rules: Vec<_> = rules.map(|&rule| rule.clone()).collect();
            let detectors: Vec<_> = rules.iter().flat_map(|rule| rule.terms.detect.iter().copied()).collect();
            let scanner = (!detectors.is_empty()).then(|| Scanner::of(detectors));
            let externals = rules.iter().filter_map(|rule| External::of(rule, noun, case, outbound)).collect();
            (!rules.is_empty()).then_some(Self { noun, rules, scanner, externals })
        })
    }

    /// The built-in patterns come first, so an inspector is not shown what they redact.
    pub async fn inspect(&self, content: &mut impl Content, report: &mut Report) -> Result<(), Refusal> {
        aside_if_large(content.size(), || self.scan(content, report))?;
        for external in &self.externals {
            Box::pin(external.ask(content, "", report)).await?;
        }
        Ok(())
    }

    fn scan(&self, content: &mut impl Content, report: &mut Report) -> Result<(), Refusal> {
        let Some(scanner) = &self.scanner else { return Ok(()) };
        let mut refusal = None;
        content.visit(&mut |label, pieces| {
            let text = match (label, pieces) {
                ("", [whole]) => Cow::Borrowed(*whole),
                _ => Cow::Owned(label.to_owned() + &pieces.concat()),
            };
            let cuts = self.handle(scanner.find(&text, 0), report).map_err(|new| refusal = Some(new)).ok()?;
            (!cuts.is_empty()).then(|| cut(&text, label.len(), pieces.iter().map(|piece| piece.len()), &cuts))
        });
        refusal.map_or(Ok(()), Err)
    }

    /// Notes the hits, and returns those to redact.
    fn handle(&self, hits: Vec<Hit>, report: &mut Report) -> Result<Vec<Hit>, Refusal> {
        let mut cuts = Vec::new();
        for hit in hits {
            let detects = |rule: &&Arc<Rule<Inspection>>| rule.terms.detect.iter().any(|it| it.includes(hit.detector));
            let mut redacts = false;
            for rule in self.rules.iter().filter(detects) {
                redacts |= act(rule, self.noun, (hit.detector.name(), hit.detail), rule.terms.action, report)?;
            }
            cuts.extend(redacts.then_some(hit));
        }
        Ok(cuts)
    }
}

fn aside_if_large<T>(bytes: usize, scan: impl FnOnce() -> T) -> T {
    cardex_catalog::aside_if(bytes > INLINE_BYTES, scan)
}

/// Notes a finding by its name, and says whether to redact it.
fn act(
    rule: &Rule<Inspection>,
    noun: &str,
    (name, detail): (&str, &str),
    action: Handling,
    report: &mut Report,
) -> Result<bool, Refusal> {
    report.note(format!("{noun}:{}={}:{name}", rule.id, action.name()));
    if action == Handling::Block {
        let what = format_args!("blocks the {noun}, which holds {detail}");
        return Err(Refusal::new(Stage::Inspection, &rule.id, ErrorKind::Forbidden, what));
    }
    Ok(action == Handling::Redact)
}

/// The pieces of these lengths that follow each other in the text from `start` on, redacted.
fn cut(text: &str, mut start: usize, lengths: impl Iterator<Item = usize>, cuts: &[Hit]) -> Vec<String> {
    let piece = |length| {
        start += length;
        redacted(text, start - length..start, cuts)
    };
    lengths.map(piece).collect()
}
