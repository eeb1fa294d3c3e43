//! Walks the texts of a request or a reply. Ids and push configurations are the protocol's own, and are left alone.

use base64::engine::general_purpose::{GeneralPurpose, NO_PAD};
use base64::prelude::BASE64_STANDARD;
use base64::{Engine, alphabet};
use cardex_a2a::{Artifact, Error, Event, Message, Object, Outcome, Params, Part, Status, Task};
use cardex_formats::syntax;
use serde_json::Value;

/// The shortest number that a pattern could match.
const LONG_NUMBER: u64 = 1_000_000_000_000;
const LENIENT: GeneralPurpose = GeneralPurpose::new(&alphabet::STANDARD, NO_PAD.with_decode_allow_trailing_bits(true));

/// It is given a label to read ahead of a text, and the pieces of that text. It may return pieces to replace them.
pub type Visitor<'a> = dyn FnMut(&str, &[&str]) -> Option<Vec<String>> + 'a;

/// What can be inspected and redacted in place.
pub trait Content: Send {
    fn visit(&mut self, visitor: &mut Visitor);

    /// The bytes in all its texts.
    fn size(&mut self) -> usize {
        let mut bytes = 0;
        self.visit(&mut |_, pieces| {
            bytes += pieces.iter().map(|piece| piece.len()).sum::<usize>();
            None
        });
        bytes
    }
}

/// Visits these fields of each type, and those that the protocol does not define.
macro_rules! objects {
    ($($type:ty: $($field:ident),*;)*) => {
        $(impl Content for $type {
            fn visit(&mut self, visitor: &mut Visitor) {
                $(self.$field.visit(visitor);)*
                self.unknown.visit(visitor);
            }
        })*
    };
}

objects! {
    Message: parts, metadata;
    Artifact: name, description, parts, metadata;
    Status: message;
    Task: status, artifacts, history, metadata;
    cardex_a2a::StatusUpdate: status, metadata;
    cardex_a2a::ArtifactUpdate: artifact, metadata;
    cardex_a2a::SendRequest: message, configuration, metadata;
    cardex_a2a::SendConfiguration: ;
    cardex_a2a::TaskFilter: ;
    cardex_a2a::PushQuery: ;
    cardex_a2a::TaskQuery: metadata;
    cardex_a2a::TaskPage: tasks;
}

/// Visits each item of a list or an option.
macro_rules! collections {
    ($($type:ty),*) => {
        $(impl Content for $type {
            fn visit(&mut self, visitor: &mut Visitor) {
                self.iter_mut().for_each(|item| item.visit(visitor));
            }
        })*
    };
}

collections!(Vec<Message>, Vec<Artifact>, Vec<Task>, Vec<Value>, Option<Object>, Option<Box<Message>>);

impl Content for Params {
    fn visit(&mut self, visitor: &mut Visitor) {
        match self {
            Self::Send(send) | Self::Stream(send) => send.visit(visitor),
            Self::GetTask(query) | Self::CancelTask(query) | Self::Subscribe(query) => query.visit(visitor),
            Self::ListTasks(filter) => filter.visit(visitor),
            Self::GetPush(query) | Self::ListPush(query) | Self::DeletePush(query) => query.visit(visitor),
            Self::GetExtendedCard(unknown) => unknown.visit(visitor),
            Self::CreatePush(_) => {}
        }
    }
}

/// A stream is inspected event by event instead.
impl Content for Outcome {
    fn visit(&mut self, visitor: &mut Visitor) {
        match self {
            Self::Sent(event) => event.visit(visitor),
            Self::Task(task) => task.visit(visitor),
            Self::Tasks(page) => page.visit(visitor),
            Self::Card(card) => card.visit(visitor),
            Self::Stream(_) | Self::Push(_) | Self::Pushes(_) | Self::Deleted {} => {}
        }
    }
}

impl Content for Event {
    fn visit(&mut self, visitor: &mut Visitor) {
        match self {
            Self::Task(task) => task.visit(visitor),
            Self::Message(message) => message.visit(visitor),
            Self::StatusUpdate(update) => update.visit(visitor),
            Self::ArtifactUpdate(update) => update.visit(visitor),
        }
    }
}

