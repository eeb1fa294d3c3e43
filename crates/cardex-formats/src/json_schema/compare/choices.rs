//! The rules for `anyOf`, `oneOf`, `not` and `if`, and for keywords whose effect is not known.

use std::collections::HashMap;

use serde_json::Value;

use super::goal::{Goal, Node};
use super::kinds::Kinds;
use super::parts::Part;
use super::rules::Rules;
use super::shape::Shape;
use crate::Bump;
use crate::manifest::lenient::Lenient;

static ANYTHING: Value = Value::Bool(true);

impl<'a> Rules<'_, 'a> {
    /// Meets one wanted part that is not a set of keywords.
    pub(super) fn meet_logic(&mut self, given: &[Part<'a>], wanted: Part<'a>) {
        let has_choice = given.iter().any(is_choice);
        match wanted {
            Part::Choice { .. } if has_choice => self.meet_from_choices(given, &[wanted]),
            Part::Choice { alternatives, exclusive } => self.choose(given, alternatives, exclusive),
            Part::Not(refused) => self.avoid(given, refused.0),
            Part::Condition(_) => {
                let conditions = given.iter().copied().filter(|part| matches!(part, Part::Condition(_)));
                let goals = conditions.chain([wanted]).map(|case| self.by_cases(given, case, &[wanted])).collect();
                self.need_any("", goals, None);
            }
            Part::Opaque(keyword, holder) => {
                let is_reference = keyword.starts_with('$');
                let is_given = given.iter().any(|part| match *part {
                    Part::Opaque(other, had) if other == keyword && is_reference => had[keyword] == holder[keyword],
                    Part::Opaque(other, had) if other == keyword => self.context.are_same(had.0, holder.0),
                    _ => false,
                });
                if !is_given && is_reference {
                    self.undecided(format!("/{keyword}"), format!("the target of {} is not known", holder[keyword]));
                } else if !is_given {
                    self.undecided(format!("/{keyword}"), format!("{keyword} depends on schemas that changed"));
                }
            }
            _ => {}
        }
    }

    /// What is wanted follows from each alternative of one given choice, or from the other parts alone.
    pub(super) fn meet_from_choices(&mut self, given: &[Part<'a>], wanted: &[Part<'a>]) {
        if wanted.is_empty() {
            return;
        }
        let (choices, rest): (Vec<Part>, Vec<Part>) = given.iter().copied().partition(is_choice);
        let mut goals: Vec<_> = choices.into_iter().map(|choice| self.by_cases(&rest, choice, wanted)).collect();
        // The first goal explains a failure, so it should be the one that compares like with like.
        let compares_keywords =
            !wanted.iter().any(is_choice) && rest.iter().any(|part| matches!(part, Part::Keywords(_)));
        goals.insert(if compares_keywords { 0 } else { goals.len() }, self.goal(rest, wanted.to_vec()));
        self.need_any("", goals, None);
    }

    fn by_cases(&mut self, given: &[Part<'a>], case: Part<'a>, wanted: &[Part<'a>]) -> Goal<'a> {
        Goal { by_cases: Some(case), ..self.goal(given.to_vec(), wanted.to_vec()) }
    }

    pub(super) fn argue_by_cases(&mut self, given: &[Part<'a>], case: Part<'a>, wanted: &[Part<'a>]) {
        match (case, wanted) {
            (Part::Condition(had), &[Part::Condition(asked)]) => self.compare_conditions(given, had, asked),
            (
                Part::Choice { alternatives: had, exclusive: was_exclusive },
                &[Part::Choice { alternatives, exclusive }],
            ) => {
                // Whoever writes `oneOf` twice is taken at their word that the alternatives do not overlap.
                self.pair_alternatives(given, had.0, alternatives, exclusive, exclusive && !was_exclusive);
            }
            (Part::Choice { alternatives, .. }, _) => {
                for alternative in alternatives.0.items() {
                    self.need("", with(given, alternative), wanted.to_vec());
                }
            }
            _ => {}
        }
    }

    /// Tries each given alternative on its likeliest counterpart first, which keeps long lists linear.
    fn pair_alternatives(
        &mut self,
        given: &[Part<'a>],
        had: &'a Value,
        asked: Node<'a>,
        exclusive: bool,
        may_overlap: bool,
    ) {
        let keyword = keyword_of(exclusive);
        let (had, alternatives) = (had.items(), asked.0.items());
        let positions: HashMap<&Value, usize> = alternatives.iter().zip(0..).collect();
        let mut is_paired = vec![false; alternatives.len()];
        let twins: Vec<_> = had.iter().map(|alternative| positions.get(alternative).copied()).collect();
        twins.iter().flatten().for_each(|&position| is_paired[position] = true);
        let mut unpaired = (0..alternatives.len()).filter(|&position| !is_paired[position]);
        for (index, (alternative, twin)) in had.iter().zip(twins).enumerate() {
            let counterpart = twin.or_else(|| unpaired.next());
            let any = vec![Part::Choice { alternatives: asked, exclusive: may_overlap }];
            let mut goals = vec![self.goal(with(given, alternative), any)];
            if let Some(position) = counterpart.filter(|_| !may_overlap) {
                goals.insert(0, self.goal(with(given, alternative), vec![Part::schema(&alternatives[position])]));
            }
            let otherwise = counterpart.is_none().then(|| self.only_given("the alternative", alternative));
            self.need_any(format!("/{keyword}/{}", counterpart.unwrap_or(index)), goals, otherwise);
        }
        for position in unpaired {
            let message = self.only_wanted("the alternative", &alternatives[position]);
            self.note(format!("/{keyword}/{position}"), message, Bump::Minor);
        }
    }

    /// Finds the wanted alternative that takes what is given.
    fn choose(&mut self, given: &[Part<'a>], alternatives: Node<'a>, exclusive: bool) {
        let shape = self.context.shape(given);
        if shape.kinds == Kinds::NONE {
            return;
        }
        let mut near = Vec::new();
        for alternative in alternatives.0.items() {
            if !self.context.is_exhausted() && !self.excludes(&shape, alternative) {
                near.push(self.goal(given.to_vec(), vec![Part::schema(alternative)]));
            }
        }
        let cases = cases_of(&shape);
        if near.len() > 1 && cases.len() > 1 {
            let wanted = Part::Choice { alternatives, exclusive };
            return cases.into_iter().for_each(|case| self.need("", [given, &[case]].concat(), vec![wanted]));
        }
        let path = format!("/{}", keyword_of(exclusive));
        if near.len() > 1 && exclusive {
            return self.undecided(path, "a value may match more than one alternative of oneOf");
        }
        let otherwise = near.is_empty().then(|| format!("no alternative takes these values of type {}", shape.kinds));
        self.need_any(path, near, otherwise);
    }

    fn avoid(&mut self, given: &[Part<'a>], refused: &'a Value) {
        let shape = self.context.shape(given);
        if !self.excludes(&shape, refused) {
            let nots = given.iter().filter_map(|part| if let Part::Not(had) = part { Some(had.0) } else { None });
            let goals = nots.map(|had| self.goal_for_schemas(&[refused], &[had])).collect();
            self.need_any("/not", goals, Some(self.only_wanted("a refusal of values that match", refused)));
        }
    }

    /// With `had` equal to `asked`, nothing is known of the condition, and both branches must follow anyway.
    fn compare_conditions(&mut self, given: &[Part<'a>], had: Node<'a>, asked: Node<'a>) {
        let branch = |holder: Node<'a>, keyword: &str| holder.0.get(keyword).unwrap_or(&ANYTHING);
        let (was, test) = (branch(had, "if"), branch(asked, "if"));
        let rest: Vec<_> = given.iter().copied().filter(|part| !matches!(part, Part::Condition(_))).collect();
        if had == asked {
            let shape = self.context.shape(given);
            if !self.excludes(&shape, test) {
                self.need("/then", with(&rest, test), vec![Part::schema(branch(asked, "then"))]);
            }
            return self.need("/else", rest, vec![Part::schema(branch(asked, "else"))]);
        }
        for (keyword, from, to) in [("then", test, was), ("else", was, test)] {
            if asked.get(keyword).is_some() {
                let goal = self.goal_for_schemas(&[from], &[to]);
                let message = format!("the condition changed, so '{keyword}' applies to other values");
                self.need_any("/if", vec![goal], Some(message));
                let path = format!("/{keyword}");
                self.need(path, with(&rest, branch(had, keyword)), vec![Part::schema(branch(asked, keyword))]);
            }
        }
    }

    /// Whether it is plain that no value of the shape matches the schema.
    fn excludes(&mut self, shape: &Shape<'a>, schema: &'a Value) -> bool {
        let other = self.shape_of(&[schema]);
        if self.context.is_openapi && shape.kinds.overlaps(Kinds::NULL) && self.context.has_flag(schema, "nullable") {
            return false;
        }
        if are_apart(shape, &other) {
            return true;
        }
        let is_closed_to = |shape: &Shape, name: &str| {
            let refuses = |schema: &&Value| {
                schema["additionalProperties"] == false
                    && schema.get("patternProperties").is_none()
                    && schema["properties"].get(name).is_none()
            };
            shape.schemas.iter().any(refuses)
        };
        // Objects are told apart by a property that one of them requires.
        (shape.kinds & other.kinds) == Kinds::OBJECT
            && shape.required.union(&other.required).any(|name| {
                self.context.spend(shape.schemas.len() + other.schemas.len());
                match (shape.properties.get(name), other.properties.get(name)) {
                    _ if self.context.is_exhausted() => true,
                    (Some(left), Some(right)) => are_apart(&self.shape_of(left), &self.shape_of(right)),
                    _ => is_closed_to(shape, name) || is_closed_to(&other, name),
                }
            })
    }

    fn shape_of(&mut self, schemas: &[&'a Value]) -> Shape<'a> {
        let parts = self.context.take_apart(&schemas.iter().copied().map(Part::schema).collect::<Vec<_>>()).parts;
        self.context.shape(&parts)
    }
}

fn are_apart(left: &Shape, right: &Shape) -> bool {
    let values = left.values.as_ref().zip(right.values.as_ref());
    let values = values.map(|(left, right)| if left.len() < right.len() { (left, right) } else { (right, left) });
    !left.kinds.overlaps(right.kinds)
        || values.is_some_and(|(few, many)| !few.keys().any(|value| many.contains_key(value)))
}

/// The listed values or types of a shape, each of which may go to an alternative of its own.
fn cases_of<'a>(shape: &Shape<'a>) -> Vec<Part<'a>> {
    match &shape.values {
        Some(values) => values.values().map(|value| Part::Exactly(Node(value))).collect(),
        None if shape.types == Kinds::ALL => Vec::new(),
        None => shape.kinds.each().map(|(_, kind)| Part::OfKind(kind)).collect(),
    }
}

fn with<'a>(parts: &[Part<'a>], schema: &'a Value) -> Vec<Part<'a>> {
    [parts, &[Part::schema(schema)]].concat()
}

fn is_choice(part: &Part) -> bool {
    matches!(part, Part::Choice { .. })
}

fn keyword_of(exclusive: bool) -> &'static str {
    if exclusive { "oneOf" } else { "anyOf" }
}
