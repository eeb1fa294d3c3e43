//! The fields by which entries are filtered.

use cardex_catalog::health::HealthState;
use cardex_catalog::query::{Candidates, Discovery, SortBy};
use cardex_catalog::records::Millis;
use cardex_catalog::trust::SignatureState;
use cardex_catalog::{ArtifactEntry, Reader};
use cardex_formats::ArtifactType::{AgentCard, AgentSkill, Endpoint, McpServer};
use cardex_formats::{KeyKind, Part};

use super::names::{Collection, Parent};
use super::query::Kind::{Choice, Items, Map, Text, Time};
use super::query::{Field, Index, Record};
use super::{skills, views};

macro_rules! fields {
    ($($own:expr),* $(,)?) => {
        &[
            Field::searched("displayName", Text, Index::Title),
            Field::searched("description", Text, Index::Prose),
            $($own,)*
            Field::searched("name", Text, Index::Identity),
            Field::indexed("labels", Map, Index::Labels),
            Field::indexed("attributes", Map, Index::Absent),
            Field::indexed("healthy", Choice(&["true", "false"]), Index::Health),
            Field::indexed("signed", Choice(&["true", "false"]), Index::Signature),
            Field::indexed("createTime", Time, Index::Stamp(SortBy::CreatedOn)),
            Field::indexed("updateTime", Time, Index::Stamp(SortBy::ModifiedOn)),
        ]
    };
}

const VERSION: Field = Field::indexed("version", Text, Index::Version);
const URL: Field = Field::indexed("interfaces.url", Text, Index::Urls);
const BINDING: Field = Field::indexed("interfaces.protocolBinding", Choice(&views::BINDINGS), Index::Binding);
/// Google's own example of a filter has this name for the binding.
const TRANSPORT: Field = Field::indexed("interfaces.transport", BINDING.kind, Index::Binding);

const SERVICE: &[Field] = fields![URL, BINDING, Field::indexed("registryResource", Text, Index::Identity)];
const ENDPOINT: &[Field] =
    fields![Field::searched("endpointId", Text, Index::Identity), VERSION, URL, BINDING, TRANSPORT];
const AGENT: &[Field] = fields![
    Field::searched("skills.id", Items, Index::Key(KeyKind::Skill)),
    Field::searched("skills.name", Text, Index::Prose),
    Field::searched("skills.description", Text, Index::Prose),
    Field::searched("skills.tags", Items, Index::Key(KeyKind::Tag)),
    Field::searched("skills.examples", Text, Index::Prose),
    Field::searched("agentId", Text, Index::Identity),
    Field::indexed("protocols.type", Choice(&views::PROTOCOLS), Index::Protocol),
    Field::indexed("protocols.protocolVersion", Items, Index::ProtocolVersion),
    Field::indexed("protocols.interfaces.url", Text, Index::Urls),
    Field::indexed("protocols.interfaces.protocolBinding", BINDING.kind, Index::Binding),
    Field::indexed("location", Text, Index::Location),
    VERSION,
];
const MCP_SERVER: &[Field] = fields![
    Field::searched("tools.name", Items, Index::Key(KeyKind::Tool)),
    Field::searched("tools.description", Text, Index::Prose),
    Field::searched("mcpServerId", Text, Index::Identity),
    URL,
    BINDING,
];
const SKILL: &[Field] = fields![
    Field::searched("frontmatter.name", Text, Index::Names),
    Field::searched("frontmatter.description", Text, Index::Prose),
    Field::searched("frontmatter.compatibility", Text, Index::Prose),
    Field::searched("frontmatter.license", Text, Index::Prose),
    Field::searched("skillId", Text, Index::Identity),
    Field::indexed("publisher", Text, Index::Publisher),
    Field::new("state", Choice(&skills::STATES)),
    Field::new("targetState", Choice(&skills::TARGET_STATES)),
];

/// An entry as a member of a collection. Nothing here needs its content.
pub(super) struct Member<'a> {
    pub reader: Reader<'a>,
    pub collection: Collection,
    pub entry: &'a ArtifactEntry,
}

pub(super) fn fields(collection: Collection) -> &'static [Field] {
    match collection {
        Collection::Services => SERVICE,
        Collection::Agents => AGENT,
        Collection::McpServers => MCP_SERVER,
        Collection::Endpoints => ENDPOINT,
        Collection::Skills => SKILL,
    }
}

