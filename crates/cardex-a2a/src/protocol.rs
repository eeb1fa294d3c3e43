//! The five pairs of binding and version.

use std::fmt;

use http::HeaderName;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    JsonRpc,
    Rest,
    Grpc,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Protocol {
    JsonRpc,
    Rest,
    Grpc,
    JsonRpc03,
    Rest03,
}

pub(crate) const VERSION_HEADER: HeaderName = HeaderName::from_static("a2a-version");

impl Binding {
    /// As a card spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::JsonRpc => "JSONRPC",
            Self::Rest => "HTTP+JSON",
            Self::Grpc => "GRPC",
        }
    }
}

impl Protocol {
    /// In the order in which a card should list them: some clients enable only the first.
    pub const ALL: [Self; 5] = [Self::JsonRpc, Self::Rest, Self::Grpc, Self::JsonRpc03, Self::Rest03];

    /// What an interface of a card names, if it is one of ours. The messages of 0.2 read as those of 0.3.
    pub fn find(binding: &str, version: &str) -> Option<Self> {
        let version = match major_minor(version) {
            "0.2" => "0.3",
            version => version,
        };
        Self::ALL
            .into_iter()
            .find(|known| known.version() == version && binding.eq_ignore_ascii_case(known.binding().name()))
    }

    pub fn binding(self) -> Binding {
        match self {
            Self::JsonRpc | Self::JsonRpc03 => Binding::JsonRpc,
            Self::Rest | Self::Rest03 => Binding::Rest,
            Self::Grpc => Binding::Grpc,
        }
    }

    pub fn version(self) -> &'static str {
        if self.is_legacy() { "0.3" } else { "1.0" }
    }

    pub fn is_legacy(self) -> bool {
        matches!(self, Self::JsonRpc03 | Self::Rest03)
    }

    pub(crate) fn extensions_header(self) -> HeaderName {
        const CURRENT: HeaderName = HeaderName::from_static("a2a-extensions");
        const LEGACY: HeaderName = HeaderName::from_static("x-a2a-extensions");
        if self.is_legacy() { LEGACY } else { CURRENT }
    }
}

impl fmt::Display for Protocol {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} {}", self.binding().name(), self.version())
    }
}

/// `0.3` of `0.3.0`: a patch release does not change the wire.
pub(crate) fn major_minor(version: &str) -> &str {
    match version.trim() {
        "1" => "1.0",
        version => version.match_indices('.').nth(1).map_or(version, |(second_dot, _)| &version[..second_dot]),
    }
}
