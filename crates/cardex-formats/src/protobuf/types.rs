//! Lists the messages and enums of files, nested ones too, under their full names.

use prost_reflect::prost_types::{DescriptorProto, EnumDescriptorProto, FileDescriptorProto};

#[derive(Default)]
pub(super) struct Types<'a> {
    pub messages: Vec<(String, &'a DescriptorProto)>,
    pub enums: Vec<(String, &'a EnumDescriptorProto)>,
}

impl<'a> Types<'a> {
    pub(super) fn of(files: impl IntoIterator<Item = &'a FileDescriptorProto>) -> Self {
        let mut types = Self::default();
        for file in files {
            types.add(file.package(), &file.message_type, &file.enum_type);
        }
        types
    }

    fn add(&mut self, scope: &str, messages: &'a [DescriptorProto], enums: &'a [EnumDescriptorProto]) {
        self.enums.extend(enums.iter().map(|listed| (qualified(scope, listed.name()), listed)));
        for message in messages {
            let name = qualified(scope, message.name());
            self.messages.push((name.clone(), message));
            self.add(&name, &message.nested_type, &message.enum_type);
        }
    }

    /// Leaves out the messages that the compiler makes up for map fields.
    pub(super) fn written_messages(&self) -> impl Iterator<Item = &(String, &'a DescriptorProto)> {
        let is_map_entry =
            |message: &DescriptorProto| message.options.as_ref().is_some_and(|options| options.map_entry());
        self.messages.iter().filter(move |(_, message)| !is_map_entry(message))
    }
}

pub(super) fn qualified(scope: &str, name: &str) -> String {
    if scope.is_empty() { name.into() } else { format!("{scope}.{name}") }
}
