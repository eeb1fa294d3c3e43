//! Whether every instance of an older schema is also valid under a newer one.

mod content;
mod declarations;
mod model;
mod particle;
mod values;

use std::collections::{HashSet, VecDeque};

use super::schemas::{Schemas, Space, Target};
use super::{NAMESPACE, is_set};
use crate::xml::{self, Node, Sources, Trees, children_named};
use crate::{Comparison, Document, Unreadable};
use model::{Model, Side, Variety};

/// A path grows along a chain of renamed types, and is copied for each element below it.
const MAX_PATH_CHARS: usize = 400;

pub(super) fn compare(older: &Document, newer: &Document) -> Result<Comparison, Unreadable> {
    let (older, newer) = (Sources::decode(older)?, Sources::decode(newer)?);
    let (older, newer) = (older.parse()?, newer.parse()?);
    let (old, new) = (side(&older)?, side(&newer)?);
    let mut judge =
        Judge { old: &old, new: &new, pending: VecDeque::new(), seen: HashSet::new(), out: Comparison::default() };
    judge.inclusions();
    judge.globals();
    while let Some((old, new, path)) = judge.pending.pop_front() {
        judge.types(old, new, &path)?;
    }
    if judge.out.changes.is_empty() && xml::canonical(older.root()) != xml::canonical(newer.root()) {
        judge.out.edited("/", "the schema was edited without changing what it accepts");
    }
    Ok(judge.out)
}

fn side<'a>(trees: &'a Trees) -> Result<Side<'a>, Unreadable> {
    if !trees.root().has_tag_name((NAMESPACE, "schema")) {
        return Err(Unreadable::syntax("the document is not an XML schema"));
    }
    Schemas::gather(trees).map(Side::new)
}

struct Judge<'a> {
    old: &'a Side<'a>,
    new: &'a Side<'a>,
    /// Pairs of types wait here, so that a long chain of elements takes no stack.
    pending: VecDeque<(Target<'a>, Target<'a>, String)>,
    seen: HashSet<(Target<'a>, Target<'a>)>,
    out: Comparison,
}

impl<'a> Judge<'a> {
    fn globals(&mut self) {
        let (old, new) = (&self.old.schemas, &self.new.schemas);
        let (was, is) = (old.namespace_of(old.roots[0]), new.namespace_of(new.roots[0]));
        if was != is {
            return self.out.broke("/", format!("the target namespace changed from '{was}' to '{is}'"));
        }
        // Types go first, so that a change in one is reported under its own name. Groups count where they are used.
        for wanted in [Space::Type, Space::Element, Space::Attribute] {
            let path = |local| format!("/{}[{local}]", wanted.word());
            for &(space, name, before) in old.globals.iter().filter(|global| global.0 == wanted) {
                match new.global(space, name) {
                    None => self.out.broke(path(name.local), format!("the {} was removed", space.word())),
                    Some(after) if space != Space::Type => self.declarations(before, after, &path(name.local)),
                    Some(after) => self.schedule(Target::Declared(before), Target::Declared(after), &path(name.local)),
                }
            }
            for &(space, name, _) in new.globals.iter().filter(|global| global.0 == wanted) {
                if old.global(space, name).is_none() {
                    self.out.added(path(name.local), format!("the {} was added", space.word()));
                }
            }
        }
    }

    /// Judges what is not written out: redefinitions, and schemas that were not supplied.
    fn inclusions(&mut self) {
        let (old, new) = (&self.old.schemas, &self.new.schemas);
        let redefinitions = |schemas: &Schemas<'a>| -> Vec<Node<'a>> {
            let names = &["redefine", "override", "defaultOpenContent"];
            schemas.roots.iter().flat_map(|&root| children_named(root, names)).collect()
        };
        self.same_text(&redefinitions(old), &redefinitions(new), "/", "a redefinition");
        let kept: HashSet<_> = new.roots.iter().flat_map(|&root| super::locations(root)).collect();
        for location in old.missing.iter().filter(|location| !kept.contains(*location)) {
            self.out.broke("/", format!("cannot decide: '{location}' is no longer used, and was not supplied"));
        }
    }

    fn schedule(&mut self, old: Target<'a>, new: Target<'a>, path: &str) {
        // Only declared types can recur. Other pairs are reported at each place that has them.
        let may_recur = matches!((old, new), (Target::Declared(_), Target::Declared(_)));
        if old != new && (!may_recur || self.seen.insert((old, new))) {
            self.pending.push_back((old, new, format!("{path:.MAX_PATH_CHARS$}")));
        }
    }

    fn types(&mut self, old: Target<'a>, new: Target<'a>, path: &str) -> Result<(), Unreadable> {
        if new == Target::Builtin("anyType") {
            self.out.added(path, "the type was widened to anyType");
            return Ok(());
        }
        if let (Target::Declared(before), Target::Declared(after)) = (old, new)
            && is_set(after, "abstract")
            && !is_set(before, "abstract")
        {
            self.out.broke(path, "the type became abstract");
        }
        let (before, after) = (self.old.model(old)?, self.new.model(new)?);
        if before.unknown != after.unknown {
            let name = before.unknown.iter().chain(&after.unknown).next().map_or("", |name| name.local);
            self.out.broke(path, format!("cannot decide: the type changed, and '{name}' was not supplied"));
            return Ok(());
        }
        self.same_text(&before.opaque, &after.opaque, path, "an assertion or other construct that is not judged");
        self.attributes(&before, &after, path);
        self.text_and_elements(before, after, path);
        Ok(())
    }

    fn text_and_elements(&mut self, old: Model<'a>, new: Model<'a>, path: &str) {
        match (&old.value, &new.value) {
            (Some(Variety::Builtin("anyType")), _) => self.out.broke(path, "the type was narrowed from anyType"),
            (Some(_), Some(_)) => self.values(&old, &new, path),
            (Some(_), None) => self.out.broke(path, "the type changed from a simple value to complex content"),
            (None, Some(_)) => self.out.broke(path, "the type changed from complex content to a simple value"),
            (None, None) => {
                self.tightened(
                    !old.mixed,
                    !new.mixed,
                    path,
                    "mixed content is no longer allowed",
                    "content became mixed",
                );
                self.facets(&old, &new, path);
                self.content(old.particles, new.particles, path);
            }
        }
    }

    /// Reports a measure that breaks when it grows and is an addition when it shrinks.
    fn tightened<T: Ord>(&mut self, before: T, after: T, path: &str, grew: &str, shrank: &str) {
        match after.cmp(&before) {
            std::cmp::Ordering::Greater => self.out.broke(path, grew),
            std::cmp::Ordering::Less => self.out.added(path, shrank),
            std::cmp::Ordering::Equal => {}
        }
    }

    fn same_text(&mut self, old: &[Node], new: &[Node], path: &str, what: &str) {
        if !old.iter().map(|&node| xml::canonical(node)).eq(new.iter().map(|&node| xml::canonical(node))) {
            self.out.broke(path, format!("cannot decide: {what} changed"));
        }
    }
}
