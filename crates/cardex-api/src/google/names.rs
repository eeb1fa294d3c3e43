//! Resource names and URNs, to and from groups and ids without loss.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use cardex_catalog::query::Candidates;
use cardex_catalog::records::Millis;
use cardex_catalog::{ArtifactEntry, ArtifactId, Digest, Error, ErrorKind, GroupId, Reader, Result, Scope, Thing};
use cardex_formats::{ArtifactType, KeyKind};

use crate::http::Call;
use crate::listings;

pub(super) const GLOBAL: &str = "global";
/// As a project or a location.
const ANY: &str = "-";
/// The one publisher. Its name starts that of every skill.
pub(super) const PUBLISHER: &str = "private";

/// The collections whose members are artifacts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Collection {
    Services,
    Agents,
    McpServers,
    Endpoints,
    Skills,
}

/// What `projects/{project}/locations/{location}` stands for.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Place {
    Group(GroupId),
    /// All locations of a project, as its segment is written.
    Project(String),
    Everywhere,
}

/// A group as a project and a location, both fit for a path.
pub(super) struct Parent<'a> {
    pub project: Cow<'a, str>,
    pub location: Cow<'a, str>,
}

impl Collection {
    pub const ALL: [Self; 5] = [Self::Services, Self::Agents, Self::McpServers, Self::Endpoints, Self::Skills];

    pub fn name(self) -> &'static str {
        match self {
            Self::Services => "services",
            Self::Agents => "agents",
            Self::McpServers => "mcpServers",
            Self::Endpoints => "endpoints",
            Self::Skills => "skills",
        }
    }

    pub fn named(name: &str) -> Result<Self> {
        let found = Self::ALL.into_iter().find(|each| each.name() == name);
        found.ok_or_else(|| Error::internal(format_args!("{name} is no collection")))
    }

    /// The one that a request's route is in.
    pub fn of_route(call: &Call) -> Result<Self> {
        Self::named(call.head.uri.path().split('/').nth(6).unwrap_or_default().trim_end_matches(":search"))
    }

    /// The one other than `services` that lists an entry, if any does.
    pub fn of(entry: &ArtifactEntry) -> Option<Self> {
        let is_agent = || entry.description().is_some_and(|own| own.values(KeyKind::Kind).any(|kind| kind == "agent"));
        match entry.scope.artifact_type {
            _ if entry.scope.retired => None,
            ArtifactType::AgentSkill => Some(Self::Skills),
            _ if entry.latest.is_none() => None,
            ArtifactType::AgentCard | ArtifactType::Workflow => Some(Self::Agents),
            ArtifactType::McpServer => Some(Self::McpServers),
            ArtifactType::Endpoint => Some(if is_agent() { Self::Agents } else { Self::Endpoints }),
            _ => None,
        }
    }

    pub fn holds(self, entry: &ArtifactEntry) -> bool {
        let has_service = !matches!(entry.scope.artifact_type, ArtifactType::AgentSkill | ArtifactType::Workflow);
        Self::of(entry).is_some_and(|own| own == self || (self == Self::Services && has_service))
    }

    /// The member with this last segment. Among several groups there must be just one.
    pub fn find<'a>(self, reader: Reader<'a>, place: &Place, segment: &str) -> Result<&'a Arc<ArtifactEntry>> {
        let missing = || Error::not_found(Thing::Artifact, format_args!("{place}/{}/{segment:.200}", self.name()));
        let id = self.id_in(segment).ok_or_else(missing)?;
        let group = match place {
            Place::Group(group) => group.clone(),
            _ => {
                let namesakes = place.narrow(super::subjects::members(reader, self).with_id(&id));
                if namesakes.count() > 1 {
                    let message = format!("several projects or locations have {segment}; use its full name");
                    return Err(Error::new(ErrorKind::Conflict, message));
                }
                namesakes.starting_at(0).next().ok_or_else(missing)?.scope.group.clone()
            }
        };
        match reader.artifact(&group, &id) {
            Ok(entry) if self.holds(entry) => Ok(entry),
            Err(error) if !matches!(error.kind, ErrorKind::NotFound(_)) => Err(error),
            _ => Err(missing()),
        }
    }

    pub fn resource_name(self, group: &GroupId, id: &str) -> String {
        format!("{}/{}/{}", Parent::of(group), self.name(), self.segment(id))
    }

    pub fn urn(self, scope: &Scope) -> String {
        let (Parent { project, location }, id) = (Parent::of(&scope.group), self.segment(&scope.id));
        let kind = match self {
            Self::Skills => return format!("urn:skill:projects-{project}:locations:{location}:{id}"),
            Self::McpServers => "mcp",
            Self::Endpoints => "endpoint",
            Self::Agents | Self::Services => "agent",
        };
        format!("urn:{kind}:projects-{project}:projects:{project}:locations:{location}:agentregistry:services:{id}")
    }

    /// ADK drops a skill unless its name is lower-case words joined by single marks, so any other id is in hex.
    pub fn segment(self, id: &str) -> Cow<'_, str> {
        let is_word = |word: &str| !word.is_empty() && word.bytes().all(is_lower_case_or_digit);
        match self {
            Self::Skills if is_plain(id) || id.split(['.', '_', '-']).all(is_word) => {
                format!("{PUBLISHER}-{id}").into()
            }
            Self::Skills => format!("{PUBLISHER}.{}", hex::encode(id)).into(),
            _ => escape(id),
        }
    }

    pub fn id_in(self, segment: &str) -> Option<ArtifactId> {
        let id = match self {
            Self::Skills => match segment.strip_prefix(PUBLISHER)?.split_at_checked(1)? {
                ("-", id) => id.into(),
                (".", digits) => String::from_utf8(hex::decode(digits).ok()?).ok()?.into(),
                _ => return None,
            },
            _ => unescape(segment),
        };
        id.parse().ok()
    }
}

