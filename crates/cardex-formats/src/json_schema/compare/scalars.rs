//! The rules for types, listed values, numbers and strings.

use std::collections::BTreeSet;
use std::fmt;

use serde_json::{Number, Value};

use super::kinds::Kinds;
use super::rules::Rules;
use super::shape::Shape;
use crate::Bump;

/// OpenAPI's numeric formats, each beside one that holds all its values.
const WIDER_FORMATS: [(&str, &str); 2] = [("int32", "int64"), ("float", "double")];

impl<'a> Rules<'_, 'a> {
    pub(super) fn compare_types(&mut self, given: &Shape, wanted: &Shape) {
        let holds = given.kinds.is_within(wanted.types);
        if wanted.types == Kinds::NONE && !holds {
            self.judge("", "what is allowed", Some((given.kinds, wanted.types)), false);
        } else {
            self.judge("/type", "type", (given.types != wanted.types).then_some((given.types, wanted.types)), holds);
        }
    }

    pub(super) fn compare_listed_values(&mut self, given: &Shape, wanted: &Shape) {
        let keyword = if wanted.all("const").next().is_some() { "const" } else { "enum" };
        let path = format!("/{keyword}");
        match (&given.values, &wanted.values) {
            (Some(given), Some(wanted)) => {
                for value in given.keys().filter(|value| !wanted.contains_key(*value)) {
                    self.note(&path, self.only_given("the value", value), Bump::Major);
                }
                for value in wanted.keys().filter(|value| !given.contains_key(*value)) {
                    self.note(&path, self.only_wanted("the value", value), Bump::Minor);
                }
            }
            (None, Some(wanted)) => {
                let covers = |kind, values: &[&str]| {
                    !given.kinds.overlaps(kind) || values.iter().all(|value| wanted.contains_key(*value))
                };
                let holds = given.kinds.is_within(Kinds::NULL | Kinds::BOOLEAN)
                    && covers(Kinds::NULL, &["null"])
                    && covers(Kinds::BOOLEAN, &["true", "false"]);
                self.judge_keyword(keyword, None, Some(joined(wanted.keys())), holds);
            }
            (Some(given), None) => self.judge_keyword(keyword, Some(joined(given.keys())), None, true),
            (None, None) => {}
        }
    }

    pub(super) fn compare_numbers(&mut self, given: &Shape<'a>, wanted: &Shape<'a>) {
        let only_integers = (given.kinds & Kinds::NUMBER) == Kinds::INTEGER;
        for side in [LOWER, UPPER] {
            let (had, asked) = (side.tightest(given), side.tightest(wanted));
            let holds = asked.is_none_or(|asked| {
                let meets = |bound| side.rank(bound, only_integers) >= side.rank(asked, only_integers);
                let is_inside = |value: &'a Value| value.as_number().is_some_and(|limit| meets(Bound::at(limit)));
                had.is_some_and(meets) || given.lists_only(Kinds::NUMBER, is_inside)
            });
            let keyword = asked.or(had).map_or(side.inclusive, |bound| bound.keyword);
            self.judge_keyword(keyword, had, asked, holds);
        }
        self.compare_each("multipleOf", given, wanted, |_, asked| {
            let divides = |value: &Value| is_multiple(value, asked);
            given.all("multipleOf").any(divides)
                || only_integers && divides(&1.into())
                || given.lists_only(Kinds::NUMBER, divides)
        });
    }

    pub(super) fn compare_strings(&mut self, given: &Shape<'a>, wanted: &Shape<'a>) {
        let length = |value: &Value| value.as_str().map_or(0, |text| text.chars().count());
        self.compare_sizes(["minLength", "maxLength"], Kinds::STRING, given, wanted, None, length);
        self.compare_each("pattern", given, wanted, |rules, pattern| {
            given.lists_only(Kinds::STRING, |value| {
                let matched = pattern.as_str().zip(value.as_str());
                matched.and_then(|(pattern, text)| rules.context.matches(pattern, text)) == Some(true)
            })
        });
        for keyword in ["contentEncoding", "contentMediaType"] {
            self.compare_each(keyword, given, wanted, |_, _| false);
        }
    }

    pub(super) fn compare_formats(&mut self, given: &Shape<'a>, wanted: &Shape<'a>) {
        self.compare_each("format", given, wanted, |_, asked| {
            WIDER_FORMATS.iter().any(|(narrow, wide)| asked == wide && given.all("format").any(|had| had == narrow))
        });
    }

    /// Compares the least and the most characters, items or properties. `implied_most` follows from other keywords.
    pub(super) fn compare_sizes(
        &mut self,
        [min, max]: [&str; 2],
        kind: Kinds,
        given: &Shape<'a>,
        wanted: &Shape<'a>,
        implied_most: Option<usize>,
        size: impl Fn(&Value) -> usize,
    ) {
        let (had, asked) = (counts(given, min).max(), counts(wanted, min).max());
        let implied_least = if kind == Kinds::OBJECT { given.required.len() } else { 0 };
        let least = asked.unwrap_or(0);
        let holds =
            had.unwrap_or(0).max(implied_least) >= least || given.lists_only(kind, |value| size(value) >= least);
        self.judge_keyword(min, had, asked, holds);

        let (had, asked) = (counts(given, max).min(), counts(wanted, max).min());
        let holds = asked.is_none_or(|most| {
            had.into_iter().chain(implied_most).any(|had| had <= most)
                || given.lists_only(kind, |value| size(value) <= most)
        });
        self.judge_keyword(max, had, asked, holds);
    }

    /// For a keyword whose every wanted value must be given too, or follow from what is.
    fn compare_each(
        &mut self,
        keyword: &str,
        given: &Shape<'a>,
        wanted: &Shape<'a>,
        mut follows: impl FnMut(&mut Self, &'a Value) -> bool,
    ) {
        let texts = |shape: &Shape| shape.all(keyword).map(Value::to_string).collect::<BTreeSet<_>>();
        let (had, asked) = (texts(given), texts(wanted));
        let holds = wanted.all(keyword).all(|value| had.contains(&value.to_string()) || follows(self, value));
        let listed = |texts: BTreeSet<String>| (!texts.is_empty()).then(|| joined(texts.iter()));
        self.judge_keyword(keyword, listed(had), listed(asked), holds);
    }
}

