//! Picks the rule that applies to a goal, and gives the rules their vocabulary.

use std::fmt::Display;

use serde_json::Value;

use super::goal::{Direction, Expansion, Finding, Goal, Need, Node};
use super::kinds::Kinds;
use super::parts::{Part, Parts};
use super::patterns::Patterns;
use super::sameness::Sameness;
use super::shape::Shape;
use crate::Bump;
use crate::json_schema::keywords::ANNOTATIONS;
use crate::json_schema::references::Links;
use crate::shorten::shorten;

const BASE_STEPS: usize = 500_000;
const STEPS_PER_VALUE: usize = 32;
const MAX_QUOTED_CHARS: usize = 120;

/// What all the goals of a comparison share.
pub(super) struct Context<'a> {
    links: [&'a Links<'a>; 2],
    pub is_openapi: bool,
    pub declared_properties_only: bool,
    pub sameness: Sameness<'a>,
    pub patterns: Patterns<'a>,
    steps: usize,
    max_steps: usize,
}

impl<'a> Context<'a> {
    pub(super) fn new(older: &'a Links<'a>, newer: &'a Links<'a>) -> Self {
        let is_openapi = |links: &Links| links.root.get("openapi").or(links.root.get("swagger")).is_some();
        Self {
            links: [older, newer],
            is_openapi: is_openapi(older) || is_openapi(newer),
            declared_properties_only: false,
            sameness: Sameness::new(),
            patterns: Patterns::new(),
            steps: 0,
            max_steps: BASE_STEPS + STEPS_PER_VALUE * (older.size + newer.size),
        }
    }

