//! Finds the changes that keep a peer built from the older file from talking to one built from the newer.

use std::collections::HashMap;

use super::check::aliases;
use super::model::{Body, Definition, Field, File, Method, Type};
use crate::Comparison;
use crate::idl::{Token, pair_up};
use crate::syntax::MAX_DEPTH;

pub(super) fn compare<'a>(older: &File<'a>, newer: &File<'a>) -> Comparison {
    let mut comparer = Comparer { aliases: [aliases(older), aliases(newer)], found: Comparison::default() };
    for pair in pair_up(&older.definitions, &newer.definitions, |definition| definition.name.text) {
        let path = format!("/{}", pair.key);
        let keyword = pair.older.or(pair.newer).map_or("", |definition| definition.keyword);
        if let Some((old, new)) = pair.both(keyword, &path, &mut comparer.found) {
            comparer.definitions(old, new, &path);
        }
    }
    comparer.found
}

struct Comparer<'f, 'a> {
    aliases: [HashMap<&'a str, &'f Type<'a>>; 2],
    found: Comparison,
}

impl<'a> Comparer<'_, 'a> {
    fn definitions(&mut self, older: &Definition<'a>, newer: &Definition<'a>, path: &str) {
        match (&older.body, &newer.body) {
            (Body::Constant(old), Body::Constant(new)) | (Body::Alias(old), Body::Alias(new)) => {
                self.types(old, new, path)
            }
            (Body::Enum(old), Body::Enum(new)) => self.enum_values(old, new, path),
            (Body::Fields(old), Body::Fields(new)) if older.keyword == newer.keyword => self.fields(old, new, path),
            (Body::Service { extends: was, methods: old }, Body::Service { extends, methods: new }) => {
                for pair in pair_up(*was, *extends, |parent| parent.text) {
                    pair.both("parent service", path, &mut self.found);
                }
                self.methods(old, new, path);
            }
            _ => self.found.broke(path, format!("the definition changed from {} to {}", older.keyword, newer.keyword)),
        }
    }

    fn enum_values(&mut self, older: &[(Token<'a>, i64)], newer: &[(Token<'a>, i64)], owner: &str) {
        for pair in pair_up(older, newer, |value| value.0.text) {
            let path = format!("{owner}/{}", pair.key);
            if let Some(((_, old), (_, new))) = pair.both("value", &path, &mut self.found)
                && old != new
            {
                self.found.broke(path, format!("the number changed from {old} to {new}"));
            }
        }
    }

    fn methods(&mut self, older: &[Method<'a>], newer: &[Method<'a>], owner: &str) {
        for pair in pair_up(older, newer, |method| method.name.text) {
            let path = format!("{owner}/{}", pair.key);
            let Some((old, new)) = pair.both("method", &path, &mut self.found) else { continue };
            if old.is_oneway != new.is_oneway {
                self.found
                    .broke(&path, format!("the method is {} oneway", if new.is_oneway { "now" } else { "no longer" }));
            }
            self.types(&old.result, &new.result, &path);
            self.fields(&old.parameters, &new.parameters, &path);
            self.fields(&old.throws, &new.throws, &format!("{path}/throws"));
        }
    }

    /// Only ids travel, so fields are matched by them.
    fn fields(&mut self, older: &[Field<'a>], newer: &[Field<'a>], owner: &str) {
        let old_ids: HashMap<&str, i64> = older.iter().map(|field| (field.name.text, field.id)).collect();
        for pair in pair_up(older, newer, |field| field.id) {
            let name = pair.newer.or(pair.older).map_or("", |field| field.name.text);
            let path = format!("{owner}/{name}");
            let is_required = |field: Option<&Field>| field.is_some_and(|field| field.is_required);
            let was_here = pair.older.is_some_and(|old| old.name.text == name);
            if let Some(id) = old_ids.get(name).filter(|_| !was_here) {
                self.found.broke(&path, format!("the id of '{name}' changed from {id} to {}", pair.key));
            }
            match (is_required(pair.older), is_required(pair.newer)) {
                (false, true) => self.found.broke(&path, format!("the field '{name}' is now required")),
                (true, false) => self.found.broke(&path, format!("the required field '{name}' may now be absent")),
                _ => {}
            }
            match (pair.older, pair.newer) {
                (Some(old), Some(new)) => {
                    if !was_here {
                        self.found.edited(&path, format!("the field was renamed from '{}'", old.name.text));
                    }
                    self.types(&old.value_type, &new.value_type, &path);
                }
                (Some(_), None) => self.found.added(path, format!("the field '{name}' was removed")),
                (None, _) => self.found.added(path, format!("the field '{name}' was added")),
            }
        }
    }

    fn types(&mut self, older: &Type<'a>, newer: &Type<'a>, path: &str) {
        let mut lookups_left = MAX_DEPTH;
        if !self.are_same(older, newer, &mut lookups_left) {
            let doubt = if lookups_left == 0 {
                format!("; cannot decide within the limit of {MAX_DEPTH} typedefs")
            } else {
                String::new()
            };
            self.found.broke(path, format!("the type changed from {older} to {newer}{doubt}"));
        }
    }

    /// A typedef that both sides name is compared where it is defined.
    fn are_same(&self, older: &Type<'a>, newer: &Type<'a>, lookups_left: &mut usize) -> bool {
        let mut pending = vec![(older, newer)];
        while let Some((old, new)) = pending.pop() {
            let names = [old, new].map(|side| if side.name.text == "byte" { "i8" } else { side.name.text });
            if names[0] == names[1] {
                pending.extend(old.arguments.iter().zip(&new.arguments));
                continue;
            }
            match (self.aliases[0].get(names[0]), self.aliases[1].get(names[1])) {
                (None, None) => return false,
                _ if *lookups_left == 0 => return false,
                (old_target, new_target) => pending.push((old_target.unwrap_or(&old), new_target.unwrap_or(&new))),
            }
            *lookups_left -= 1;
        }
        true
    }
}