pub(super) fn counts(shape: &Shape, keyword: &str) -> impl Iterator<Item = usize> {
    shape.all(keyword).filter_map(Value::as_f64).map(|count| count as usize)
}

fn joined<'t>(texts: impl Iterator<Item = &'t String>) -> String {
    texts.map(String::as_str).collect::<Vec<_>>().join(", ")
}

fn is_multiple(value: &Value, of: &Value) -> bool {
    if let Some((value, of)) = value.as_i64().zip(of.as_i64()) {
        return value.checked_rem(of) == Some(0);
    }
    // 0.3 / 0.1 is not whole in binary, so allow for rounding.
    let ratio = value.as_f64().zip(of.as_f64()).map_or(f64::NAN, |(value, of)| value / of);
    (ratio - ratio.round()).abs() <= ratio.abs() * 4.0 * f64::EPSILON
}

#[derive(Clone, Copy)]
struct Bound<'a> {
    limit: &'a Number,
    exclusive: bool,
    keyword: &'static str,
}

impl<'a> Bound<'a> {
    fn at(limit: &'a Number) -> Self {
        Self { limit, exclusive: false, keyword: "" }
    }
}

impl PartialEq for Bound<'_> {
    fn eq(&self, other: &Self) -> bool {
        LOWER.rank(*self, false) == LOWER.rank(*other, false)
    }
}

impl fmt::Display for Bound<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}{}", self.limit, if self.exclusive { " (exclusive)" } else { "" })
    }
}

/// One end of a range of numbers.
struct Side {
    inclusive: &'static str,
    exclusive: &'static str,
    sign: i8,
}

const LOWER: Side = Side { inclusive: "minimum", exclusive: "exclusiveMinimum", sign: 1 };
const UPPER: Side = Side { inclusive: "maximum", exclusive: "exclusiveMaximum", sign: -1 };

impl Side {
    fn tightest<'a>(&self, shape: &Shape<'a>) -> Option<Bound<'a>> {
        let bounds = shape.schemas.iter().flat_map(|&schema| {
            // In draft 4 the exclusive keyword is a flag on the inclusive one.
            [(self.inclusive, schema[self.exclusive] == true), (self.exclusive, true)].map(|(keyword, exclusive)| {
                schema[keyword].as_number().map(|limit| Bound { limit, exclusive, keyword })
            })
        });
        bounds.flatten().reduce(|best, next| if self.rank(next, false) > self.rank(best, false) { next } else { best })
    }

    /// Greater for a tighter bound. The whole part is kept apart, since a float cannot tell large integers apart.
    fn rank(&self, bound: Bound, only_integers: bool) -> (i128, f64, bool) {
        let limit = bound.limit.as_f64().unwrap_or_default() * f64::from(self.sign);
        let whole = bound.limit.as_i128().map_or(limit.floor() as i128, |whole| whole * i128::from(self.sign));
        if only_integers {
            let first = whole.saturating_add((bound.exclusive || limit.fract() != 0.0).into());
            (first, if first.unsigned_abs() > u64::MAX.into() { limit } else { 0.0 }, false)
        } else {
            (whole, limit, bound.exclusive)
        }
    }
}
