//! Avro's schema resolution: whether the newer schema can read data written with the older.

use std::collections::{HashMap, HashSet, VecDeque};

use serde_json::Value;

use super::model::{Body, Definition, Field, Kind, Name, Schema, Type, aliases};
use crate::Comparison;

/// Each primitive beside those that can read it, the nearest first.
const PROMOTIONS: [(&str, &[&str]); 5] = [
    ("int", &["long", "float", "double"]),
    ("long", &["float", "double"]),
    ("float", &["double"]),
    ("string", &["bytes"]),
    ("bytes", &["string"]),
];

/// Named types are compared once, from a queue, and their changes have paths that start at the type's name.
pub(super) fn compare<'a>(writer: &Schema<'a>, reader: &Schema<'a>, max_steps: usize) -> Comparison {
    let mut resolver = Resolver {
        writer,
        reader,
        seen: HashSet::new(),
        queue: VecDeque::new(),
        steps: 0,
        found: Comparison::default(),
    };
    resolver.types(&writer.root, &reader.root, "");
    while let Some((written, read)) = resolver.queue.pop_front() {
        if resolver.steps > max_steps {
            let message = format!("cannot decide: the comparison passes its limit of {max_steps} steps");
            resolver.found.broke("", message);
            break;
        }
        resolver.definitions(written, read);
    }
    resolver.found
}

struct Resolver<'s, 'a> {
    writer: &'s Schema<'a>,
    reader: &'s Schema<'a>,
    seen: HashSet<(Name<'a>, Name<'a>)>,
    queue: VecDeque<(&'s Definition<'a>, &'s Definition<'a>)>,
    steps: usize,
    found: Comparison,
}

