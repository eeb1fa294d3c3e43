//! Filters: any of the values within a key, and all of the keys.

use cardex_catalog::query::{Candidates, Column, Discovery, Fact, Pattern, SortBy};
use cardex_catalog::records::Millis;
use cardex_catalog::{Error, Reader, Result};
use cardex_formats::ArtifactType::{self, AgentCard, AgentSkill, McpServer};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::entries::{self, CAPABILITIES, Site};
use crate::listings::Time;

const KEYS: &str = "type, publisher, capabilities, tags, identifier, displayName, version, healthy, signed, createdAfter and updatedAfter";
const MAX_VALUES: usize = 100;
const MANY_SCANS: usize = 4;

/// Every media type that the drafts have used, with the type that stands for it here, if any does.
const MEDIA_TYPES: [(&str, Option<ArtifactType>); 12] = [
    ("application/a2a-agent-card+json", Some(AgentCard)),
    ("application/agent-card+json", Some(AgentCard)),
    ("application/mcp-server-card+json", Some(McpServer)),
    ("application/mcp-server+json", Some(McpServer)),
    ("application/agent-skills+zip", Some(AgentSkill)),
    ("application/agent-skills+gzip", Some(AgentSkill)),
    ("application/agent-skills+md", Some(AgentSkill)),
    ("application/ai-skill+md", Some(AgentSkill)),
    ("text/markdown; profile=\"urn:air:agent-skills\"", Some(AgentSkill)),
    ("application/ai-catalog+json", None),
    ("application/ai-registry+json", None),
    ("application/vnd.huggingface.space+json", None),
];

/// The `query` of search and explore.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Query {
    pub text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    filter: Option<Map<String, Value>>,
}

#[derive(Default)]
pub(super) struct Filter(Vec<Clause>);

enum Clause {
    /// Media types as this registry spells them.
    Type(Vec<&'static str>),
    Publisher(Vec<String>),
    Capability(Vec<String>),
    Tag(Vec<String>),
    Identifier(Vec<String>),
    /// In lower case, each a part of the name.
    DisplayName(Vec<String>),
    Version(Vec<String>),
    Healthy(bool),
    Signed(bool),
    CreatedAfter(Millis),
    UpdatedAfter(Millis),
}

impl Query {
    /// Apicurio's clients write `*` for anything.
    pub fn words(&self) -> &str {
        self.text.as_deref().unwrap_or_default().trim().trim_matches('*')
    }

    pub fn filter(&self) -> Result<Filter> {
        let mut filter = Filter::default();
        for (key, value) in self.filter.iter().flatten().filter(|(_, value)| !value.is_null()) {
            let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            let text = |value: &Value| value.as_str().map(Into::into).or(value.as_bool().map(|flag| flag.to_string()));
            let texts = values.iter().map(text).collect::<Option<_>>();
            let malformed =
                || Error::bad_request(format!("the filter '{key:.64}' must be a string or a list of strings"));
            filter.add(key, texts.ok_or_else(malformed)?)?;
        }
        Ok(filter)
    }
}

impl Filter {
    /// `key = 'a,b' AND key > c`. Quotes are optional, and a comma separates alternatives.
    pub fn parse(text: &str) -> Result<Self> {
        let mut filter = Self::default();
        let mut rest = text.trim_start();
        while !rest.is_empty() {
            let expected = |what: &str, at: &str| {
                let position = text[..text.len() - at.len()].chars().count() + 1;
                Error::bad_request(format!("the filter needs {what} at position {position}"))
            };
            let (key, after_key) = rest
                .split_at(rest.find(|letter: char| !letter.is_alphanumeric() && letter != '.').unwrap_or(rest.len()));
            let (after_key, operators): (_, &[_]) =
                (after_key.trim_start(), if key.ends_with("After") { &['=', '>'] } else { &['='] });
            let value = after_key.strip_prefix(operators).ok_or_else(|| expected("'='", after_key))?.trim_start();
            let (values, after_value) = match value.chars().next() {
                Some(quote @ ('\'' | '"')) => {
                    value[1..].split_once(quote).ok_or_else(|| expected("a closing quote", ""))?
                }
                Some(_) => value.split_at(value.to_ascii_uppercase().find(" AND ").unwrap_or(value.len())),
                None => return Err(expected("a value", "")),
            };
            filter.add(key, values.split(',').map(|value| value.trim().into()).collect())?;
            rest = after_value.trim_start();
            if !rest.is_empty() {
                let next = rest
                    .split_at_checked(4)
                    .filter(|(and, next)| and.eq_ignore_ascii_case("AND ") && !next.trim().is_empty());
                rest = next.ok_or_else(|| expected("'AND' and a further condition", rest))?.1.trim_start();
            }
        }
        Ok(filter)
    }

    /// Whether applying it may take time in step with the catalog.
    pub fn may_be_slow(&self) -> bool {
        let scans = |clause: &Clause| match clause {
            Clause::Publisher(_) => MANY_SCANS,
            Clause::DisplayName(parts) => parts.len(),
            Clause::CreatedAfter(_) | Clause::UpdatedAfter(_) => 1,
            _ => 0,
        };
        self.0.iter().map(scans).sum::<usize>() >= MANY_SCANS
    }

