//! Compares the types and services of two files, and the imported types that they use.

use std::collections::{HashMap, HashSet, VecDeque};

use prost_reflect::prost_types::field_descriptor_proto::Label;
use prost_reflect::prost_types::{DescriptorProto, FieldDescriptorProto, FileDescriptorProto, MethodDescriptorProto};

use super::members::Members;
use super::types::{Types, qualified};
use crate::Comparison;

/// One version: the file itself, and every file that it was compiled with, itself included.
pub(super) struct Version<'a> {
    pub file: &'a FileDescriptorProto,
    pub all_files: Vec<&'a FileDescriptorProto>,
}

pub(super) fn compare(older: &Version, newer: &Version) -> Comparison {
    let mut comparer = Comparer::default();
    let (old, new) = (older.file.package(), newer.file.package());
    if old == new {
        comparer.services(older.file, newer.file);
        comparer.types(older, newer);
    } else {
        comparer
            .found
            .broke("/package", format!("the package changed from '{old}' to '{new}', which renames every type"));
    }
    if older.file.options != newer.file.options || older.file.syntax != newer.file.syntax {
        comparer.found.edited("", "the syntax or the options of the file changed");
    }
    comparer.found
}

#[derive(Default)]
struct Comparer {
    found: Comparison,
    /// Full names of the types that are yet to be compared, with repeats.
    queue: VecDeque<String>,
}

impl Comparer {
    fn types(&mut self, older: &Version, newer: &Version) {
        let own_names = |version: &Version| {
            let own = Types::of([version.file]);
            let messages = own.written_messages().map(|(name, _)| name.clone());
            messages.chain(own.enums.iter().map(|(name, _)| name.clone())).collect::<Vec<_>>()
        };
        let index = |version| {
            let Types { messages, enums } = Types::of(Vec::clone(version));
            (HashMap::<_, _>::from_iter(messages), HashMap::<_, _>::from_iter(enums))
        };
        let ((old_messages, old_enums), (new_messages, new_enums)) = (index(&older.all_files), index(&newer.all_files));
        self.queue.extend(own_names(older));
        let mut seen = HashSet::new();
        while let Some(name) = self.queue.pop_front() {
            if !seen.insert(name.clone()) {
                continue;
            }
            let path = format!("/{name}");
            match (old_messages.get(&name), new_messages.get(&name), old_enums.get(&name), new_enums.get(&name)) {
                (Some(old), Some(new), ..) => self.message(old, new, &path),
                (.., Some(old), Some(new)) => {
                    drop(Members::of_enum(old).compare(&Members::of_enum(new), &path, &mut self.found))
                }
                (Some(_), ..) => self.found.broke(path, format!("the message '{name}' was removed")),
                (.., Some(_), _) => self.found.broke(path, format!("the enum '{name}' was removed")),
                _ => {}
            }
        }
        for name in own_names(newer).iter().filter(|name| !seen.contains(*name)) {
            self.found.added(format!("/{name}"), format!("the type '{name}' was added"));
        }
    }

    fn message(&mut self, older: &DescriptorProto, newer: &DescriptorProto, owner: &str) {
        let matches = Members::of_message(older).compare(&Members::of_message(newer), owner, &mut self.found);
        let added = matches.added.iter().map(|&position| (&newer.field[position], "added"));
        let removed = matches.removed.iter().map(|&position| (&older.field[position], "removed"));
        for (field, verb) in added.chain(removed).filter(|(field, _)| field.label() == Label::Required) {
            self.found.broke(format!("{owner}/{}", field.name()), format!("a required field was {verb}"));
        }
        // For each new oneof, the old one of its first field.
        let mut origins = HashMap::new();
        for (old, new) in matches.kept.into_iter().map(|(old, new)| (&older.field[old], &newer.field[new])) {
            let path = format!("{owner}/{}", old.name());
            self.field(old, new, &path);
            let origin = new.oneof_index.and_then(|oneof| origins.insert(oneof, old.oneof_index));
            if origin.is_some_and(|origin| origin.is_none() || origin != old.oneof_index) {
                self.found.broke(path, "the field now shares a oneof with a field that could be set beside it");
            }
        }
    }

    fn field(&mut self, older: &FieldDescriptorProto, newer: &FieldDescriptorProto, path: &str) {
        let type_of = |field: &FieldDescriptorProto| match field.type_name() {
            "" => field.r#type().as_str_name().trim_start_matches("TYPE_").to_ascii_lowercase(),
            name => name.to_owned(),
        };
        let (old, new) = (type_of(older), type_of(newer));
        if older.type_name.is_some() != newer.type_name.is_some() || !self.is_same_type(&old, &new) {
            self.found.broke(
                path,
                format!("the type changed from {} to {}", old.trim_start_matches('.'), new.trim_start_matches('.')),
            );
        }
        let (old, new) = (label_of(older), label_of(newer));
        if old != new {
            self.found.broke(path, format!("the field changed from {old} to {new}"));
        }
        if older.options != newer.options || older.default_value != newer.default_value {
            self.found.edited(path, "the options of the field changed");
        }
    }

    /// Queues the type if so. Names are as written where imports are missing, so one may lack the other's scope.
    fn is_same_type(&mut self, older: &str, newer: &str) -> bool {
        let extends = |long: &str, short| long.strip_suffix(short).is_some_and(|scope| scope.ends_with('.'));
        let is_same = older == newer || extends(older, newer) || extends(newer, older);
        self.queue.extend(older.strip_prefix('.').filter(|_| is_same).map(String::from));
        is_same
    }

    fn services(&mut self, older: &FileDescriptorProto, newer: &FileDescriptorProto) {
        let (old, new) = (methods(older), methods(newer));
        let offered: HashMap<_, _> = new.iter().map(|(path, method)| (path, *method)).collect();
        for (path, method) in &old {
            let Some(now) = offered.get(path) else {
                self.found.broke(path, format!("the method '{}' was removed", method.name()));
                continue;
            };
            let is_same = self.is_same_type(method.input_type(), now.input_type())
                & self.is_same_type(method.output_type(), now.output_type())
                & (method.client_streaming() == now.client_streaming())
                & (method.server_streaming() == now.server_streaming());
            if !is_same {
                self.found
                    .broke(path, format!("the signature changed from {} to {}", signature(method), signature(now)));
            }
        }
        let known: HashSet<_> = old.iter().map(|(path, _)| path).collect();
        for (path, method) in new.iter().filter(|(path, _)| !known.contains(path)) {
            self.found.added(path, format!("the method '{}' was added", method.name()));
        }
    }
}

fn methods(file: &FileDescriptorProto) -> Vec<(String, &MethodDescriptorProto)> {
    let services = file.service.iter().map(|service| (qualified(file.package(), service.name()), &service.method));
    services
        .flat_map(|(name, methods)| methods.iter().map(move |method| (format!("/{name}/{}", method.name()), method)))
        .collect()
}

fn signature(method: &MethodDescriptorProto) -> String {
    let side = |streams: bool, name: &str| {
        format!("({}{})", if streams { "stream " } else { "" }, name.trim_start_matches('.'))
    };
    format!(
        "{} returns {}",
        side(method.client_streaming(), method.input_type()),
        side(method.server_streaming(), method.output_type())
    )
}

fn label_of(field: &FieldDescriptorProto) -> &'static str {
    match field.label() {
        Label::Required => "required",
        Label::Repeated => "repeated",
        Label::Optional if field.proto3_optional() => "optional",
        Label::Optional => "singular",
    }
}