impl Place {
    pub fn new(project: &str, location: &str) -> Result<Self> {
        Ok(match (project, location) {
            (ANY, _) => Self::Everywhere,
            (_, ANY) => Self::Project(escape(&unescape(project)).into()),
            (_, GLOBAL) => Self::Group(unescape(project).parse()?),
            _ => Self::Group(format!("{}~{}", unescape(project), unescape(location)).parse()?),
        })
    }

    /// Without a location in the route, it is the whole project.
    pub fn of(call: &Call) -> Result<Self> {
        let location = if call.has_param("location") { call.text_param("location")? } else { ANY.into() };
        Self::new(&call.text_param("project")?, &location)
    }

    /// For what is done in one group only.
    pub fn group_of(call: &Call) -> Result<GroupId> {
        let one = Self::of(call)?.group().cloned();
        one.ok_or_else(|| Error::bad_request("this takes one project and one location; '-' stands for all of them"))
    }

    pub fn group(&self) -> Option<&GroupId> {
        if let Self::Group(group) = self { Some(group) } else { None }
    }

    pub fn holds(&self, group: &GroupId) -> bool {
        match self {
            Self::Group(own) => own == group,
            Self::Project(project) => Parent::of(group).project == *project,
            Self::Everywhere => true,
        }
    }

    pub fn narrow<'a>(&self, candidates: Candidates<'a>) -> Candidates<'a> {
        match self {
            Self::Group(group) => candidates.in_group(group),
            Self::Project(_) => candidates.in_groups(|group| self.holds(group)),
            Self::Everywhere => candidates,
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Group(group) => Parent::of(group).fmt(formatter),
            Self::Project(project) => write!(formatter, "projects/{project}/locations/{ANY}"),
            Self::Everywhere => write!(formatter, "projects/{ANY}/locations/{GLOBAL}"),
        }
    }
}

impl<'a> Parent<'a> {
    pub fn of(group: &'a GroupId) -> Self {
        let divided = group.rsplit_once('~').filter(|(project, at)| !project.is_empty() && !matches!(*at, "" | GLOBAL));
        let (project, location) = divided.unwrap_or((group, GLOBAL));
        Self { project: escape(project), location: escape(location) }
    }
}

impl fmt::Display for Parent<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "projects/{}/locations/{}", self.project, self.location)
    }
}

/// Percent-encoding with `~` for `%`, which every client and proxy passes on as it is.
pub(super) fn escape(id: &str) -> Cow<'_, str> {
    match id {
        ANY | "." | ".." => id.bytes().map(|byte| format!("~{byte:02X}")).collect(),
        _ if is_plain(id) => id.into(),
        _ => listings::segment(id).to_string().replace('%', "~").into(),
    }
}

pub(super) fn unescape(segment: &str) -> Cow<'_, str> {
    if !segment.contains('~') {
        return segment.into();
    }
    // No id holds a `%`, so one that is left was a `~` that stood for itself.
    percent_encoding::percent_decode_str(&segment.replace('~', "%")).decode_utf8_lossy().replace('%', "~").into()
}

/// The id that a client chooses for a new resource, in the parameter `name`.
pub(super) fn check_new_id<'a>(name: &str, id: Option<&'a str>) -> Result<&'a str> {
    let fits = |id: &&str| id.len() <= 64 && is_plain(id) && !id.starts_with('-') && !id.ends_with('-');
    let rule = "takes 1 to 64 lower-case letters, digits and hyphens, with no hyphen at an end";
    id.filter(fits).ok_or_else(|| Error::bad_request(format!("{name} {rule}")))
}

/// A UUID that stays the same for a resource, and differs from that of an erased one with its name.
pub(super) fn uid(name: &str, created_on: Millis) -> uuid::Uuid {
    let digest = Digest::of(&[name.as_bytes(), &created_on.to_be_bytes()]);
    uuid::Builder::from_random_bytes(std::array::from_fn(|index| digest.0[index])).into_uuid()
}

fn is_plain(id: &str) -> bool {
    id.bytes().all(|byte| byte == b'-' || is_lower_case_or_digit(byte))
}

fn is_lower_case_or_digit(byte: u8) -> bool {
    byte.is_ascii_lowercase() || byte.is_ascii_digit()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_short_group_and_id_comes_back() {
        let pieces = ["", "a", "-", "~", "/", ".", "2D", GLOBAL];
        for number in 1..8_usize.pow(5) {
            let text: String = (0..5).map(|place| pieces[number / 8_usize.pow(place) % 8]).collect();
            let Ok(group) = text.parse::<GroupId>() else { continue };
            let Parent { project, location } = Parent::of(&group);
            assert_eq!(Place::new(&project, &location).unwrap(), Place::Group(group.clone()));
            for collection in [Collection::Services, Collection::Skills] {
                let segment = collection.segment(&text);
                assert_eq!(collection.id_in(&segment).as_deref(), Some(&*text));
                assert!([&segment, &project, &location].iter().all(|each| !each.contains('/') && *each != ".."));
            }
        }
    }
}