    pub(super) fn target(&self, holder: &Value) -> Option<&'a Value> {
        self.links.iter().find_map(|links| links.target(holder))
    }

    /// Whether the flag is set on the schema, or on the one that it refers to.
    pub(super) fn has_flag(&self, schema: &'a Value, flag: &str) -> bool {
        schema[flag] == true || self.links.iter().filter_map(|links| links.follow(schema)).any(|end| end[flag] == true)
    }

    pub(super) fn spend(&mut self, steps: usize) {
        self.steps += steps;
    }

    pub(super) fn is_exhausted(&self) -> bool {
        self.steps > self.max_steps
    }

    pub(super) fn shape(&mut self, parts: &[Part<'a>]) -> Shape<'a> {
        let shape = Shape::new(parts);
        self.spend(shape.cost);
        shape
    }

    pub(super) fn expand(&mut self, goal: &Goal<'a>) -> Expansion<'a> {
        let mut rules = Rules { context: self, direction: goal.direction, expansion: Expansion::default() };
        if !rules.context.is_exhausted() {
            rules.apply(goal);
        }
        // A rule stops short when the steps run out, so what it found cannot be trusted.
        if rules.context.is_exhausted() {
            rules.expansion = Expansion::default();
            rules.undecided("", format!("the comparison passes its limit of {} steps", rules.context.max_steps));
        }
        rules.expansion
    }
}

/// Expands one goal.
pub(super) struct Rules<'c, 'a> {
    pub context: &'c mut Context<'a>,
    pub direction: Direction,
    expansion: Expansion<'a>,
}

impl<'a> Rules<'_, 'a> {
    fn apply(&mut self, goal: &Goal<'a>) {
        let Goal { given, wanted, by_cases, .. } = goal;
        let is_logic = |part: &Part| !matches!(part, Part::Keywords(_) | Part::Unevaluated(..) | Part::Nothing);
        if given.iter().chain(wanted).any(|part| matches!(part, Part::Schema(_))) {
            self.open_schemas(given, wanted);
        } else if given.contains(&Part::Nothing) {
            self.judge(
                "",
                "the schema",
                (!wanted.contains(&Part::Nothing)).then_some((false, "one with values")),
                true,
            );
        } else if let Some(case) = *by_cases {
            self.argue_by_cases(given, case, wanted);
        } else if let [part] = wanted[..]
            && is_logic(&part)
        {
            self.meet_logic(given, part);
        } else if wanted.iter().any(is_logic) {
            let (logic, keywords): (Vec<Part>, _) = wanted.iter().copied().partition(is_logic);
            self.need("", given.clone(), keywords);
            logic.into_iter().for_each(|part| self.need("", given.clone(), vec![part]));
        } else if given.iter().any(|part| matches!(part, Part::Choice { .. })) {
            self.meet_from_choices(given, wanted);
        } else {
            self.compare_keywords(given, wanted);
        }
    }

    fn open_schemas(&mut self, given: &[Part<'a>], wanted: &[Part<'a>]) {
        if let ([.., Part::Schema(left)], [Part::Schema(right)]) = (given, wanted)
            && self.context.are_same(left.0, right.0)
        {
            return;
        }
        let (mut given, wanted) = (self.context.take_apart(given), self.context.take_apart(wanted));
        for keyword in ANNOTATIONS {
            let text = |side: &Parts<'a>| side.objects.iter().find_map(|object| object.get(keyword));
            let is_same = match (text(&given), text(&wanted)) {
                (Some(had), Some(asked)) => self.context.are_same(had, asked),
                (had, asked) => had.is_none() && asked.is_none(),
            };
            if !is_same {
                self.note(format!("/{keyword}"), format!("{keyword} changed"), Bump::Patch);
            }
        }
        let is_nullable = |side: &Parts| {
            let has_flag = |object: &&Value| object["nullable"] == true || object["x-nullable"] == true;
            self.context.is_openapi && side.objects.iter().any(has_flag)
        };
        match (is_nullable(&given), is_nullable(&wanted)) {
            (true, false) => {
                let null = self.goal(vec![Part::Exactly(Node(&Value::Null))], wanted.parts.clone());
                self.need_any("/nullable", vec![null], Some(self.change("nullable", Some(true), Some(false))));
            }
            (was_nullable, true) => {
                self.judge("/nullable", "nullable", (!was_nullable).then_some((false, true)), true);
                given.parts.push(Part::OfKind(!Kinds::NULL));
            }
            (false, false) => {}
        }
        let logic =
            |side: &Parts| side.parts.iter().filter(|part| matches!(part, Part::Not(_) | Part::Condition(_))).count();
        if logic(&given) > logic(&wanted) {
            self.note("", self.only_given("a not or if condition", ""), Bump::Minor);
        }
        self.need("", given.parts, wanted.parts);
    }

    fn compare_keywords(&mut self, given_parts: &[Part<'a>], wanted: &[Part<'a>]) {
        let (given, wanted) = (self.context.shape(given_parts), self.context.shape(wanted));
        self.compare_types(&given, &wanted);
        self.compare_listed_values(&given, &wanted);
        let shared = given.kinds & wanted.kinds;
        if shared.overlaps(Kinds::NUMBER) {
            self.compare_numbers(&given, &wanted);
        }
        if shared.overlaps(Kinds::STRING) {
            self.compare_strings(&given, &wanted);
        }
        if shared.overlaps(Kinds::STRING | Kinds::NUMBER) {
            self.compare_formats(&given, &wanted);
        }
        if shared.overlaps(Kinds::ARRAY) {
            self.compare_arrays(&given, &wanted);
        }
        if shared.overlaps(Kinds::OBJECT) {
            self.compare_objects(&given, &wanted);
            self.compare_dependencies(given_parts, &given, &wanted);
        }
    }

    pub(super) fn goal(&mut self, given: Vec<Part<'a>>, wanted: Vec<Part<'a>>) -> Goal<'a> {
        self.context.spend(1 + given.len() + wanted.len());
        if self.context.is_exhausted() {
            return Goal::schemas(self.direction, Vec::new(), Vec::new());
        }
        Goal { direction: self.direction, given, wanted, by_cases: None }
    }

    pub(super) fn goal_for_schemas(&mut self, given: &[&'a Value], wanted: &[&'a Value]) -> Goal<'a> {
        let parts = |schemas: &[&'a Value]| schemas.iter().copied().map(Part::schema).collect();
        self.goal(parts(given), parts(wanted))
    }

    pub(super) fn need(&mut self, path: impl Into<String>, given: Vec<Part<'a>>, wanted: Vec<Part<'a>>) {
        let goal = self.goal(given, wanted);
        self.need_any(path, vec![goal], None);
    }

    pub(super) fn need_schemas(&mut self, path: impl Into<String>, given: &[&'a Value], wanted: &[&'a Value]) {
        if !given.is_empty() || !wanted.is_empty() {
            let goal = self.goal_for_schemas(given, wanted);
            self.need_any(path, vec![goal], None);
        }
    }

    pub(super) fn need_any(&mut self, path: impl Into<String>, any_of: Vec<Goal<'a>>, otherwise: Option<String>) {
        self.expansion.needs.push(Need { path: shorten(&path.into()).into(), any_of, otherwise });
    }

    pub(super) fn note(&mut self, path: impl Into<String>, message: String, bump: Bump) {
        let (path, message) = (shorten(&path.into()).into(), shorten(&message).into());
        self.expansion.findings.push(Finding { path, message, bump });
    }

    pub(super) fn undecided(&mut self, path: impl Into<String>, reason: impl Display) {
        self.note(path, format!("cannot decide whether this is compatible: {reason}"), Bump::Major);
    }

    /// Records that `what` differs, if there is a (given, wanted) pair; it is a break unless the demand `holds`.
    pub(super) fn judge(&mut self, path: &str, what: &str, sides: Option<(impl Display, impl Display)>, holds: bool) {
        if let Some((given, wanted)) = sides {
            self.note(path, self.change(what, Some(given), Some(wanted)), bump(holds));
        }
    }

    /// The same for a keyword that either side may lack.
    pub(super) fn judge_keyword<T: Display + PartialEq>(
        &mut self,
        keyword: &str,
        given: Option<T>,
        wanted: Option<T>,
        holds: bool,
    ) {
        if given != wanted || !holds {
            self.note(format!("/{keyword}"), self.change(keyword, given, wanted), bump(holds));
        }
    }

    /// Words a difference from the older version to the newer.
    pub(super) fn change(&self, what: &str, given: Option<impl Display>, wanted: Option<impl Display>) -> String {
        let spaced = |text: String| if text.is_empty() { text } else { format!(" {text}") };
        match self.direction.by_age(given.map(quote), wanted.map(quote)) {
            (Some(older), Some(newer)) => format!("{what} changed from {older} to {newer}"),
            (Some(older), None) => format!("{what}{} was removed", spaced(older)),
            (None, newer) => format!("{what}{} was added", spaced(newer.unwrap_or_default())),
        }
    }

    /// Words that only the given side has something.
    pub(super) fn only_given(&self, what: &str, value: impl Display) -> String {
        self.change(what, Some(value), None::<&str>)
    }

    pub(super) fn only_wanted(&self, what: &str, value: impl Display) -> String {
        self.change(what, None::<&str>, Some(value))
    }
}

pub(super) fn bump(holds: bool) -> Bump {
    if holds { Bump::Minor } else { Bump::Major }
}

fn quote(value: impl Display) -> String {
    let text = value.to_string();
    match text.char_indices().nth(MAX_QUOTED_CHARS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}
