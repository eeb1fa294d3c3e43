//! Rules as they are set, and the ones in force for an artifact.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use crate::ids::quoted;
use crate::records::Artifact;
use crate::{Error, GroupId, Result, View};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RuleType {
    Validity,
    Compatibility,
    Integrity,
    /// What findings in a skill lead to. Unlike the others, it is in force where none is set.
    Scanning,
}

/// The rules set in one place. It holds only levels that exist.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "BTreeMap<RuleType, CompactString>")]
pub struct Rules(BTreeMap<RuleType, CompactString>);

impl RuleType {
    pub const ALL: [Self; 4] = [Self::Validity, Self::Compatibility, Self::Integrity, Self::Scanning];

    pub fn name(self) -> &'static str {
        match self {
            Self::Validity => "VALIDITY",
            Self::Compatibility => "COMPATIBILITY",
            Self::Integrity => "INTEGRITY",
            Self::Scanning => "SCANNING",
        }
    }

    fn levels(self) -> &'static [&'static str] {
        match self {
            Self::Validity => &["NONE", "SYNTAX_ONLY", "FULL"],
            Self::Compatibility => {
                &["NONE", "BACKWARD", "BACKWARD_TRANSITIVE", "FORWARD", "FORWARD_TRANSITIVE", "FULL", "FULL_TRANSITIVE"]
            }
            Self::Integrity => {
                &["NONE", "REFS_EXIST", "ALL_REFS_MAPPED", "NO_DUPLICATES", "NO_CIRCULAR_REFERENCES", "FULL"]
            }
            Self::Scanning => &["NONE", "WARN", "BLOCK"],
        }
    }

    /// The setting in its standard spelling. Only INTEGRITY takes a list.
    fn check(self, config: &str) -> Result<CompactString> {
        let level = |text: &str| self.levels().iter().copied().find(|level| level.eq_ignore_ascii_case(text.trim()));
        let levels: Option<Vec<_>> = config.split(',').take(self.levels().len() + 1).map(level).collect();
        match levels {
            Some(levels) if levels.len() == 1 || (self == Self::Integrity && levels.len() <= self.levels().len()) => {
                Ok(levels.join(",").into())
            }
            _ => Err(Error::bad_request(format!(
                "{} is not a level of {self}; use {}",
                quoted(config),
                self.levels().join(", ")
            ))),
        }
    }
}

impl FromStr for RuleType {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let known = Self::ALL.into_iter().find(|known| known.name().eq_ignore_ascii_case(text));
        known.ok_or_else(|| {
            Error::bad_request(format!(
                "{} is not a rule; use VALIDITY, COMPATIBILITY, INTEGRITY or SCANNING",
                quoted(text)
            ))
        })
    }
}

impl fmt::Display for RuleType {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl Rules {
    pub(crate) const NONE: &Self = &Self(BTreeMap::new());

    pub fn get(&self, rule: RuleType) -> Option<&str> {
        self.0.get(&rule).map(CompactString::as_str)
    }

    pub fn iter(&self) -> impl Iterator<Item = (RuleType, &str)> {
        self.0.iter().map(|(rule, config)| (*rule, config.as_str()))
    }

    pub fn set(&mut self, rule: RuleType, config: &str) -> Result<()> {
        self.0.insert(rule, rule.check(config)?);
        Ok(())
    }

    pub(crate) fn remove(&mut self, rule: RuleType) {
        self.0.remove(&rule);
    }

    /// These rules, and `farther` for each type that these leave open.
    pub(crate) fn or(mut self, farther: &Self) -> Self {
        for (rule, config) in &farther.0 {
            self.0.entry(*rule).or_insert_with(|| config.clone());
        }
        self
    }
}

impl TryFrom<BTreeMap<RuleType, CompactString>> for Rules {
    type Error = Error;

    fn try_from(rules: BTreeMap<RuleType, CompactString>) -> Result<Self> {
        rules.into_iter().map(|(rule, config)| Ok((rule, rule.check(&config)?))).collect::<Result<_>>().map(Self)
    }
}

impl View {
    /// For each type, the nearest rule wins: the artifact's, the group's, the global one, then the default.
    pub(crate) fn rules_in_force(&self, group: &GroupId, artifact: Option<&Artifact>) -> Rules {
        let own = artifact.map(|artifact| artifact.rules.clone()).unwrap_or_default();
        let of_group = self.group(group).map_or(Rules::NONE, |group| &group.rules);
        own.or(of_group).or(self.global_rules()).or(&self.settings().default_rules)
    }
}
