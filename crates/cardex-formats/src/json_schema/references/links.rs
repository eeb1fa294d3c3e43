//! Finds the target of every `$ref` in a document and in those that it refers to.

use std::collections::HashMap;
use std::rc::Rc;

use percent_encoding::percent_decode_str;
use serde_json::Value;
use url::Url;

use super::walk::{address, pointer, reference_of, visit};
use crate::distinct::distinct;
use crate::problem::MAX_PROBLEMS;
use crate::syntax::{self, MAX_DEPTH};
use crate::{Problem, Referenced, Unreadable};

/// Stands in as the location of a document without `$id`, so that relative names can be joined.
const NOWHERE: &str = "cardex://document/";
/// A longer `$id` is ignored: it would be copied for every reference below it.
const MAX_ID_BYTES: usize = 2048;

/// Referenced documents as trees. One that is not JSON or YAML is left out, so references to it do not resolve.
#[derive(Default)]
pub(crate) struct Parsed<'a>(Vec<(&'a str, Value)>);

impl<'a> Parsed<'a> {
    pub(crate) fn new(references: &[Referenced<'a>]) -> Self {
        let parse = |referenced: &Referenced<'a>| {
            Some((referenced.name, syntax::json_or_yaml(&syntax::text(referenced.bytes).ok()?).ok()?))
        };
        Self(references.iter().filter_map(parse).collect())
    }

    pub(crate) fn documents(&self) -> impl Iterator<Item = &Value> {
        self.0.iter().map(|(_, document)| document)
    }
}

/// Where each `$ref` leads. Values are known by address, so ask about the very values of the documents.
pub(crate) struct Links<'a> {
    pub(in crate::json_schema) root: &'a Value,
    /// The number of values in all the documents, to which limits on work are proportional.
    pub(in crate::json_schema) size: usize,
    targets: HashMap<usize, Target<'a>>,
    /// The objects of the root document that have a `$ref`.
    holders: Vec<&'a Value>,
}

#[derive(Clone, Copy)]
pub(super) struct Target<'a> {
    pub value: &'a Value,
    pub in_root: bool,
}

impl<'a> Links<'a> {
    pub(crate) fn new(root: &'a Value, referenced: &'a Parsed) -> Self {
        let mut index = Index::default();
        let mut size = index.add(root, None);
        let holders = index.holders.iter().map(|(holder, _)| *holder).collect();
        for (name, document) in &referenced.0 {
            size += index.add(document, Some(name));
        }
        let resolve = |(holder, scope): &(&'a Value, Scope<'a>)| Some((address(holder), index.resolve(holder, scope)?));
        Self { root, size, holders, targets: index.holders.iter().filter_map(resolve).collect() }
    }

    /// What the `$ref` of this object leads to.
    pub(crate) fn target(&self, holder: &Value) -> Option<&'a Value> {
        self.located_target(holder).map(|target| target.value)
    }

    pub(super) fn located_target(&self, holder: &Value) -> Option<Target<'a>> {
        self.targets.get(&address(holder)).copied()
    }

    /// The value at the end of a chain of `$ref`, or the value itself if it has none. `None` if there is no end.
    pub(crate) fn follow(&self, mut value: &'a Value) -> Option<&'a Value> {
        for _ in 0..=MAX_DEPTH {
            if reference_of(value).is_none() {
                return Some(value);
            }
            value = self.target(value)?;
        }
        None
    }

    /// Each `$ref` that leaves the root document, once, as it is written.
    pub(crate) fn external_names(&self) -> Vec<String> {
        let leaving = self.holders.iter().filter(|holder| !self.located_target(holder).is_some_and(|to| to.in_root));
        let names = leaving.filter_map(|holder| reference_of(holder));
        let names = names.filter(|name| !name.is_empty() && !name.starts_with('#') && !is_meta_schema(name));
        distinct(names).into_iter().map(String::from).collect()
    }

    /// A problem for each `$ref` of the root document that leads nowhere.
    pub(crate) fn unresolved(&self) -> Vec<Problem> {
        let dangling = |holder: &'a Value| {
            reference_of(holder).filter(|reference| self.target(holder).is_none() && !is_meta_schema(reference))
        };
        let mut problems = Vec::new();
        if self.holders.iter().any(|holder| dangling(holder).is_some()) {
            visit(self.root, |object, trail| {
                if let Some(reference) = dangling(object).filter(|_| problems.len() < MAX_PROBLEMS) {
                    let message = format!("the reference '{reference}' does not resolve");
                    problems.push(Problem::new(pointer(trail) + "/$ref", message));
                }
            });
        }
        problems
    }

    /// Refuses a `$ref` that only ever leads to another, or does so too often.
    pub(crate) fn check_chains(&self) -> Result<(), Unreadable> {
        let chain = |holder: &'a Value| std::iter::successors(Some(holder), |value| self.target(value));
        match self.holders.iter().find(|holder| chain(holder).nth(MAX_DEPTH + 1).is_some()) {
            Some(holder) => Err(Unreadable::Limit(format!(
                "the reference '{}' starts a cycle, or a chain past the limit of {MAX_DEPTH} references",
                reference_of(holder).unwrap_or_default()
            ))),
            None => Ok(()),
        }
    }
}

