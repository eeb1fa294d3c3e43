//! Whether the clients of an older document still work against a newer one.

mod bodies;
mod pairs;
mod parameters;
mod security;

use std::collections::{HashMap, HashSet, VecDeque};

use serde_json::Value;

use self::pairs::{Pair, paired};
use super::LANGUAGE;
use super::operations::{Budget, Operation, UNRESOLVED, operations, route};
use crate::json_schema::Comparer;
use crate::json_schema::references::{Links, Parsed};
use crate::manifest::lenient::Lenient;
use crate::shorten::shorten;
use crate::syntax::escape;
use crate::{Comparison, Document, Unreadable};

const UNDECIDED: &str = "cannot decide: a reference changed, and its target is missing or was not supplied";

pub(super) fn compare(older: &Document, newer: &Document) -> Result<Comparison, Unreadable> {
    let (old, new) = (LANGUAGE.read(older)?.0, LANGUAGE.read(newer)?.0);
    let referenced = (Parsed::new(older.references), Parsed::new(newer.references));
    let links = (Links::new(&old, &referenced.0), Links::new(&new, &referenced.1));
    links.0.check_chains()?;
    links.1.check_chains()?;
    let mut judge = Judge {
        old: Side { root: &old, links: &links.0 },
        new: Side { root: &new, links: &links.1 },
        schemas: Comparer::new(&links.0, &links.1).declared_properties_only(),
        pending: VecDeque::from([
            (&old["paths"], &new["paths"], Flow::Sent, "/paths".into()),
            (&old["webhooks"], &new["webhooks"], Flow::Received, "/webhooks".into()),
        ]),
        seen_callbacks: HashSet::new(),
        used_schemes: HashSet::new(),
        budget: Budget::default(),
        out: Comparison::default(),
    };
    while let Some((old, new, flow, path)) = judge.pending.pop_front() {
        judge.paths(old, new, flow, &path)?;
    }
    judge.security_schemes();
    judge.wording(&old, &new, &["info", "servers", "host", "basePath", "schemes", "tags"], "");
    if judge.out.changes.is_empty() && old != new {
        judge.out.edited("", "the document was edited without changing its operations");
    }
    Ok(judge.out)
}

/// Which way a message goes, as the client sees it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Flow {
    Sent,
    Received,
}

impl Flow {
    fn opposite(self) -> Self {
        if self == Self::Sent { Self::Received } else { Self::Sent }
    }
}

#[derive(Clone, Copy)]
struct Side<'a> {
    root: &'a Value,
    links: &'a Links<'a>,
}

struct Judge<'a> {
    old: Side<'a>,
    new: Side<'a>,
    schemas: Comparer<'a>,
    /// Maps of path items, and the flow of their requests. Callbacks wait here, since they can hold callbacks.
    pending: VecDeque<(&'a Value, &'a Value, Flow, String)>,
    seen_callbacks: HashSet<(*const Value, *const Value, Flow)>,
    used_schemes: HashSet<&'a str>,
    budget: Budget,
    out: Comparison,
}

