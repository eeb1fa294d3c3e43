//! The facts that a document is found by.

use std::collections::HashSet;

use compact_str::CompactString;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::packed::pieces;

const END: char = '\0';

/// Index keys without repeats; those of one kind are in the document's order.
///
/// Every version's keys are held in memory, so they are one string: for each, a character for its kind, then its value.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct IndexKeys(Box<str>);

/// One searchable fact. Users write it as `<type>:<kind>:<value>`, for example `agent_card:skill:translation`.
#[derive(Deserialize)]
pub(crate) struct Key(pub KeyKind, pub CompactString);

macro_rules! key_kinds {
    ($($variant:ident = $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum KeyKind {
            $(#[serde(rename = $name)] $variant,)*
        }

        impl KeyKind {
            const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

key_kinds! {
    Skill = "skill",
    Capability = "capability",
    InputMode = "inputmode",
    OutputMode = "outputmode",
    ProtocolBinding = "protocolbinding",
    ProtocolVersion = "protocolversion",
    SecurityScheme = "securityscheme",
    Tag = "tag",
    Url = "url",
    Parameter = "parameter",
    ModelId = "modelid",
    Provider = "provider",
    InputProperty = "inputproperty",
    OutputProperty = "outputproperty",
    TemplateId = "templateid",
    Variable = "variable",
    Name = "name",
    Namespace = "namespace",
    Field = "field",
    Property = "property",
    Definition = "definition",
    Message = "message",
    Enum = "enum",
    Service = "service",
    Method = "method",
    Package = "package",
    Path = "path",
    Operation = "operation",
    Schema = "schema",
    Channel = "channel",
    Type = "type",
    Element = "element",
    Tool = "tool",
    License = "license",
    Compatibility = "compatibility",
    Kind = "kind",
    RegistryName = "registryname",
}

impl IndexKeys {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (KeyKind, &str)> {
        pieces(&self.0, END).map(|key| (KeyKind::ALL[usize::from(key.as_bytes()[0] - 1)], &key[1..]))
    }

    pub(crate) fn distinct<'a>(keys: impl ExactSizeIterator<Item = (KeyKind, &'a str)>) -> Self {
        let mut seen = HashSet::with_capacity(keys.len());
        Self::pack(keys.filter(|key| seen.insert(*key)))
    }

    fn pack<'a>(keys: impl Iterator<Item = (KeyKind, &'a str)>) -> Self {
        let mut packed = String::with_capacity(512);
        for (kind, value) in keys {
            packed.push(char::from(kind as u8 + 1));
            packed.extend(value.split(END));
            packed.push(END);
        }
        // A copy, since shrinking in place would keep the whole block.
        Self(packed.as_str().into())
    }
}

impl FromIterator<Key> for IndexKeys {
    fn from_iter<I: IntoIterator<Item = Key>>(keys: I) -> Self {
        Self::distinct(Vec::from_iter(keys).iter().map(|Key(kind, value)| (*kind, value.as_str())))
    }
}

impl Serialize for IndexKeys {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

impl<'de> Deserialize<'de> for IndexKeys {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self::pack(Vec::deserialize(deserializer)?.iter().map(|Key(kind, value)| (*kind, value.as_str()))))
    }
}
