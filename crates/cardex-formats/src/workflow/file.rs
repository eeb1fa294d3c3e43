//! A workflow as it is written. The JSON Schema for editors is made from these types.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::values::{Entry, Gather, Names, Span, Versions};

/// Calls agents in turn or side by side, and is itself an agent once it is published.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[schemars(rename = "Workflow")]
pub struct File {
    #[serde(rename = "$schema")]
    pub schema: Option<String>,
    pub name: String,
    pub description: Option<String>,
    #[schemars(with = "Option<String>")]
    pub version: Option<Value>,
    /// What its card offers. By default one skill, named after the workflow.
    #[serde(default)]
    pub skills: Vec<Skill>,
    /// How long a run may work without ending or asking its caller. By default 1h.
    pub timeout: Option<Span>,
    /// A step starts once those that it mentions have ended.
    pub steps: Vec<Step>,
    /// The result of a run: a template, or an object of templates. By default the output of the last step that completed.
    pub output: Option<Value>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Skill {
    pub id: String,
    pub name: Option<String>,
    pub description: Option<String>,
    #[serde(default)]
    pub tags: Vec<String>,
    #[serde(default)]
    pub examples: Vec<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Step {
    /// The name of its output in later templates and conditions.
    #[schemars(pattern(r"^[A-Za-z][A-Za-z0-9_]{0,63}$"))]
    pub id: String,
    pub description: Option<String>,
    /// The agent or workflow to call. Give this or `find`.
    pub agent: Option<Entry>,
    /// Chooses among the agents that match, healthy ones first.
    pub find: Option<Find>,
    /// Agents to try, in order, after `agent` or the matches of `find`.
    #[serde(default)]
    pub fallback: Vec<Entry>,
    /// A template, sent as text, or an object of templates, sent as data. By default the caller's own message.
    pub message: Option<Value>,
    /// A stored prompt template to send instead of `message`.
    pub prompt: Option<Entry>,
    /// Templates for the prompt's variables.
    #[serde(default)]
    pub variables: BTreeMap<String, Value>,
    /// A CEL condition. The step is skipped unless it holds.
    pub when: Option<String>,
    /// Steps to wait for, beside those that it mentions.
    #[serde(default, skip_serializing)]
    pub after: Names,
    /// Sends to every match of `find`, and waits for `all`, the `first`, or this many answers.
    pub gather: Option<Gather>,
    /// How many of those calls run at once. By default 100.
    #[schemars(range(min = 1, max = 500))]
    pub concurrency: Option<usize>,
    /// How long each attempt may take. By default 5m.
    pub timeout: Option<Span>,
    /// How many more times each agent is tried.
    #[serde(default)]
    #[schemars(range(max = 10))]
    pub retries: usize,
    /// Whether it may be sent again, or to another agent, after an agent may have acted on it.
    #[serde(default)]
    pub repeatable: bool,
    #[serde(default, skip_serializing)]
    pub on_error: OnError,
    /// The skill whose `outputSchema` checks the output. By default the one that `find` names, or the agent's only one.
    pub skill: Option<String>,
    /// A JSON Schema, model schema or prompt template that checks the output, instead of the skill's.
    pub output_schema: Option<Entry>,
}

/// All filters must hold.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Find {
    /// The groups to look in.
    pub group: Names,
    #[serde(default, skip_serializing)]
    pub skill: Names,
    #[serde(default, skip_serializing)]
    pub tag: Names,
    /// Such as `streaming`, or `streaming:false` for an agent that lacks it.
    #[serde(default, skip_serializing)]
    pub capability: Names,
    #[serde(default, skip_serializing)]
    pub input_mode: Names,
    #[serde(default, skip_serializing)]
    pub output_mode: Names,
    /// A part of its name or id.
    pub name: Option<String>,
    /// Words to search for. The best match comes first.
    pub query: Option<String>,
    #[serde(default)]
    pub labels: BTreeMap<String, String>,
    /// The organization in its card, in any case.
    pub provider: Option<String>,
    /// A range that its latest version is in, such as `^1.2` or `>=2, <4`.
    pub version: Option<Versions>,
    /// Whether its health checks pass.
    pub healthy: Option<bool>,
    /// Whether its card has a trusted signature.
    pub signed: Option<bool>,
}

/// What a failure of the step does to the run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum OnError {
    /// The run fails.
    #[default]
    Stop,
    /// The run goes on, with the cause in `errors.<id>`.
    Continue,
}

impl Step {
    /// The agents that it names, each with its pointer below the step.
    pub fn agents(&self) -> impl Iterator<Item = (String, &Entry)> {
        let others = self.fallback.iter().enumerate().map(|(place, entry)| (format!("fallback/{place}"), entry));
        self.agent.iter().map(|entry| ("agent".into(), entry)).chain(others)
    }

    /// Whether its output is a list of answers, and not one.
    pub fn gives_list(&self) -> bool {
        matches!(self.gather, Some(Gather::All | Gather::Quorum(_)))
    }

    /// The skills that it asks of an agent.
    pub fn skills(&self) -> &[String] {
        match (&self.skill, &self.find) {
            (None, Some(find)) => &find.skill,
            (skill, _) => skill.as_slice(),
        }
    }
}
