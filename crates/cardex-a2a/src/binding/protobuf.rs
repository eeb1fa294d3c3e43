//! Turns ProtoJSON into protobuf and back.

use std::sync::LazyLock;

use prost_reflect::prost::Message;
use prost_reflect::{DescriptorPool, DeserializeOptions, DynamicMessage, MessageDescriptor};
use protox::file::{File, FileResolver, GoogleFileResolver};
use serde::Serialize;
use serde_json::Value;

use super::to_text;
use crate::restore_integers;

const FILES: [(&str, &str); 2] =
    [("a2a.proto", include_str!("../../proto/a2a.proto")), ("status.proto", include_str!("../../proto/status.proto"))];

static POOL: LazyLock<DescriptorPool> = LazyLock::new(|| {
    let mut compiler = protox::Compiler::with_file_resolver(BuiltIn);
    compiler.open_files(FILES.map(|(name, _)| name)).expect("the built-in files compile").descriptor_pool()
});

struct BuiltIn;

impl FileResolver for BuiltIn {
    fn open_file(&self, name: &str) -> Result<File, protox::Error> {
        match FILES.iter().find(|(known, _)| *known == name) {
            Some((_, source)) => File::from_source(name, source),
            None => GoogleFileResolver::new().open_file(name),
        }
    }
}

/// Fields that the message does not define have no number, and are left out.
pub(super) fn encode(message: &str, value: &impl Serialize) -> Result<Vec<u8>, String> {
    let (text, options) = (to_text(value), DeserializeOptions::new().deny_unknown_fields(false));
    let mut json = serde_json::Deserializer::from_slice(&text);
    let message = DynamicMessage::deserialize_with_options(descriptor(message), &mut json, &options);
    message.map(|message| message.encode_to_vec()).map_err(|error| error.to_string())
}

pub(super) fn decode(message: &str, bytes: &[u8]) -> Result<Value, String> {
    let message = DynamicMessage::decode(descriptor(message), bytes).map_err(|error| error.to_string())?;
    let mut tree = serde_json::to_value(message).map_err(|error| error.to_string())?;
    restore_integers(&mut tree);
    Ok(tree)
}

pub(super) fn knows(type_url: &str) -> bool {
    type_url.strip_prefix("type.googleapis.com/").is_some_and(|name| POOL.get_message_by_name(name).is_some())
}

fn descriptor(name: &str) -> MessageDescriptor {
    POOL.get_message_by_name(name).expect("the built-in files define it")
}