    /// The types that can pass, in the order of a manifest.
    pub fn types(&self, site: &Site) -> Vec<ArtifactType> {
        let admits = |clause: &Clause, artifact_type| match clause {
            Clause::Type(wanted) => wanted.contains(&entries::media_type(artifact_type)),
            Clause::Publisher(wanted) => site.has_imports || is_among(&site.publisher, wanted),
            _ => true,
        };
        site.types.iter().copied().filter(|each| self.0.iter().all(|clause| admits(clause, *each))).collect()
    }

    /// The entries of these types that pass the other clauses.
    pub fn candidates<'a>(&self, reader: Reader<'a>, site: &Site, types: &[ArtifactType]) -> Candidates<'a> {
        let all = reader.candidates(&Discovery { any_of_types: types, ..Discovery::default() });
        // To the catalog, no types means every type.
        let found = if types.is_empty() { all.none() } else { all };
        self.0.iter().fold(found, |found, clause| clause.narrow(found, site))
    }

    fn add(&mut self, key: &str, values: Vec<String>) -> Result<()> {
        if values.len() > MAX_VALUES || self.0.len() >= MAX_VALUES {
            return Err(Error::bad_request(format!(
                "a filter is limited to {MAX_VALUES} keys, and as many values for each"
            )));
        }
        let earliest = || {
            values
                .iter()
                .try_fold(Millis::MAX, |earliest, text| Time::parse(key, text).map(|time| earliest.min(time.0)))
        };
        let flag = || match &values[..] {
            [value] if value == "true" || value == "false" => Ok(value == "true"),
            _ => Err(Error::bad_request(format!("the filter '{key}' is true or false"))),
        };
        let is_empty = values.is_empty();
        let clause = match key {
            "type" if !is_empty => Clause::Type(media_types(&values)?),
            "type" => return Ok(()),
            "publisher" | "publisherId" => Clause::Publisher(values),
            "capabilities" => Clause::Capability(values),
            "tags" => Clause::Tag(values),
            "identifier" => Clause::Identifier(values),
            "displayName" => Clause::DisplayName(values.iter().map(|name| name.to_lowercase()).collect()),
            "version" => Clause::Version(values),
            "healthy" => Clause::Healthy(flag()?),
            "signed" => Clause::Signed(flag()?),
            "createdAfter" => Clause::CreatedAfter(earliest()?),
            "updatedAfter" => Clause::UpdatedAfter(earliest()?),
            _ => return Err(Error::bad_request(format!("'{key:.64}' cannot be filtered on; the keys are {KEYS}"))),
        };
        self.0.extend((!is_empty).then_some(clause));
        Ok(())
    }
}

impl Clause {
    fn narrow<'a>(&self, found: Candidates<'a>, site: &Site) -> Candidates<'a> {
        match self {
            Self::Publisher(wanted) if site.has_imports => {
                found.retain(|entry| is_among(site.publisher_of(entry), wanted))
            }
            Self::Type(_) | Self::Publisher(_) => found,
            Self::Capability(names) => {
                found.with_any_key(names.iter().flat_map(|name| CAPABILITIES.map(|kind| (kind, name.as_str()))))
            }
            Self::Tag(tags) => found.with_any_value(tags.iter().map(|tag| match tag.split_once('=') {
                Some((key, value)) => (Fact::Label(key.into()), value),
                None => (Fact::LabelKey, &**tag),
            })),
            Self::Identifier(identifiers) => found.only(identifiers.iter().filter_map(|each| site.named(each))),
            Self::DisplayName(parts) => parts.iter().fold(found.clone().none(), |all, part| {
                all.or(&found.clone().matching(Column::FoldedOwnTitle, &Pattern::substring(part)))
            }),
            // An empty one stands for none in the index.
            Self::Version(wanted) => {
                found.with_any_value(wanted.iter().filter(|each| !each.is_empty()).map(|each| (Fact::Version, &**each)))
            }
            Self::Healthy(up) => found.healthy(*up),
            Self::Signed(signed) => found.signed(*signed),
            Self::CreatedAfter(time) => found.since(SortBy::CreatedOn, time.saturating_add(1)),
            Self::UpdatedAfter(time) => found.since(SortBy::ModifiedOn, time.saturating_add(1)),
        }
    }
}

fn is_among(publisher: &str, wanted: &[String]) -> bool {
    wanted.iter().any(|domain| domain.eq_ignore_ascii_case(publisher))
}

/// A value is any part of a media type, as in Apicurio.
fn media_types(values: &[String]) -> Result<Vec<&'static str>> {
    // An unescaped `+` in a query arrives as a space.
    let is_wanted =
        |known: &str| values.iter().any(|value| known.contains(value) || known.contains(&value.replace(' ', "+")));
    let known: Vec<_> = MEDIA_TYPES.iter().filter(|(known, _)| is_wanted(known)).collect();
    if known.is_empty() {
        let served = [AgentCard, McpServer, AgentSkill].map(entries::media_type).join(", ");
        return Err(Error::bad_request(format!("the filter 'type' names no known media type; use {served}")));
    }
    Ok(known.into_iter().filter_map(|(_, artifact_type)| artifact_type.map(entries::media_type)).collect())
}
