//! Works out which steps wait for which, and all that is wrong with a workflow on its own.

use serde_json::Value;

use super::file::{File, Step};
use super::{ERRORS, FAN_OUT_LIMIT, INPUT, Mention, ORIGINAL, Plan, STEP_LIMIT, template};
use crate::Problem;
use crate::condition::Condition;
use crate::manifest::edits::listing;
use crate::syntax::escape;

const RETRY_LIMIT: usize = 10;
/// Words of the template language and of CEL.
const KEYWORDS: &str = "this else true false null in as break const continue for function if import let loop package \
    namespace return var void while bool bytes double int list map null_type string type uint";

pub(super) struct Checker<'a> {
    file: &'a File,
    pub problems: Vec<Problem>,
    pub mentions: Vec<Mention>,
}

impl<'a> Checker<'a> {
    pub fn new(file: &'a File) -> Self {
        Self { file, problems: Vec::new(), mentions: Vec::new() }
    }

    pub fn plan(&mut self) -> Vec<Plan> {
        let file = self.file;
        self.require(!file.name.trim().is_empty(), "/name", "the name must not be blank");
        if !(1..=STEP_LIMIT).contains(&file.steps.len()) {
            self.fault("/steps", format!("a workflow has 1 to {STEP_LIMIT} steps, and this has {}", file.steps.len()));
            return Vec::new();
        }
        let plans: Vec<_> = file.steps.iter().enumerate().map(|(place, step)| self.step(place, step)).collect();
        file.output.iter().for_each(|output| self.template(output, "/output", &mut Vec::new()));
        if let Some(circle) = circle(&plans) {
            let ids: Vec<_> = circle.iter().map(|place| file.steps[*place].id.as_str()).collect();
            self.fault(&format!("/steps/{}", circle[0]), format!("steps wait in a circle: {}", ids.join(" → ")));
        }
        plans
    }

    fn step(&mut self, place: usize, step: &Step) -> Plan {
        let at = |member: &str| format!("/steps/{place}/{member}");
        self.id(place, &step.id);
        self.settings(step, at);
        let mut needs = Vec::new();
        step.message.iter().for_each(|message| self.template(message, &at("message"), &mut needs));
        for (name, value) in &step.variables {
            self.template(value, &at(&format!("variables/{}", escape(name))), &mut needs);
        }
        for id in step.after.iter() {
            match self.place_of(id) {
                Some(earlier) => needs.push(earlier),
                None => self.fault(&at("after"), format!("there is no step '{id:.64}'")),
            }
        }
        let when = step.when.as_ref().and_then(|when| self.condition(when, &at("when"), &mut needs));
        needs.sort_unstable();
        needs.dedup();
        Plan { needs, when }
    }

    fn id(&mut self, place: usize, id: &str) {
        let at = format!("/steps/{place}/id");
        let is_word = id.starts_with(|first: char| first.is_ascii_alphabetic())
            && id.len() <= 64
            && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        self.require(is_word, &at, "an id is a letter, and then up to 63 letters, digits or '_'");
        if [ORIGINAL, INPUT, ERRORS].into_iter().chain(KEYWORDS.split(' ')).any(|word| word == id) {
            self.fault(&at, format!("'{id}' is a reserved word"));
        }
        if self.place_of(id) != Some(place) {
            self.fault(&at, format!("an earlier step has the id '{id:.64}' too"));
        }
    }

    fn settings(&mut self, step: &Step, at: impl Fn(&str) -> String) {
        let (gathers, concurrency) = (step.gather.is_some(), step.concurrency.unwrap_or(1));
        let is_sendable = |message: &Value| message.is_string() || message.is_object();
        let rules = [
            (step.agent.is_some() != step.find.is_some(), "agent", "a step takes exactly one of 'agent' and 'find'"),
            (step.find.as_ref().is_none_or(|find| !find.group.is_empty()), "find/group", "'find' needs a group"),
            (step.message.is_none() || step.prompt.is_none(), "prompt", "a step takes 'message' or 'prompt', not both"),
            (step.message.as_ref().is_none_or(is_sendable), "message", "a message is a string or an object"),
            (step.variables.is_empty() || step.prompt.is_some(), "variables", "'variables' needs a 'prompt'"),
            (!gathers || step.find.is_some(), "gather", "'gather' needs 'find'"),
            (!gathers || step.fallback.is_empty(), "fallback", "a step takes 'gather' or 'fallback', not both"),
            (gathers || step.concurrency.is_none(), "concurrency", "'concurrency' needs 'gather'"),
            ((1..=FAN_OUT_LIMIT).contains(&concurrency), "concurrency", &format!("it is from 1 to {FAN_OUT_LIMIT}")),
            (step.retries <= RETRY_LIMIT, "retries", &format!("the limit is {RETRY_LIMIT} retries")),
        ];
        rules.into_iter().for_each(|(holds, member, message)| self.require(holds, &at(member), message));
    }