impl Content for Error {
    fn visit(&mut self, visitor: &mut Visitor) {
        self.message.visit(visitor);
        self.details.visit(visitor);
    }
}

/// The text parts are read as one text, since the chunks of a stream end up as parts.
impl Content for Vec<Part> {
    fn visit(&mut self, visitor: &mut Visitor) {
        let pieces: Vec<_> = self.iter().filter_map(|part| part.text.as_deref()).collect();
        if !pieces.is_empty()
            && let Some(new) = visitor("", &pieces)
        {
            self.iter_mut().flat_map(|part| &mut part.text).zip(new).for_each(|(text, new)| *text = new);
        }
        for part in self {
            part.data.iter_mut().for_each(|data| data.visit(visitor));
            part.url.iter_mut().chain([&mut part.filename]).for_each(|text| text.visit(visitor));
            part.metadata.visit(visitor);
            part.unknown.visit(visitor);
            if let Some(raw) = &mut part.raw {
                visit_file(raw, visitor);
            }
        }
    }
}

impl Content for String {
    fn visit(&mut self, visitor: &mut Visitor) {
        if let Some(new) = replacement("", self, visitor) {
            *self = new;
        }
    }
}

/// Such as the `params` or `result` of an MCP message.
impl Content for Value {
    fn visit(&mut self, visitor: &mut Visitor) {
        match self {
            Self::String(text) => text.visit(visitor),
            Self::Array(items) => items.visit(visitor),
            Self::Object(fields) => fields.visit(visitor),
            // Protobuf turns every number into a double.
            Self::Number(number) if number.as_f64().is_some_and(|size| size >= LONG_NUMBER as f64) => {
                if let Some(new) = replacement("", number.to_string().trim_end_matches(".0"), visitor) {
                    *self = new.into();
                }
            }
            _ => {}
        }
    }
}

impl Content for Object {
    fn visit(&mut self, visitor: &mut Visitor) {
        let mut renamed = Vec::new();
        for (name, value) in self.iter_mut() {
            renamed.extend(replacement("", name, visitor).map(|new| (name.clone(), new)));
            match value {
                Value::String(text) if names_a_secret(name) => {
                    if let Some(new) = replacement(&format!("{name}: "), text, visitor) {
                        *text = new;
                    }
                }
                // MCP's name for the bytes of a resource.
                Value::String(text) if name == "blob" => {
                    if !visit_file(text, visitor) {
                        text.visit(visitor);
                    }
                }
                _ => value.visit(visitor),
            }
        }
        for (old, new) in renamed {
            let value = self.swap_remove(&old).unwrap_or_default();
            self.insert(new, value);
        }
    }
}

/// Says whether the file is text. Its reader may forgive line breaks, either alphabet and stray bits, so this does too.
fn visit_file(encoded: &mut String, visitor: &mut Visitor) -> bool {
    let digit = |byte: u8| match byte {
        b'+' | b'-' => Some(b'+'),
        b'/' | b'_' => Some(b'/'),
        _ => byte.is_ascii_alphanumeric().then_some(byte),
    };
    let bytes = LENIENT.decode(Vec::from_iter(encoded.bytes().filter_map(digit))).unwrap_or_default();
    let Some(text) = syntax::text(&bytes).ok().filter(|text| !text.is_empty()) else { return false };
    if let Some(new) = replacement("", &text, visitor) {
        *encoded = BASE64_STANDARD.encode(new);
    }
    true
}

fn replacement(label: &str, text: &str, visitor: &mut Visitor) -> Option<String> {
    if text.is_empty() { None } else { visitor(label, &[text])?.pop() }
}

/// A password is known by its name. The tokens of pages and of progress are the protocols' own.
fn names_a_secret(name: &str) -> bool {
    let ends_with = |end: &&str| {
        name.len().checked_sub(end.len()).is_some_and(|at| name.as_bytes()[at..].eq_ignore_ascii_case(end.as_bytes()))
    };
    ["secret", "password", "passwd", "token", "key"].iter().any(ends_with)
        && !["pageToken", "page_token", "progressToken"].iter().any(ends_with)
}