/// Validators have these built in, so nobody registers them.
fn is_meta_schema(reference: &str) -> bool {
    reference.split_once("://").is_some_and(|(_, rest)| rest.starts_with("json-schema.org/draft"))
}

/// A document, or a part with its own `$id`: what `#` means inside it.
#[derive(Clone)]
struct Scope<'a> {
    resource: Target<'a>,
    base: Option<Rc<Url>>,
}

#[derive(Default)]
struct Index<'a> {
    by_name: HashMap<&'a str, Target<'a>>,
    by_url: HashMap<Url, Target<'a>>,
    anchors: HashMap<(usize, &'a str), &'a Value>,
    holders: Vec<(&'a Value, Scope<'a>)>,
}

impl<'a> Index<'a> {
    fn add(&mut self, document: &'a Value, name: Option<&'a str>) -> usize {
        let whole = Target { value: document, in_root: name.is_none() };
        let location = join(Url::parse(NOWHERE).ok().as_ref(), name.unwrap_or_default());
        if let Some(name) = name {
            self.by_name.entry(name).or_insert(whole);
            self.by_name.entry(split_fragment(name).0).or_insert(whole);
        }
        if let Some(location) = &location {
            self.by_url.entry(location.clone()).or_insert(whole);
        }
        let is_draft4 = document["$schema"].as_str().is_some_and(|uri| uri.contains("draft-04"));
        let id_keyword = if is_draft4 { "id" } else { "$id" };
        let outermost = Scope { resource: whole, base: location.map(Rc::new) };
        let mut scopes: Vec<(usize, Scope)> = Vec::new();
        visit(document, |object, trail| {
            while scopes.pop_if(|(depth, _)| *depth >= trail.len()).is_some() {}
            let mut scope = scopes.last().map_or(&outermost, |(_, scope)| scope).clone();
            let (id, id_anchor) = split_fragment(object[id_keyword].as_str().unwrap_or_default());
            if !id.is_empty()
                && let Some(base) = join(scope.base.as_deref(), id)
            {
                let resource = Target { value: object, ..whole };
                self.by_url.entry(base.clone()).or_insert(resource);
                scope = Scope { resource, base: Some(Rc::new(base)) };
                scopes.push((trail.len(), scope.clone()));
            }
            let anchors = [Some(id_anchor), object["$anchor"].as_str(), object["$dynamicAnchor"].as_str()];
            for anchor in anchors.into_iter().flatten().filter(|anchor| !anchor.is_empty()) {
                self.anchors.insert((address(scope.resource.value), anchor), object);
            }
            if reference_of(object).is_some() {
                self.holders.push((object, scope));
            }
        })
    }

    fn resolve(&self, holder: &Value, scope: &Scope<'a>) -> Option<Target<'a>> {
        let reference = reference_of(holder)?;
        let (name, fragment) = split_fragment(reference);
        let resource = if name.is_empty() {
            scope.resource
        } else {
            let by_url = join(scope.base.as_deref(), name).and_then(|url| self.by_url.get(&url));
            let by_name = self.by_name.get(reference).or_else(|| self.by_name.get(name));
            // A name with a fragment was registered for this very reference.
            *if fragment.is_empty() { by_url.or(by_name) } else { self.by_name.get(reference).or(by_url).or(by_name) }?
        };
        let fragment = percent_decode_str(fragment).decode_utf8().ok()?;
        let value = if fragment.is_empty() || fragment.starts_with('/') {
            resource.value.pointer(&fragment)?
        } else {
            *self.anchors.get(&(address(resource.value), &*fragment))?
        };
        Some(Target { value, ..resource })
    }
}

fn split_fragment(reference: &str) -> (&str, &str) {
    reference.split_once('#').unwrap_or((reference, ""))
}

fn join(base: Option<&Url>, reference: &str) -> Option<Url> {
    let url = Url::options().base_url(base).parse(split_fragment(reference).0).ok()?;
    (url.as_str().len() <= MAX_ID_BYTES).then_some(url)
}