impl<'a> Resolver<'_, 'a> {
    fn types(&mut self, written: &Type<'a>, read: &Type<'a>, path: &str) {
        let (branches, offered) = (written.branches(), read.branches());
        self.steps += branches.len() + offered.len();
        let exact: HashMap<Name, usize> = offered.iter().map(Type::branch_name).zip(0..).collect();
        let mut inexact = None;
        let mut is_used = vec![false; offered.len()];
        for branch in branches {
            let position = exact.get(&branch.branch_name()).copied().or_else(|| {
                let names = inexact.get_or_insert_with(|| self.other_names(offered));
                nearest(branch, &exact, names)
            });
            match position {
                Some(position) => {
                    is_used[position] = true;
                    self.matched(branch, &offered[position], path);
                }
                None if branches.len() == 1 && offered.len() == 1 => {
                    return self.found.broke(path, format!("the type changed from {branch} to {}", offered[0]));
                }
                None => self.found.broke(path, format!("values of type {branch} can no longer be read")),
            }
        }
        for (branch, _) in offered.iter().zip(is_used).filter(|(_, is_used)| !is_used) {
            self.found.added(path, format!("the type {branch} was added"));
        }
    }

    /// A named branch also reads its aliases, and its own name in any namespace (kept here under none).
    fn other_names(&mut self, offered: &[Type<'a>]) -> HashMap<Name<'a>, usize> {
        let mut names = HashMap::new();
        for (position, branch) in offered.iter().enumerate().rev() {
            if let Kind::Named(name) = branch.kind {
                let aliases = self.reader.definitions.get(name).into_iter().flat_map(Definition::aliases);
                names.extend(aliases.chain([Name { namespace: "", ..name }]).map(|name| (name, position)));
            }
        }
        self.steps += names.len();
        names
    }

    fn matched(&mut self, written: &Type<'a>, read: &Type<'a>, path: &str) {
        match (&written.kind, &read.kind) {
            (Kind::Array(written), Kind::Array(read)) => self.types(written, read, &format!("{path}/items")),
            (Kind::Map(written), Kind::Map(read)) => self.types(written, read, &format!("{path}/values")),
            (&Kind::Named(old), &Kind::Named(new)) if self.seen.insert((old, new)) => {
                match (self.writer.definitions.get(old), self.reader.definitions.get(new)) {
                    (Some(written), Some(read)) => self.queue.push_back((written, read)),
                    (None, None) if old == new => {}
                    _ => self.found.broke(path, format!("cannot decide: {new} is not defined in both versions")),
                }
            }
            (Kind::Primitive(old), Kind::Primitive(new)) => {
                if old != new {
                    self.found.added(path, format!("the type was promoted from {old} to {new}"));
                }
                self.logical_types(written.json, read.json, path);
            }
            _ => {}
        }
    }

    /// The same bytes under another logical type are another value.
    fn logical_types(&mut self, written: &Value, read: &Value, path: &str) {
        let spelled = |json: &Value| match json["logicalType"].as_str()? {
            "decimal" => {
                let digits = |key| json[key].as_u64().unwrap_or(0);
                Some(format!("decimal({}, {})", digits("precision"), digits("scale")))
            }
            name => Some(name.chars().take(64).collect::<String>()),
        };
        match (spelled(written), spelled(read)) {
            (old, new) if old == new => {}
            (Some(old), Some(new)) => self.found.broke(path, format!("the logical type changed from {old} to {new}")),
            (Some(old), None) => self.found.edited(path, format!("the logical type {old} was removed")),
            (None, new) => self.found.added(path, format!("the logical type {} was added", new.unwrap_or_default())),
        }
    }

    fn definitions(&mut self, written: &Definition<'a>, read: &Definition<'a>) {
        let path = format!("/{}", read.name);
        if written.name != read.name {
            self.found.edited(&path, format!("the type was renamed from {}", written.name));
        }
        self.notes(written.json, read.json, &path);
        match (&written.body, &read.body) {
            (Body::Record(old), Body::Record(new)) => self.fields(old, new, &path),
            (Body::Enum(old), Body::Enum(new)) => self.symbols(old, new, read.json["default"].is_string(), &path),
            (Body::Fixed(old), Body::Fixed(new)) if old == new => self.logical_types(written.json, read.json, &path),
            (Body::Fixed(old), Body::Fixed(new)) => {
                self.found.broke(path, format!("the size changed from {old} to {new}"))
            }
            _ => self
                .found
                .broke(path, format!("the type changed from {} to {}", written.json["type"], read.json["type"])),
        }
    }

    fn fields(&mut self, written: &[Field<'a>], read: &[Field<'a>], record: &str) {
        self.steps += written.len() + read.len();
        let by_name: HashMap<&str, &Field> = written.iter().map(|field| (field.name, field)).collect();
        let mut kept = HashSet::new();
        for field in read {
            let (name, path) = (field.name, format!("{record}/{}", field.name));
            match [name].into_iter().chain(aliases(field.json)).find_map(|name| by_name.get(name)) {
                Some(old) => {
                    if !kept.insert(old.name) && old.name != name {
                        self.found.broke(&path, format!("the alias '{}' is read by another field too", old.name));
                        continue;
                    }
                    if old.name != name {
                        self.found.edited(&path, format!("the field was renamed from '{}'", old.name));
                    }
                    self.notes(old.json, field.json, &path);
                    self.types(&old.value_type, &field.value_type, &path);
                }
                None if field.default.is_some() => self.found.added(path, format!("the field '{name}' was added")),
                None => self.found.broke(path, format!("the field '{name}' was added without a default")),
            }
        }
        for Field { name, .. } in written.iter().filter(|field| !kept.contains(field.name)) {
            self.found.added(format!("{record}/{name}"), format!("the field '{name}' was removed"));
        }
    }

    fn symbols(&mut self, written: &[&str], read: &[&str], has_default: bool, path: &str) {
        self.steps += written.len() + read.len();
        let (old, new): (HashSet<_>, HashSet<_>) = (written.iter().collect(), read.iter().collect());
        for symbol in written.iter().filter(|symbol| !new.contains(symbol)) {
            if has_default {
                self.found.added(path, format!("the symbol '{symbol}' was removed, and is read as the default"));
            } else {
                self.found.broke(path, format!("the symbol '{symbol}' was removed, and the enum has no default"));
            }
        }
        for symbol in read.iter().filter(|symbol| !old.contains(symbol)) {
            self.found.added(path, format!("the symbol '{symbol}' was added"));
        }
    }

    fn notes(&mut self, written: &Value, read: &Value, path: &str) {
        for key in ["doc", "default", "aliases", "order"].into_iter().filter(|key| written.get(key) != read.get(key)) {
            self.found.edited(path, format!("'{key}' changed"));
        }
    }
}

/// The branch that reads a type which the reader does not offer under the same name.
fn nearest<'a>(
    written: &Type<'a>,
    exact: &HashMap<Name<'a>, usize>,
    others: &HashMap<Name<'a>, usize>,
) -> Option<usize> {
    let name = written.branch_name();
    let found = match written.kind {
        Kind::Named(_) => others.get(&name).or_else(|| others.get(&Name { namespace: "", ..name })),
        _ => {
            let (_, wider) = PROMOTIONS.iter().find(|(narrow, _)| *narrow == name.simple)?;
            wider.iter().find_map(|simple| exact.get(&Name { simple, ..name }))
        }
    };
    found.copied()
}
