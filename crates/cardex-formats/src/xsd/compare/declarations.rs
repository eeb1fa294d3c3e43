//! Compares the declarations of elements and attributes, and wildcards.

use std::collections::{HashMap, HashSet};

use super::Judge;
use super::model::{Model, Side};
use crate::distinct::distinct;
use crate::xml::{self, Name, Node, PlainAttributes, children_named};
use crate::xsd::is_set;
use crate::xsd::schemas::Target;

impl<'a> Judge<'a> {
    /// Compares two uses of an element or attribute, either of which may be a `ref`.
    pub(super) fn uses(&mut self, old: Node<'a>, new: Node<'a>, path: &str) {
        if old.has_plain("ref") && new.has_plain("ref") {
            // The global declarations are compared on their own.
            return self.fixed_and_default(old, new, path);
        }
        match (self.old.declaration(old), self.new.declaration(new)) {
            (Target::Declared(before), Target::Declared(after)) => self.declarations(before, after, path),
            _ => self.out.broke(path, "cannot decide: the declaration is in a schema that was not supplied"),
        }
    }

    pub(super) fn declarations(&mut self, old: Node<'a>, new: Node<'a>, path: &str) {
        let flag = |name| (is_set(old, name), is_set(new, name));
        let (nillable, is_abstract) = (flag("nillable"), flag("abstract"));
        self.tightened(!nillable.0, !nillable.1, path, "it is no longer nillable", "it became nillable");
        self.tightened(is_abstract.0, is_abstract.1, path, "it became abstract", "it is no longer abstract");
        self.fixed_and_default(old, new, path);

        let heads = |side: &Side<'a>, node: Node<'a>| -> HashSet<Name<'a>> {
            let spelled = node.plain("substitutionGroup").unwrap_or_default().split_whitespace();
            spelled.map(|head| side.schemas.name(node, head)).collect()
        };
        if !heads(self.old, old).is_subset(&heads(self.new, new)) {
            self.out.broke(path, "it left a substitution group");
        }
        let blocked = |side: &Side<'a>, node: Node<'a>| {
            node.plain("block").or(side.schemas.schema_of(node).plain("blockDefault")).unwrap_or_default()
        };
        let (was, is) = (blocked(self.old, old), blocked(self.new, new));
        if was != "#all" && is.split_whitespace().any(|kind| !was.contains(kind)) {
            self.out.broke(path, format!("substitutes are now blocked ({is})"));
        }

        let constraints = |node| children_named(node, &["unique", "key", "keyref"]).map(xml::canonical);
        let known: HashSet<_> = constraints(old).collect();
        if constraints(new).any(|constraint| !known.contains(&constraint)) {
            self.out.broke(path, "an identity constraint was added or changed");
        }
        let alternatives = |node| children_named(node, &["alternative"]).collect::<Vec<_>>();
        self.same_text(&alternatives(old), &alternatives(new), path, "a type alternative");
        self.schedule(self.old.type_of(old), self.new.type_of(new), path);
    }

    fn fixed_and_default(&mut self, old: Node, new: Node, path: &str) {
        match (old.plain("fixed"), new.plain("fixed")) {
            (before, Some(after)) if before != Some(after) => {
                self.out.broke(path, format!("the value is now fixed to '{after}'"));
            }
            (Some(_), None) => self.out.added(path, "the value is no longer fixed"),
            _ if old.plain("default") != new.plain("default") => self.out.edited(path, "the default changed"),
            _ => {}
        }
    }

    pub(super) fn attributes(&mut self, old: &Model<'a>, new: &Model<'a>, path: &str) {
        let allowed = |side: &Side<'a>, model: &Model<'a>| {
            let mut by_name: HashMap<_, _> =
                model.attributes.iter().map(|&node| (side.instance_name(node), node)).collect();
            by_name.retain(|_, node| node.plain("use") != Some("prohibited"));
            by_name
        };
        let (before, after) = (allowed(self.old, old), allowed(self.new, new));
        let old_names = old.attributes.iter().map(|&node| self.old.instance_name(node));
        let new_names = new.attributes.iter().map(|&node| self.new.instance_name(node));
        let is_required = |node: Node| node.plain("use") == Some("required");
        for name in distinct(old_names.chain(new_names)) {
            let path = format!("{path}/@{}", name.local);
            match (before.get(&name), after.get(&name)) {
                (Some(&was), Some(&is)) => {
                    self.tightened(
                        is_required(was),
                        is_required(is),
                        &path,
                        "it became required",
                        "it became optional",
                    );
                    self.uses(was, is, &path);
                }
                (Some(_), None) => self.out.broke(path, "the attribute was removed"),
                (None, Some(&is)) if is_required(is) => self.out.broke(path, "a required attribute was added"),
                (None, Some(_)) => self.out.added(path, "an optional attribute was added"),
                (None, None) => {}
            }
        }
        let path = format!("{path}/@*");
        match (old.any_attribute, new.any_attribute) {
            (Some(was), Some(is)) => self.wildcards(was, is, &path),
            (Some(_), None) => self.out.broke(path, "other attributes are no longer allowed"),
            (None, Some(_)) => self.out.added(path, "other attributes are now allowed"),
            (None, None) => {}
        }
    }

    pub(super) fn wildcards(&mut self, old: Node<'a>, new: Node<'a>, path: &str) {
        let strictness = |node: Node| match node.plain("processContents") {
            Some("skip") => 0,
            Some("lax") => 1,
            _ => 2,
        };
        let (stricter, laxer) = ("the wildcard validates more strictly", "the wildcard validates less strictly");
        self.tightened(strictness(old), strictness(new), path, stricter, laxer);

        let namespaces = |node: Node<'a>| -> HashSet<&'a str> {
            node.plain("namespace").unwrap_or("##any").split_whitespace().collect()
        };
        let (before, after) = (namespaces(old), namespaces(new));
        let excludes_more =
            ["notNamespace", "notQName"].iter().any(|&name| new.has_plain(name) && old.plain(name) != new.plain(name));
        if excludes_more || !(after.contains("##any") || before.is_subset(&after)) {
            self.out.broke(path, "the wildcard may no longer allow every namespace that it did");
        } else if before != after {
            self.out.added(path, "the wildcard allows more namespaces");
        }
    }
}