impl<'a> Judge<'a> {
    fn paths(&mut self, old: &'a Value, new: &'a Value, flow: Flow, base: &str) -> Result<(), Unreadable> {
        // Braces in a callback hold an expression, not the name of a parameter.
        let key = |operation: &Operation<'a>| {
            (if base == "/paths" { route(operation.path) } else { operation.path.into() }, operation.method)
        };
        let place = |operation: &Operation| format!("{base}/{}/{}", escape(&shorten(operation.path)), operation.method);
        let before = operations(old, self.old.links, &mut self.budget)?;
        let after = operations(new, self.new.links, &mut self.budget)?;
        let by_route: HashMap<_, _> = after.iter().map(|operation| (key(operation), operation)).collect();
        let by_path: HashMap<_, _> =
            after.iter().map(|operation| ((operation.path, operation.method), operation)).collect();
        let unresolved: HashSet<_> =
            after.iter().filter(|each| each.method == UNRESOLVED).map(|each| each.path).collect();
        for was in &before {
            let path = place(was);
            self.budget.visit(&path)?;
            match by_path.get(&(was.path, was.method)).or_else(|| by_route.get(&key(was))) {
                Some(is) if was.method == UNRESOLVED => drop(self.follow(was.value, is.value, &path)),
                Some(is) => self.operation(was, is, flow, &path)?,
                None if unresolved.contains(was.path) => self.out.broke(path, UNDECIDED),
                None => self.out.broke(path, "the operation was removed"),
            }
        }
        let known: HashSet<_> = before.iter().map(key).collect();
        for is in after.iter().filter(|operation| !known.contains(&key(operation))) {
            self.out.added(place(is), "the operation was added");
        }
        Ok(())
    }

    fn operation(
        &mut self,
        old: &Operation<'a>,
        new: &Operation<'a>,
        flow: Flow,
        path: &str,
    ) -> Result<(), Unreadable> {
        self.parameters(old, new, flow, path)?;
        self.request_body(old, new, flow, path)?;
        self.responses(old.value, new.value, flow.opposite(), path)?;
        if flow == Flow::Sent {
            self.security(old.value, new.value, path)?;
        }
        self.callbacks(&old.value["callbacks"], &new.value["callbacks"], flow.opposite(), path)?;
        if new.value["deprecated"] == true && old.value["deprecated"] != true {
            self.out.added(path, "the operation was deprecated");
        }
        self.wording(old.value, new.value, &["operationId", "summary", "description", "tags", "servers"], path);
        Ok(())
    }

    fn callbacks(&mut self, old: &'a Value, new: &'a Value, flow: Flow, path: &str) -> Result<(), Unreadable> {
        for (name, pair) in paired(old.members(), new.members()) {
            let path = format!("{path}/callbacks/{}", escape(&shorten(name)));
            self.budget.visit(&path)?;
            match pair {
                Pair::Removed(_) => self.out.broke(path, "the callback was removed"),
                Pair::Added(_) => self.out.added(path, "the callback was added"),
                Pair::Kept(was, is) => {
                    if let Some((was, is)) = self.follow(was, is, &path)
                        && self.seen_callbacks.insert((was, is, flow))
                    {
                        self.pending.push_back((was, is, flow, path));
                    }
                }
            }
        }
        Ok(())
    }

    /// Follows references on both sides. One that does not resolve is taken as unchanged only if its text is.
    fn follow(&mut self, old: &'a Value, new: &'a Value, path: &str) -> Option<(&'a Value, &'a Value)> {
        match (self.old.links.follow(old), self.new.links.follow(new)) {
            (Some(was), Some(is)) => return Some((was, is)),
            (None, None) if self.old.last_reference(old) == self.new.last_reference(new) => {}
            _ => self.out.broke(path, UNDECIDED),
        }
        None
    }

    /// A missing schema allows anything.
    fn schema(&mut self, old: Option<&'a Value>, new: Option<&'a Value>, flow: Flow, path: &str) {
        static ANYTHING: Value = Value::Bool(true);
        if old.is_none() && new.is_none() {
            return;
        }
        let (old, new) = (old.unwrap_or(&ANYTHING), new.unwrap_or(&ANYTHING));
        match flow {
            Flow::Sent => self.schemas.compare(old, new, path, &mut self.out),
            Flow::Received => self.schemas.compare_output(old, new, path, &mut self.out),
        }
    }

    /// What is sent may not become required, and what is received may not become optional.
    fn requirement(&mut self, old: &Value, new: &Value, flow: Flow, path: &str) {
        match (is_required(old), is_required(new), flow) {
            (false, true, Flow::Sent) => self.out.broke(path, "it became required"),
            (true, false, Flow::Received) => self.out.broke(path, "it became optional"),
            (false, true, Flow::Received) => self.out.added(path, "it became required"),
            (true, false, Flow::Sent) => self.out.added(path, "it became optional"),
            _ => {}
        }
    }

    fn wording(&mut self, old: &Value, new: &Value, names: &[&str], path: &str) {
        for name in names.iter().filter(|name| old.get(name) != new.get(name)) {
            self.out.edited(format!("{path}/{name}"), format!("'{name}' changed"));
        }
    }
}

impl<'a> Side<'a> {
    /// The reference at which a chain stops resolving.
    fn last_reference(self, start: &'a Value) -> Option<&'a Value> {
        let chain = std::iter::successors(Some(start), |holder| self.links.target(holder));
        chain.take(crate::syntax::MAX_DEPTH).last()?.get("$ref")
    }

    /// A member of an operation, or else the document's own.
    fn inherited(self, operation: &'a Value, name: &str) -> &'a Value {
        operation.get(name).unwrap_or(&self.root[name])
    }
}

fn is_required(value: &Value) -> bool {
    value["required"] == true
}
