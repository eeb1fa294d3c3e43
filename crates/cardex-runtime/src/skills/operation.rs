//! The operations, with the JSON Schemas of what they take and give.

use std::str::FromStr;

use cardex_catalog::{Error, Result};
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{answers, arguments};

macro_rules! operations {
    ($($variant:ident = $name:literal -> $answer:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        pub enum Operation {
            $(#[serde(rename = $name)] $variant,)*
        }

        impl Operation {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            /// Its `description` says what the operation does.
            pub fn input_schema(self) -> Value {
                let settings = SchemaSettings::draft2020_12().with_transform(RecursiveTransform(drop_null));
                match self {
                    $(Self::$variant => schema::<arguments::$variant>(settings),)*
                }
            }

            pub fn output_schema(self) -> Value {
                match self {
                    $(Self::$variant => schema::<answers::$answer>(SchemaSettings::draft2020_12()),)*
                }
            }
        }
    };
}

operations! {
    Search = "search" -> Found,
    Get = "get" -> Entry,
    Versions = "versions" -> History,
    Validate = "validate" -> Validated,
    Compare = "compare" -> Compared,
    Render = "render" -> Rendered,
    Publish = "publish" -> Published,
    Delete = "delete" -> Deleted,
}

impl Operation {
    pub fn only_reads(self) -> bool {
        !matches!(self, Self::Publish | Self::Delete)
    }

    pub(super) fn names() -> String {
        Self::ALL.iter().map(|operation| operation.name()).collect::<Vec<_>>().join(", ")
    }
}

impl FromStr for Operation {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let known = Self::ALL.iter().copied().find(|known| known.name() == name);
        known.ok_or_else(|| Error::bad_request(format!("'{name:.80}' is not an operation; use {}", Self::names())))
    }
}

/// Without references, which many models' tool calling does not follow.
fn schema<T: JsonSchema>(mut settings: SchemaSettings) -> Value {
    settings.inline_subschemas = true;
    settings.meta_schema = None;
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.remove("title");
    schema.into()
}

/// An optional argument is simply left out: several models refuse a list of types.
fn drop_null(schema: &mut Schema) {
    if let Some(Value::Array(types)) = schema.get("type") {
        let only = types[0].clone();
        schema.insert("type".into(), only);
    }
    if let Some(Value::Array(choices)) = schema.get_mut("enum") {
        choices.retain(|choice| !choice.is_null());
    }
}
