//! Checks a tree against its grammar in one pass, and collects problems with their JSON pointers.

use std::collections::HashSet;
use std::fmt::Display;

use serde_json::Value;

use super::grammar::{Kind, Others, Shape};
use super::{Edition, items};
use crate::json_schema::references::Links;
use crate::manifest::lenient::Lenient;
use crate::problem::MAX_PROBLEMS;
use crate::syntax::escape;
use crate::{Problem, Referenced};

pub(crate) struct Walk<'a> {
    pub root: &'a Value,
    pub edition: Edition,
    pub links: &'a Links<'a>,
    /// The supplied documents, by their names without a fragment.
    supplied: HashSet<&'a str>,
    pointer: String,
    problems: Vec<Problem>,
    /// Targets of references wait here, so that a chain of them takes no stack.
    targets: Vec<(&'a str, &'a Value, Shape)>,
    /// Each value that was put in `targets`, with the kind that it was taken for.
    targeted: HashSet<(*const Value, *const Kind)>,
    /// Each referable value, with the kind that it was checked as.
    checked: HashSet<(*const Value, *const Kind)>,
}

impl<'a> Walk<'a> {
    pub(super) fn new(root: &'a Value, edition: Edition, links: &'a Links<'a>, supplied: &[Referenced<'a>]) -> Self {
        Self {
            root,
            edition,
            links,
            supplied: supplied.iter().map(|referenced| without_fragment(referenced.name)).collect(),
            pointer: String::new(),
            problems: Vec::new(),
            targets: Vec::new(),
            targeted: HashSet::new(),
            checked: HashSet::new(),
        }
    }

    /// Checks the targets that the walk has not met as the kind that a reference takes them for.
    pub(super) fn finish(mut self) -> Vec<Problem> {
        while let Some((pointer, target, shape)) = self.targets.pop() {
            pointer.clone_into(&mut self.pointer);
            self.check(target, shape);
        }
        self.problems
    }

    /// Reports a problem at the current place, or at a path of keys below it.
    pub fn report(&mut self, below: &[&str], message: impl Display) {
        if self.problems.len() < MAX_PROBLEMS {
            let path = below.iter().fold(self.pointer.clone(), |path, key| path + "/" + &escape(key));
            self.problems.push(Problem::new(path, message.to_string()));
        }
    }

    pub fn require(&mut self, object: &Value, names: &[&str]) {
        for name in names.iter().filter(|name| object.get(name).is_none()) {
            self.report(&[name], format_args!("'{name}' is required"));
        }
    }

    pub fn exclude(&mut self, object: &Value, one: &str, other: &str) {
        if object.get(one).is_some() && object.get(other).is_some() {
            self.report(&[other], format_args!("'{one}' and '{other}' exclude each other"));
        }
    }

    pub fn check_at(&mut self, key: &str, value: &'a Value, shape: Shape) {
        let length = self.pointer.len();
        self.pointer.extend(["/", &escape(key)]);
        self.check(value, shape);
        self.pointer.truncate(length);
    }

    pub fn check(&mut self, value: &'a Value, allowed: Shape) {
        let shape = self.settle(value, allowed);
        if let Some(expected) = shape.misfit(value) {
            return self.report(&[], format_args!("must be {expected}"));
        }
        match shape {
            Shape::Word(words) if !words.iter().any(|word| value == word) => {
                self.report(&[], format_args!("must be one of: {}", words.join(", ")));
            }
            Shape::List(item) => {
                for (index, value) in items(value).iter().enumerate() {
                    self.check_at(&index.to_string(), value, *item);
                }
            }
            Shape::Map(member) | Shape::Named(member) => {
                for (key, value) in value.members() {
                    if matches!(shape, Shape::Named(_)) && !is_component_name(key) {
                        self.report(&[key], "a name may hold only letters, digits, '.', '-' and '_'");
                    }
                    self.check_at(key, value, *member);
                }
            }
            Shape::Object(kind) => self.check_object(value, kind),
            Shape::Referable(kind) => self.check_referable(value, kind, allowed),
            _ => {}
        }
    }

    /// Picks among alternative shapes.
    fn settle(&self, value: &Value, mut shape: Shape) -> Shape {
        loop {
            let (is_first, first, second) = match shape {
                Shape::Either(first, second) => (first.misfit(value).is_none(), first, second),
                Shape::IfHas(key, first, second) => (value.get(key).is_some(), first, second),
                Shape::Changed(edition, first, second) => (self.edition < edition, first, second),
                _ => return shape,
            };
            shape = if is_first { *first } else { *second };
        }
    }

    fn check_referable(&mut self, value: &'a Value, kind: &'static Kind, allowed: Shape) {
        if !self.checked.insert((value, kind)) {
            return;
        }
        match value.get("$ref") {
            None => return self.check_object(value, kind),
            Some(Value::String(reference)) => self.check_reference(value, reference, kind, allowed),
            Some(_) => self.report(&["$ref"], "must be a string"),
        }
        // What stands beside `$ref` is ignored, unless the kind has it as one field among others.
        if kind.fields_in(self.edition).any(|field| field.name == "$ref") {
            self.check_object(value, kind);
        }
    }

    /// A reference to a document that was not supplied is left to the INTEGRITY rule.
    fn check_reference(&mut self, holder: &'a Value, reference: &'a str, kind: &'static Kind, allowed: Shape) {
        let pointer = reference.strip_prefix('#');
        // Tools differ on whether `#` below an `$id` still means the whole document, so both readings pass.
        match (self.links.target(holder).or_else(|| self.root.pointer(pointer?)), pointer) {
            (Some(target), Some(pointer)) if pointer.starts_with('/') && self.targeted.insert((target, kind)) => {
                self.targets.push((pointer, target, allowed))
            }
            (None, _) if pointer.is_some() || self.supplied.contains(without_fragment(reference)) => {
                self.report(&["$ref"], format_args!("the reference '{reference}' does not resolve"));
            }
            _ => {}
        }
    }

    fn check_object(&mut self, object: &'a Value, kind: &'static Kind) {
        for (key, value) in object.members() {
            match (kind.fields_in(self.edition).find(|field| field.name == key), &kind.others) {
                (Some(field), _) => self.check_at(key, value, field.shape),
                (None, _) if key.starts_with("x-") => {}
                (None, Others::Ignored) => {}
                (None, Others::Keyed { accepts, shape, .. }) if accepts(key) => self.check_at(key, value, *shape),
                (None, Others::Keyed { expected, .. }) => {
                    self.report(&[key], format_args!("'{key}' is not {expected}"))
                }
                (None, Others::Refused) => self.report(&[key], format_args!("'{key}' is not a field of {}", kind.name)),
            }
        }
        for field in kind.fields_in(self.edition).filter(|field| field.required) {
            self.require(object, &[field.name]);
        }
        if let Some(rule) = kind.rule {
            rule(self, object);
        }
    }
}

fn without_fragment(reference: &str) -> &str {
    reference.split_once('#').map_or(reference, |(name, _)| name)
}

fn is_component_name(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_".contains(&byte))
}
