//! The patterns of some detectors, compiled together.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use regex::bytes::{Regex, RegexSet, RegexSetBuilder};
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson;
use regex_automata::util::syntax;
use regex_automata::{Anchored, Input, MatchKind};

use super::plain::Plain;
use super::{Detector, Hit, personal};
use crate::skill::Severity;
use crate::skill::scan::{hidden, instructions, pattern, secrets};

const CACHE_BYTES: usize = 8 << 20;
/// The skill scanner stops at the start of a private key, where redacting must not.
const REST_OF_KEY: &str = r"(?:[A-Za-z0-9+/=\s]|\\[nr])*(?:-----END [A-Z ]*-----)?";

pub struct Scanner {
    rules: Vec<Rule>,
    all: RegexSet,
    /// Tells whether a match can still come of a text's ending.
    starts: DFA,
    spare_caches: Mutex<Vec<Cache>>,
    finds_hidden_text: bool,
}

struct Rule {
    detector: Detector,
    detail: &'static str,
    regex: Regex,
    is_valid: fn(&str) -> bool,
}

impl Scanner {
    /// It is compiled when these detectors are first asked for together.
    pub fn of(detectors: impl IntoIterator<Item = Detector>) -> Arc<Self> {
        static COMPILED: Mutex<BTreeMap<BTreeSet<Detector>, Arc<Scanner>>> = Mutex::new(BTreeMap::new());
        let mut compiled = COMPILED.lock().unwrap_or_else(PoisonError::into_inner);
        compiled.entry(detectors.into_iter().collect()).or_insert_with_key(|wanted| Arc::new(Self::new(wanted))).clone()
    }

    /// What starts at `from` or later, in order. The text before that only tells where words begin.
    pub fn find(&self, text: &str, from: usize) -> Vec<Hit> {
        let mut hits = self.find_literally(text, from);
        if let Some(plain) = Plain::of(text) {
            let in_original =
                |hit: Hit| Hit { range: plain.origins(hit.range), extent: plain.origins(hit.extent), ..hit };
            hits.extend(self.find_literally(&plain.text, plain.place_from(from)).into_iter().map(in_original));
            for (range, severity, detail) in hidden::runs(text).into_iter().filter(|_| self.finds_hidden_text) {
                if severity <= Severity::High && range.end > from {
                    let range = range.start.max(from)..range.end;
                    hits.push(Hit { detector: Detector::Injection, detail, extent: range.clone(), range });
                }
            }
        }
        hits.sort_by_key(|hit| hit.range.start);
        hits.dedup_by(|one, other| one.range == other.range && one.detector == other.detector);
        hits
    }

    /// The first place, from `from` on, where a match may start or grow if more text follows.
    pub fn undecided_from(&self, text: &str, from: usize) -> usize {
        let spare = || self.spare_caches.lock().unwrap_or_else(PoisonError::into_inner);
        let mut cache = spare().pop().unwrap_or_else(|| self.starts.create_cache());
        let mut first = self.first_open(&mut cache, text, from);
        if let Some(plain) = Plain::of(text) {
            first = first.min(plain.origin(self.first_open(&mut cache, &plain.text, plain.place_from(from))));
        }
        spare().push(cache);
        if self.finds_hidden_text {
            first = first.min(text.trim_end_matches(hidden::is_invisible).len());
        }
        text.floor_char_boundary(first).max(from)
    }

    fn new(wanted: &BTreeSet<Detector>) -> Self {
        let any: fn(&str) -> bool = |_| true;
        let secrets = secrets::RULES.iter().map(|&(_, detail, source)| {
            let rest = if source.contains("PRIVATE KEY") { REST_OF_KEY } else { "" };
            (Detector::Secrets, detail, format!("{source}{rest}"), any)
        });
        let injections = instructions::sources().filter(|(detail, _)| *detail != instructions::PIPED_DOWNLOAD);
        let is_wanted = |detector| wanted.iter().any(|wanted| wanted.includes(detector));
        let rules: Vec<_> = secrets
            .chain(injections.map(|(detail, source)| (Detector::Injection, detail, source, any)))
            .chain(
                personal::RULES.map(|(detector, detail, source, is_valid)| (detector, detail, source.into(), is_valid)),
            )
            .filter(|(detector, ..)| is_wanted(*detector))
            .map(|(detector, detail, source, is_valid)| Rule { detector, detail, regex: pattern(&source), is_valid })
            .collect();
        let sources: Vec<_> = rules.iter().map(|rule| rule.regex.as_str()).collect();
        let all = RegexSetBuilder::new(&sources).unicode(false).dfa_size_limit(CACHE_BYTES).build();
        let starts = DFA::builder()
            .configure(DFA::config().match_kind(MatchKind::All).cache_capacity(CACHE_BYTES))
            .syntax(syntax::Config::new().unicode(false).utf8(false))
            .thompson(thompson::Config::new().utf8(false))
            .build_many(&sources);
        Self {
            all: all.expect("the patterns are valid"),
            starts: starts.expect("the patterns are valid"),
            spare_caches: Mutex::default(),
            finds_hidden_text: is_wanted(Detector::Injection),
            rules,
        }
    }

    fn find_literally(&self, text: &str, from: usize) -> Vec<Hit> {
        let mut hits = Vec::new();
        if self.all.is_match_at(text.as_bytes(), from) {
            for index in self.all.matches_at(text.as_bytes(), from) {
                self.rules[index].find(text, from, &mut hits);
            }
        }
        hits
    }

    fn first_open(&self, cache: &mut Cache, text: &str, from: usize) -> usize {
        // The automaton is built never to give up. If it did, the text would be held back.
        let mut is_closed = |start: usize| {
            let input = Input::new(text).range(start..).anchored(Anchored::Yes);
            let Ok(mut state) = self.starts.start_state_forward(cache, &input) else { return false };
            text.as_bytes()[start..].iter().any(|byte| {
                state = self.starts.next_state(cache, state, *byte).unwrap_or(state);
                state.is_dead()
            })
        };
        (from..text.len()).find(|start| !is_closed(*start)).unwrap_or(text.len())
    }
}

impl Rule {
    fn find(&self, text: &str, mut from: usize, hits: &mut Vec<Hit>) {
        let whole = |range: Range<usize>| text.floor_char_boundary(range.start)..text.ceil_char_boundary(range.end);
        let Self { detector, detail, .. } = *self;
        while let Some(found) = self.regex.captures_at(text.as_bytes(), from) {
            let extent = whole(found.get_match().range());
            from = extent.end;
            let range = match found.get(1).map(|secret| whole(secret.range())) {
                Some(secret) if !secrets::is_real(detail, &text[secret.clone()]) => continue,
                // The name of a password is no secret, and may be part of a URL or of JSON.
                Some(secret) if secrets::UNPREFIXED.contains(&detail) => secret,
                None if !(self.is_valid)(&text[extent.clone()]) => {
                    // A valid number may start inside one that is not.
                    from = extent.start + 1;
                    continue;
                }
                _ => extent.clone(),
            };
            hits.push(Hit { detector, detail, range, extent });
        }
    }
}
