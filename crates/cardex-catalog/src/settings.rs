//! How the catalog behaves.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::records::SINGLE_ROW;
use crate::rules::Rules;
use crate::{Action, Caller, Catalog, Resource, Visibility};

macro_rules! settings {
    ($($(#[doc = $doc:literal])+ $field:ident, $switch:ident = $default:literal, $property:literal;)*) => {
        #[derive(Clone, Debug, Serialize, Deserialize, schemars::JsonSchema)]
        #[serde(default, deny_unknown_fields)]
        pub struct Settings {
            /// The visibility of an agent, MCP server, endpoint or skill without an `apicurio.agent.visibility` label.
            #[schemars(with = "String")]
            pub default_visibility: Visibility,
            /// The level of each rule that holds where no artifact, group or global rule does.
            #[schemars(with = "BTreeMap<String, String>")]
            pub default_rules: Rules,
            /// How much content is kept in memory, in MiB.
            pub content_cache_mib: u64,
            pub limits: Limits,
            $($(#[doc = $doc])+ pub $field: bool,)*
        }

        impl Default for Settings {
            fn default() -> Self {
                Self {
                    default_visibility: Visibility::Entitled,
                    default_rules: Rules::default(),
                    content_cache_mib: 64,
                    limits: Limits::default(),
                    $($field: $default,)*
                }
            }
        }

        /// A setting that is on or off.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Switch {
            $($switch,)*
        }

        impl Switch {
            pub const ALL: &[Self] = &[$(Self::$switch,)*];

            /// Its key in the `[catalog]` section of `cardex.toml`.
            pub fn key(self) -> &'static str {
                match self {
                    $(Self::$switch => stringify!($field),)*
                }
            }

            /// Its name in Apicurio.
            pub fn property(self) -> &'static str {
                match self {
                    $(Self::$switch => $property,)*
                }
            }

            pub fn description(self) -> &'static str {
                match self {
                    $(Self::$switch => concat!($($doc),+).trim(),)*
                }
            }
        }

        impl Settings {
            pub fn is_on(&self, switch: Switch) -> bool {
                match switch {
                    $(Switch::$switch => self.$field,)*
                }
            }

            pub fn set(&mut self, switch: Switch, on: bool) {
                match switch {
                    $(Switch::$switch => self.$field = on,)*
                }
            }
        }
    };
}

settings! {
    /// Deleting a group erases it, with its artifacts.
    erase_groups, EraseGroups = false, "apicurio.rest.deletion.group.enabled";
    /// Deleting an artifact erases it, with its history.
    erase_artifacts, EraseArtifacts = false, "apicurio.rest.deletion.artifact.enabled";
    /// Single versions can be erased.
    erase_versions, EraseVersions = false, "apicurio.rest.deletion.artifact-version.enabled";
    /// The content of a draft can be replaced.
    edit_drafts, EditDrafts = false, "apicurio.rest.mutability.artifact-version-content.enabled";
    /// Drafts pass the rules when they are created, and can be read by id and hash.
    production_drafts, ProductionDrafts = false, "apicurio.rest.draft.production-mode.enabled";
    /// A group appears with its first artifact.
    create_groups, CreateGroups = true, "apicurio.storage.enable-automatic-group-creation";
    /// Every version must be a semantic version.
    require_semver, RequireSemver = false, "apicurio.semver.validation.enabled";
    /// Version 1.2.3 is added to the branches 1.x and 1.2.x.
    semver_branches, SemverBranches = false, "apicurio.semver.branching.enabled";
    /// A version such as v1.2 is read as 1.2.0 for those branches.
    coerce_semver, CoerceSemver = false, "apicurio.semver.branching.coerce";
    /// An OpenAPI document with `info.x-agent-card` gets an Agent Card beside it.
    generate_cards, GenerateCards = false, "apicurio.a2a.openapi-integration.enabled";
    /// A generated Agent Card follows the new versions of its source.
    sync_cards, SyncCards = true, "apicurio.a2a.openapi-integration.sync-on-update.enabled";
    /// Groups, artifacts and rules cannot be changed.
    read_only, ReadOnly = false, "apicurio.storage.read-only.enabled";
    /// Callers who are not signed in can read what is entitled.
    anonymous_read, AnonymousRead = false, "apicurio.auth.anonymous-read-access.enabled";
    /// Everyone who is signed in can read what is entitled, with or without a role.
    authenticated_read, AuthenticatedRead = false, "apicurio.auth.authenticated-read-access.enabled";
    /// An artifact is changed only by its owner or an admin.
    owner_only, OwnerOnly = false, "apicurio.auth.owner-only-authorization";
    /// Writing in a group takes its owner, a grant or an admin.
    limit_group_access, LimitGroupAccess = true, "apicurio.auth.owner-only-authorization.limit-group-access";
}

