//! The small values of a workflow, each of which is checked as it is read.

use std::borrow::Cow;
use std::fmt;
use std::ops::Deref;
use std::time::Duration;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde_json::Value;

use crate::Link;
use crate::manifest::index::link;
use crate::manifest::lenient::Lenient;

const UNITS: [(&str, u64); 4] = [("h", 3_600_000), ("m", 60_000), ("s", 1000), ("ms", 1)];
const SPAN_LIMIT: Duration = Duration::from_secs(24 * 3600);

/// `GROUP/ID[@VERSION]`, with or without `urn:apicurio:` before it.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "Value")]
pub struct Entry(pub Link);

/// One name, or a list of them.
#[derive(Debug, Default, Deserialize)]
#[serde(try_from = "Value")]
pub struct Names(Vec<String>);

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "Value")]
pub struct Span(pub Duration);

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "Value")]
pub enum Gather {
    All,
    First,
    Quorum(usize),
}

#[derive(Debug, Deserialize)]
#[serde(try_from = "Value")]
pub struct Versions(semver::VersionReq);

impl TryFrom<Value> for Entry {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let text = value.as_str().unwrap_or_default();
        link(text.strip_prefix("urn:apicurio:").unwrap_or(text))
            .map(Self)
            .ok_or("expected GROUP/ID or GROUP/ID@VERSION")
    }
}

impl TryFrom<Value> for Names {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let names = value.items().iter().map(|item| item.label().map(String::from));
        names.collect::<Option<_>>().map(Self).ok_or("expected a name or a list of names")
    }
}

impl TryFrom<Value> for Span {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let text = value.as_str().unwrap_or_default();
        let millis = |(unit, each): &(&str, u64)| text.strip_suffix(unit)?.parse::<u64>().ok()?.checked_mul(*each);
        let span = UNITS.iter().find_map(millis).map(Duration::from_millis);
        let span = span.filter(|span| !span.is_zero() && *span <= SPAN_LIMIT);
        span.map(Self).ok_or("expected a time from 1ms to 24h, such as 30s or 5m")
    }
}

impl TryFrom<Value> for Gather {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        match (value.as_str(), value.as_u64()) {
            (Some("all"), _) => Ok(Self::All),
            (Some("first"), _) => Ok(Self::First),
            (_, Some(count @ 1..=500)) => Ok(Self::Quorum(count as usize)),
            _ => Err("expected all, first, or a number of answers from 1 to 500"),
        }
    }
}

impl TryFrom<Value> for Versions {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let range = value.label().and_then(|range| range.parse().ok());
        range.map(Self).ok_or("expected a range of versions, such as ^1.2 or '>=2, <4'")
    }
}

impl Versions {
    /// `2` counts as `2.0.0`. What is no semantic version is in no range.
    pub fn contains(&self, version: &str) -> bool {
        let version = version.trim_start_matches('v');
        let parsed = ["", ".0", ".0.0"].iter().find_map(|rest| format!("{version}{rest}").parse().ok());
        parsed.is_some_and(|version| self.0.matches(&version))
    }
}

impl Deref for Names {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.0
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}/{}", self.0.group, self.0.artifact)?;
        self.0.version.iter().try_for_each(|version| write!(formatter, "@{version}"))
    }
}

impl fmt::Display for Span {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let millis = self.0.as_millis() as u64;
        let (unit, each) = UNITS.into_iter().find(|(_, each)| millis.is_multiple_of(*each)).unwrap_or(UNITS[3]);
        write!(formatter, "{}{unit}", millis / each)
    }
}

impl fmt::Display for Versions {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl fmt::Display for Gather {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::All => formatter.write_str("all"),
            Self::First => formatter.write_str("first"),
            Self::Quorum(count) => count.fmt(formatter),
        }
    }
}

macro_rules! schemas {
    ($($name:ident: $schema:tt,)*) => {
        $(impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!($schema)
            }
        })*
    };
}

schemas! {
    Entry: {"description": "GROUP/ID or GROUP/ID@VERSION", "type": "string", "pattern": r"^[^/\s]+/\S+$"},
    Names: {"type": ["string", "array"], "items": {"type": "string"}},
    Span: {"description": "Such as 500ms, 30s, 5m or 1h", "type": "string", "pattern": "^[0-9]+(ms|s|m|h)$"},
    Gather: {"anyOf": [{"enum": ["all", "first"]}, {"type": "integer", "minimum": 1, "maximum": 500}]},
    Versions: {"type": ["string", "number"]},
}
