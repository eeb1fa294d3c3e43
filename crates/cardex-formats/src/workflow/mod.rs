//! Workflows: steps that call agents, with templates and conditions over what earlier steps returned.

mod card;
mod checks;
mod file;
mod output;
mod template;
mod values;

use std::sync::LazyLock;

use serde_json::Value;
use serde_path_to_error::Segment;

pub use self::card::{KIND, card};
pub use self::file::{File, Find, OnError, Skill, Step};
pub use self::output::{CardFacts, OutputSchema, Promise, read_output};
pub use self::template::{Context, render, text_of, weight};
pub use self::values::{Entry, Gather, Names, Span, Versions};
use crate::condition::Condition;
use crate::format::Format;
use crate::manifest::{self, edits};
use crate::{Analysis, Comparison, Document, Problem, Unreadable, syntax};

/// The text of the caller's message.
pub const ORIGINAL: &str = "original";
/// Its data, if it has any.
pub const INPUT: &str = "input";
/// Why each step failed, by its id.
pub const ERRORS: &str = "errors";
pub const FAN_OUT_LIMIT: usize = 500;
/// The most bytes in all the messages and outputs of a run.
pub const CONTEXT_LIMIT: usize = 8 << 20;
const STEP_LIMIT: usize = 100;
const BYTE_LIMIT: usize = 256 << 10;

/// A workflow that has no fault of its own. Whether its agents exist is the catalog's to say.
pub struct Workflow {
    pub file: File,
    /// One for each step.
    pub plans: Vec<Plan>,
    pub mentions: Vec<Mention>,
}

pub struct Plan {
    /// The places of the steps that it waits for.
    pub needs: Vec<usize>,
    pub when: Option<Condition>,
}

/// Where a template or a condition reads a field of a step's output.
pub struct Mention {
    pub pointer: String,
    pub step: usize,
    pub fields: Vec<String>,
}

pub(crate) struct WorkflowFormat;

impl Workflow {
    /// The problems have their lines.
    pub fn read(document: &Document) -> Result<Self, Vec<Problem>> {
        let checked = read(document).and_then(|root| Ok(Self::checked(typed(&root)?)));
        let mut problems = match checked {
            Ok((workflow, problems)) if problems.is_empty() => return Ok(workflow),
            Ok((_, problems)) => problems,
            Err(Unreadable::Syntax(problem)) => vec![problem],
            Err(Unreadable::Limit(message)) => vec![Problem::new("", message)],
        };
        syntax::locate(document.bytes, &mut problems);
        Err(problems)
    }

    fn checked(file: File) -> (Self, Vec<Problem>) {
        let mut checker = checks::Checker::new(&file);
        let plans = checker.plan();
        let (problems, mentions) = (checker.problems, checker.mentions);
        (Self { file, plans, mentions }, problems)
    }
}

impl Format for WorkflowFormat {
    fn detects(&self, document: &Document) -> bool {
        let is_workflow = |root: &Value| {
            let calls = |step: &Value| step.get("agent").is_some() || step.get("find").is_some();
            root["$schema"].as_str().is_some_and(|uri| uri.contains("/schemas/workflow/"))
                || root["steps"].as_array().is_some_and(|steps| steps.iter().any(calls))
        };
        // A slip in the YAML should be reported with its line, and not as an unknown type.
        let is_broken_one = || {
            let text = syntax::text(document.bytes).unwrap_or_default();
            let starts = |key: &str| text.lines().any(|line| line.trim_start_matches([' ', '-']).starts_with(key));
            text.lines().any(|line| line.trim_end() == "steps:")
                && (starts("agent:") || starts("find:"))
                && read(document).is_err()
        };
        syntax::text(document.bytes).is_ok_and(|text| text.contains("steps"))
            && (read(document).is_ok_and(|root| is_workflow(&root)) || is_broken_one())
    }

    fn analyze(&self, document: &Document) -> Result<Analysis, Unreadable> {
        let root = read(document)?;
        let file = typed(&root).map_err(|mut error| {
            if let Unreadable::Syntax(problem) = &mut error {
                syntax::locate(document.bytes, std::slice::from_mut(problem));
            }
            error
        })?;
        let (workflow, problems) = Workflow::checked(file);
        let (description, canonical) = (card::describe(&workflow.file), Some(syntax::canonical_json(root)));
        Ok(Analysis { description, problems, canonical, ..Analysis::default() })
    }

    /// Callers see its skills and its result. The steps are its own affair.
    fn compare(&self, older: &Document, newer: &Document) -> Option<Result<Comparison, Unreadable>> {
        let side = |document| read(document).and_then(|root| Ok((card::skills(&typed(&root)?), root)));
        Some(manifest::compare(side(older), side(newer), |(had, older), (has, newer), into| {
            let lacks = |skills: &[Skill], skill: &Skill| skills.iter().all(|other| other.id != skill.id);
            for skill in had.iter().filter(|skill| lacks(has, skill)) {
                into.broke("/skills", format!("the skill '{:.100}' was removed", skill.id));
            }
            for skill in has.iter().filter(|skill| lacks(had, skill)) {
                into.added("/skills", format!("the skill '{:.100}' was added", skill.id));
            }
            for (field, _) in older["output"].as_object().into_iter().flatten() {
                if newer["output"].get(field).is_none() {
                    into.broke("/output", format!("the field '{field:.100}' of the output was removed"));
                }
            }
            edits::list_unreported(older, newer, into);
        }))
    }
}

/// The JSON Schema for editors.
pub fn schema() -> &'static str {
    static SCHEMA: LazyLock<String> = LazyLock::new(|| format!("{:#}", schemars::schema_for!(File).as_value()));
    &SCHEMA
}

fn read(document: &Document) -> Result<Value, Unreadable> {
    if document.bytes.len() > BYTE_LIMIT {
        return Err(Unreadable::Limit(format!("the workflow is larger than the limit of {} KiB", BYTE_LIMIT >> 10)));
    }
    manifest::read(document, manifest::json_or_yaml(document), "a workflow")
}

fn typed(root: &Value) -> Result<File, Unreadable> {
    serde_path_to_error::deserialize(root).map_err(|error| {
        let segments = error.path().iter().map(|segment| match segment {
            Segment::Seq { index } => format!("/{index}"),
            Segment::Map { key } => format!("/{}", syntax::escape(key)),
            _ => String::new(),
        });
        let message = format!("{:.400}", error.inner().to_string()).replace('`', "'");
        Unreadable::Syntax(Problem::new(segments.collect::<String>(), message))
    })
}