    fn template(&mut self, template: &Value, pointer: &str, needs: &mut Vec<usize>) {
        template::strings(template, pointer, &mut |pointer, text| match template::names(text) {
            Ok(names) => names.into_iter().for_each(|name| self.mention(name.split('.').collect(), pointer, needs)),
            Err(message) => self.fault(pointer, message),
        });
    }

    fn condition(&mut self, source: &str, pointer: &str, needs: &mut Vec<usize>) -> Option<Condition> {
        let condition = Condition::compile(source).map_err(|problem| self.fault(pointer, problem.message)).ok()?;
        for mention in condition.mentions() {
            self.mention(mention.path.iter().map(String::as_str).collect(), pointer, needs);
        }
        Some(condition)
    }

    fn mention(&mut self, fields: Vec<&str>, pointer: &str, needs: &mut Vec<usize>) {
        let (id, fields) = match fields[..] {
            [ORIGINAL] | [INPUT, ..] => return,
            [ORIGINAL, ..] => return self.fault(pointer, "'original' is text; the fields of the data are in 'input'"),
            [ERRORS] => {
                return self.fault(
                    pointer,
                    "name the step whose error is meant, as in errors.<id>, which is null if it did not fail",
                );
            }
            [ERRORS, id, ..] => (id, &[][..]),
            _ => (fields[0], &fields[1..]),
        };
        let Some(step) = self.place_of(id) else {
            let ids = self.file.steps.iter().map(|step| step.id.as_str());
            let known = listing([ORIGINAL, INPUT].into_iter().chain(ids)).unwrap_or_default();
            return self.fault(pointer, format!("unknown variable '{id:.64}'; there are {known}"));
        };
        needs.push(step);
        if self.file.steps[step].gives_list() {
            let is_item = fields.first().is_none_or(|field| field.parse::<usize>().is_ok());
            self.require(is_item, pointer, &format!("'{id}' is a list of answers, each with 'agent' and 'output'"));
        } else if !fields.is_empty() {
            let fields = fields.iter().map(|field| field.to_string()).collect();
            self.mentions.push(Mention { pointer: pointer.into(), step, fields });
        }
    }

    fn place_of(&self, id: &str) -> Option<usize> {
        self.file.steps.iter().position(|step| step.id == id)
    }

    fn require(&mut self, holds: bool, pointer: &str, message: &str) {
        if !holds {
            self.fault(pointer, message);
        }
    }

    fn fault(&mut self, pointer: &str, message: impl Into<String>) {
        let problem = Problem::new(pointer, message);
        if self.problems.len() < STEP_LIMIT && !self.problems.contains(&problem) {
            self.problems.push(problem);
        }
    }
}

/// The steps on one circle, with the first again at the end.
fn circle(plans: &[Plan]) -> Option<Vec<usize>> {
    let mut can_end = vec![false; plans.len()];
    let is_next =
        |can_end: &[bool], place: usize| !can_end[place] && plans[place].needs.iter().all(|need| can_end[*need]);
    while let Some(next) = (0..plans.len()).find(|place| is_next(&can_end, *place)) {
        can_end[next] = true;
    }
    // Each step that is left waits for another that is, so following them comes round.
    let mut trail = vec![can_end.iter().position(|can| !can)?];
    loop {
        let next = *plans[*trail.last()?].needs.iter().find(|need| !can_end[**need])?;
        let start = trail.iter().position(|place| *place == next);
        trail.push(next);
        if let Some(start) = start {
            return Some(trail.split_off(start));
        }
    }
}
