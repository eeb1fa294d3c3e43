//! A workflow's steps and their order, to be drawn.

use cardex_formats::workflow::{Find, Step, Workflow};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "WorkflowGraph")]
pub struct Graph {
    pub name: String,
    pub description: Option<String>,
    /// In the order of the file.
    pub steps: Vec<Node>,
    pub edges: Vec<Edge>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "WorkflowStep")]
pub struct Node {
    pub id: String,
    pub description: Option<String>,
    /// `GROUP/ID[@VERSION]`, if it names one.
    pub agent: Option<String>,
    /// Its query in words, such as `group support, skill translation`.
    pub find: Option<String>,
    pub fallback: Vec<String>,
    pub message: Option<Value>,
    pub prompt: Option<String>,
    pub when: Option<String>,
    /// `all`, `first` or a number.
    pub gather: Option<String>,
}

/// The step `to` waits for the step `from`.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "WorkflowEdge")]
pub struct Edge {
    pub from: String,
    pub to: String,
}

impl Graph {
    pub fn of(workflow: &Workflow) -> Self {
        let steps = &workflow.file.steps;
        let edges = steps.iter().zip(&workflow.plans).flat_map(|(step, plan)| {
            plan.needs.iter().map(|need| Edge { from: steps[*need].id.clone(), to: step.id.clone() })
        });
        let (name, description) = (workflow.file.name.clone(), workflow.file.description.clone());
        Self { name, description, steps: steps.iter().map(node).collect(), edges: edges.collect() }
    }
}

fn node(step: &Step) -> Node {
    Node {
        id: step.id.clone(),
        description: step.description.clone(),
        agent: step.agent.as_ref().map(ToString::to_string),
        find: step.find.as_ref().map(in_words),
        fallback: step.fallback.iter().map(ToString::to_string).collect(),
        message: step.message.clone(),
        prompt: step.prompt.as_ref().map(ToString::to_string),
        when: step.when.clone(),
        gather: step.gather.as_ref().map(ToString::to_string),
    }
}

fn in_words(find: &Find) -> String {
    let flag = |flag: Option<bool>| Vec::from_iter(flag.map(|flag| flag.to_string()));
    let filters: [(&str, &[String]); 13] = [
        ("group", &find.group),
        ("skill", &find.skill),
        ("tag", &find.tag),
        ("capability", &find.capability),
        ("input mode", &find.input_mode),
        ("output mode", &find.output_mode),
        ("name", find.name.as_slice()),
        ("query", find.query.as_slice()),
        ("label", &Vec::from_iter(find.labels.iter().map(|(key, value)| format!("{key}={value}")))),
        ("provider", find.provider.as_slice()),
        ("version", &Vec::from_iter(find.version.as_ref().map(ToString::to_string))),
        ("healthy", &flag(find.healthy)),
        ("signed", &flag(find.signed)),
    ];
    let words = filters.iter().flat_map(|(name, values)| values.iter().map(move |value| format!("{name} {value}")));
    Vec::from_iter(words).join(", ")
}