/// In every group.
pub(super) fn members(reader: Reader<'_>, collection: Collection) -> Candidates<'_> {
    let of = |any_of_types| reader.candidates(&Discovery { any_of_types, ..Discovery::default() });
    let endpoints = |kind| of(&[Endpoint]).with_any_key([(KeyKind::Kind, kind)]);
    match collection {
        Collection::Services => reader.candidates(&Discovery {
            any_of_types: &[AgentCard, McpServer, Endpoint],
            without: vec![(KeyKind::Kind, cardex_formats::workflow::KIND)],
            ..Discovery::default()
        }),
        Collection::Agents => of(&[AgentCard]).or(&endpoints("agent")),
        Collection::McpServers => of(&[McpServer]),
        Collection::Endpoints => endpoints("endpoint"),
        Collection::Skills => reader.live(AgentSkill),
    }
}

impl Record for Member<'_> {
    fn any(&self, field: &str, key: &str, passes: &dyn Fn(&str) -> bool) -> bool {
        let Self { reader, collection, entry } = *self;
        let (scope, own) = (&entry.scope, entry.description());
        let optional = |text: Option<&str>| passes(text.unwrap_or_default());
        let any_part = |test: &dyn Fn(Part) -> bool| own.is_some_and(|own| own.parts.iter().any(test));
        let any_key = |kind| own.is_some_and(|own| own.values(kind).any(passes));
        let interfaces = || views::interfaces_of(collection, entry).iter();
        match field.strip_prefix("protocols.").unwrap_or(field) {
            "name" => passes(&collection.resource_name(&scope.group, &scope.id)),
            "agentId" | "mcpServerId" | "endpointId" | "skillId" => passes(&collection.urn(scope)),
            "registryResource" => optional(views::registry_resource(entry).as_deref()),
            "displayName" => optional(views::texts(collection, entry).0),
            "description" => optional(views::texts(collection, entry).1),
            "version" => optional(own.and_then(|own| own.version.as_deref())),
            "location" => passes(&Parent::of(&scope.group).location),
            "labels" if key.is_empty() => entry.artifact.metadata.labels.keys().any(|key| passes(key)),
            "labels" => entry.artifact.metadata.labels.get(key).is_some_and(|value| passes(value)),
            "type" => passes(views::protocol(scope.artifact_type)),
            "protocolVersion" => interfaces().any(|each| passes(&each.protocol_version)),
            "interfaces.url" => interfaces().any(|each| passes(&each.url)),
            "interfaces.protocolBinding" | "interfaces.transport" => {
                interfaces().any(|each| optional(views::binding(&each.protocol_binding)))
            }
            "skills.id" => any_key(KeyKind::Skill),
            "skills.tags" => any_key(KeyKind::Tag),
            "tools.name" => any_key(KeyKind::Tool),
            "skills.name" => any_part(&|part| passes(part.name)),
            "skills.description" | "tools.description" => any_part(&|part| passes(part.description)),
            "skills.examples" => any_part(&|part| part.examples.into_iter().any(passes)),
            "frontmatter.name" => optional(own.and_then(|own| own.name.as_deref())),
            "frontmatter.description" => optional(own.and_then(|own| own.text.as_deref())),
            "frontmatter.license" => any_key(KeyKind::License),
            "frontmatter.compatibility" => any_key(KeyKind::Compatibility),
            "publisher" => passes(&super::places::publisher_name(&Parent::of(&scope.group))),
            "state" => passes(skills::STATES[reader.stage(entry) as usize]),
            "targetState" => passes(skills::TARGET_STATES[reader.stage(entry) as usize]),
            "healthy" => match reader.health_state(entry) {
                HealthState::Unknown => false,
                state => passes(&state.is_up().to_string()),
            },
            "signed" => passes(&(reader.signature_state(entry) == SignatureState::Verified).to_string()),
            // Google fills in `attributes` only for what runs in its cloud.
            _ => false,
        }
    }

    fn time(&self, field: &str) -> Option<Millis> {
        let stamps = &self.entry.artifact.stamps;
        Some(if field == "createTime" { stamps.created_on } else { stamps.modified_on })
    }
}