/// The switches that admins have set at run time, by key. They win over the settings, on every replica.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Overrides(BTreeMap<String, bool>);

impl Catalog {
    /// `None` goes back to what the settings say.
    pub async fn override_switch(&self, caller: &Caller, switch: Switch, on: Option<bool>) -> crate::Result<()> {
        self.administer(caller, move |change| {
            change.reader().require(Action::Administer, Resource::Registry)?;
            let mut overrides = change.view.row::<Overrides>(SINGLE_ROW).cloned().unwrap_or_default();
            if overrides.0.remove(switch.key()) != on {
                overrides.0.extend(on.map(|on| (switch.key().to_owned(), on)));
                change.log("setting.set", switch.key());
                change.log_detail(on.map_or("reset".into(), |on| on.to_string()));
                change.set_row(SINGLE_ROW, Some(overrides));
            }
            Ok(())
        })
        .await
    }
}

/// Ceilings that an operator may set. None is set by default.
#[derive(Clone, Debug, Default, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// Artifacts in the whole catalog.
    pub artifacts: Option<usize>,
    /// Versions in the whole catalog.
    pub versions: Option<usize>,
    /// Versions of one artifact.
    pub versions_per_artifact: Option<usize>,
    /// The size of one document.
    pub content_bytes: Option<usize>,
    /// Labels on one group, artifact or version.
    pub labels: Option<usize>,
    /// The size of a label's key.
    pub label_key_bytes: Option<usize>,
    /// The size of a label's value.
    pub label_value_bytes: Option<usize>,
    /// The length of a name.
    pub name_characters: Option<usize>,
    /// The length of a description.
    pub description_characters: Option<usize>,
}

impl Settings {
    pub(crate) fn overridden(&self, overrides: Option<&Overrides>) -> Self {
        let mut settings = self.clone();
        for &switch in Switch::ALL {
            if let Some(on) = overrides.and_then(|overrides| overrides.0.get(switch.key())) {
                settings.set(switch, *on);
            }
        }
        settings
    }

    pub(crate) fn require_writable(&self) -> crate::Result<()> {
        let refusal = || crate::Error::new(crate::ErrorKind::ReadOnly, "the catalog is read-only (catalog.read_only)");
        if self.read_only { Err(refusal()) } else { Ok(()) }
    }

    /// Refuses `what` unless the switch is on, and says how to turn it on.
    pub(crate) fn require(&self, switch: Switch, what: &str) -> crate::Result<()> {
        if self.is_on(switch) {
            return Ok(());
        }
        let message = format!("{what} is off; catalog.{} ({}) turns it on", switch.key(), switch.property());
        Err(crate::Error::new(crate::ErrorKind::SwitchedOff, message))
    }
}

/// Refuses an amount over a limit that the operator set.
pub(crate) fn within(limit: Option<usize>, amount: usize, key: &str) -> crate::Result<()> {
    match limit {
        Some(limit) if amount > limit => Err(crate::Error::new(
            crate::ErrorKind::LimitExceeded,
            format!("{amount} is over the limit of {limit} that catalog.limits.{key} sets"),
        )),
        _ => Ok(()),
    }
}
