//! Matches text against `pattern` and `patternProperties`, in linear time.

use std::collections::HashMap;

use jsonschema::{PatternOptions, Validator};
use serde_json::json;

use super::rules::Context;
use super::shape::cost_of;

const MAX_COMPILED_BYTES: usize = 1 << 18;
/// What compiling a pattern is counted as, in steps.
const COMPILE_COST: usize = 500;

pub(super) type Patterns<'a> = HashMap<&'a str, Option<Validator>>;

impl<'a> Context<'a> {
    /// `None` if the pattern is invalid, too large or needs backtracking, or if no steps are left.
    pub(super) fn matches(&mut self, pattern: &'a str, text: &str) -> Option<bool> {
        self.spend(if self.patterns.contains_key(pattern) { cost_of(pattern) + cost_of(text) } else { COMPILE_COST });
        if self.is_exhausted() {
            return None;
        }
        let compiled = self.patterns.entry(pattern).or_insert_with(|| {
            let engine = PatternOptions::regex().size_limit(MAX_COMPILED_BYTES);
            jsonschema::options().with_pattern_options(engine).build(&json!({ "pattern": pattern })).ok()
        });
        Some(compiled.as_ref()?.is_valid(&text.into()))
    }
}
