//! What policies, quotas and inspection rules say.

use cardex_formats::inspection::Detector;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{check_reference, check_url, require};
use crate::Result;

const LONGEST_WINDOW: u32 = 31 * 86_400;

/// A deny that matches refuses the call. Where any allow policy covers the target, one of them must match.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Policy {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub description: String,
    pub effect: Effect,
    /// Each is `GROUP/ID`, where either may be `*`. None means every entry.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub targets: Vec<String>,
    /// A condition in CEL. Without one, every call matches.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub when: Option<String>,
    /// It decides nothing, and the audit says what it would have done.
    #[serde(default)]
    pub dry_run: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    Allow,
    Deny,
}

/// Limits the rate of calls, how many are under way at once, or both.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Quota {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// Each is `GROUP/ID`, where either may be `*`. None means every entry.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub targets: Vec<String>,
    /// A condition in CEL. Without one, every call counts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub when: Option<String>,
    #[serde(default)]
    pub per: Per,
    /// How many calls may start in one window.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub calls: Option<u32>,
    /// The length of a window.
    #[serde(default = "a_minute")]
    pub seconds: u32,
    /// How many calls may be under way at once. A stream counts until it ends.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub concurrent: Option<u32>,
}

/// Who has a count of their own. A `pair` is one caller with one target.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Per {
    #[default]
    Caller,
    Target,
    Pair,
    All,
}

/// Looks through what is said in a call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Inspection {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// Each is `GROUP/ID`, where either may be `*`. None means every entry.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub targets: Vec<String>,
    /// A condition in CEL. Without one, every call is inspected.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub when: Option<String>,
    #[serde(default)]
    pub direction: Direction,
    /// The built-in patterns to look for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub detect: Vec<Detector>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub inspector: Option<Inspector>,
    pub action: Handling,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    #[default]
    Both,
    Requests,
    Replies,
}

/// What is done about a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Handling {
    Log,
    Redact,
    Block,
}

/// A service that is asked about the texts. If it gives no verdict, the call is refused.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Inspector {
    pub url: String,
    /// Where the server finds a bearer token for it: `env:NAME` or `file:PATH`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub secret: Option<String>,
    /// How long it may take to answer.
    #[serde(default = "five")]
    pub seconds: u32,
}

impl Policy {
    pub(super) fn check(&self) -> Result<()> {
        let is_boundless = self.effect == Effect::Deny && self.targets.is_empty() && self.when.is_none();
        require(!is_boundless, "it would deny every call; if that is meant, give the condition `true`")
    }
}

impl Quota {
    pub(super) fn check(&self) -> Result<()> {
        require(self.calls.or(self.concurrent).is_some(), "it needs `calls`, `concurrent` or both")?;
        require(
            ![self.calls, self.concurrent].contains(&Some(0)),
            "a limit is at least 1; a policy can deny all calls",
        )?;
        require((1..=LONGEST_WINDOW).contains(&self.seconds), "a window takes from 1 second to 31 days")
    }
}

impl Inspection {
    pub(super) fn check(&self) -> Result<()> {
        let Some(Inspector { url, secret, seconds }) = &self.inspector else {
            return require(!self.detect.is_empty(), "it needs `detect`, an `inspector` or both");
        };
        check_url("the inspector's url", url)?;
        secret.as_deref().map(check_reference).transpose()?;
        require((1..=60).contains(seconds), "an inspector gets from 1 to 60 seconds")
    }
}

impl Handling {
    pub fn name(self) -> &'static str {
        ["log", "redact", "block"][self as usize]
    }
}

fn a_minute() -> u32 {
    60
}

fn five() -> u32 {
    5
}
