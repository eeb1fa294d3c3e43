//! Takes a schema apart into the demands that a value must all meet, seeing through `$ref` and `allOf`.

use std::collections::HashSet;

use serde_json::Value;

use super::goal::Node;
use super::kinds::Kinds;
use super::rules::Context;
use crate::json_schema::keywords::shapes_values;
use crate::json_schema::references::reference_of;
use crate::manifest::lenient::Lenient;

const UNEVALUATED: [&str; 2] = ["unevaluatedProperties", "unevaluatedItems"];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Part<'a> {
    /// A schema that is yet to be taken apart.
    Schema(Node<'a>),
    /// The keywords of this object that shape values.
    Keywords(Node<'a>),
    /// The list of an `anyOf`, or of a `oneOf` if exclusive.
    Choice {
        alternatives: Node<'a>,
        exclusive: bool,
    },
    /// The `if`, `then` and `else` of this object.
    Condition(Node<'a>),
    Not(Node<'a>),
    /// An `unevaluated…` keyword and its schema, where the other parts alone say what is evaluated.
    Unevaluated(&'static str, Node<'a>),
    /// A keyword of this object whose effect is not known.
    Opaque(&'static str, Node<'a>),
    /// One case of a given schema: only these kinds of value, or only this value.
    OfKind(Kinds),
    Exactly(Node<'a>),
    /// The schema `false`.
    Nothing,
}

impl<'a> Part<'a> {
    pub(super) fn schema(schema: &'a Value) -> Self {
        Self::Schema(Node(schema))
    }
}

#[derive(Default)]
pub(super) struct Parts<'a> {
    pub parts: Vec<Part<'a>>,
    /// The schema objects that were taken apart, outermost first.
    pub objects: Vec<&'a Value>,
}

impl<'a> Context<'a> {
    pub(super) fn take_apart(&mut self, parts: &[Part<'a>]) -> Parts<'a> {
        let mut found = Parts::default();
        let mut seen = HashSet::new();
        let mut pending: Vec<Part> = parts.iter().rev().copied().collect();
        while let Some(part) = pending.pop() {
            self.spend(1);
            match part {
                _ if !seen.insert(part) => {}
                Part::Schema(Node(Value::Bool(false))) => pending.push(Part::Nothing),
                Part::Schema(Node(schema @ Value::Object(_))) => {
                    found.objects.push(schema);
                    pending.extend(self.parts_of(schema, found.parts.is_empty()).into_iter().rev());
                }
                Part::Schema(_) => {}
                _ => found.parts.push(part),
            }
        }
        let is_conditional = |part: &Part| match part {
            Part::Keywords(schema) => schema.get("dependentSchemas").is_some() || schema.get("contains").is_some(),
            _ => matches!(part, Part::Choice { .. } | Part::Condition(_) | Part::Opaque(..)),
        };
        if found.parts.iter().any(is_conditional) {
            for part in &mut found.parts {
                if let Part::Unevaluated(keyword, holder) = *part {
                    *part = Part::Opaque(keyword, holder);
                }
            }
        }
        found
    }

    fn parts_of(&self, schema: &'a Value, is_outermost: bool) -> Vec<Part<'a>> {
        let node = Node(schema);
        let mut parts = Vec::new();
        if schema.as_object().is_some_and(|members| members.keys().any(|key| shapes_values(key))) {
            parts.push(Part::Keywords(node));
        }
        for keyword in UNEVALUATED.into_iter().filter(|keyword| schema.get(keyword).is_some_and(|rest| rest != true)) {
            parts.push(if is_outermost { Part::Unevaluated(keyword, node) } else { Part::Opaque(keyword, node) });
        }
        if reference_of(schema).is_some() {
            parts.push(self.target(schema).map_or(Part::Opaque("$ref", node), Part::schema));
        }
        let dynamic = ["$dynamicRef", "$recursiveRef"].into_iter().filter(|keyword| schema[keyword].is_string());
        parts.extend(dynamic.map(|keyword| Part::Opaque(keyword, node)));
        parts.extend(schema["allOf"].items().iter().map(Part::schema));
        for (keyword, exclusive) in [("anyOf", false), ("oneOf", true)] {
            if schema[keyword].is_array() {
                parts.push(Part::Choice { alternatives: Node(&schema[keyword]), exclusive });
            }
        }
        parts.extend(schema.get("if").map(|_| Part::Condition(node)));
        parts.extend(schema.get("not").map(|refused| Part::Not(Node(refused))));
        parts
    }
}
