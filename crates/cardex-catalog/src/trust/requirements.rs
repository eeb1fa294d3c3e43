//! What a group requires of a version before it serves it.

use cardex_formats::ArtifactType;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::SignatureState;
use crate::change::Change;
use crate::records::{Artifact, Metadata, State, Version, is_default};
use crate::*;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Requirements {
    /// A new version stays a draft until someone other than its author approves it.
    pub approval: bool,
    /// An Agent Card takes the signature of a trusted signer.
    pub signature: bool,
}

impl View {
    pub(crate) fn requirements(&self, group: &str) -> Requirements {
        self.row(group).copied().unwrap_or_default()
    }

    /// Whether it is a draft that has yet to meet its group's requirements, and so is found only by who names it.
    pub(crate) fn holds_back(&self, entry: &VersionEntry) -> bool {
        entry.version.state == State::Draft && !is_default(&self.requirements(&entry.scope.group))
    }

    pub(crate) fn require_signature(&self, artifact: &Artifact, version: &Version) -> Result<()> {
        if artifact.artifact_type != ArtifactType::AgentCard || !self.requirements(&artifact.group).signature {
            return Ok(());
        }
        let report = self.signature(&version.content.signatures);
        if report.state == SignatureState::Verified {
            return Ok(());
        }
        let name = EntryName::new(&artifact.group, &artifact.id, Some(&version.id));
        let message = format!("group '{}' requires a trusted signature, and {name} {report}", artifact.group);
        Err(Error::new(ErrorKind::RuleViolation, message))
    }

    pub(crate) fn lacks_approval(&self, group: &str, version: &Version) -> bool {
        self.requirements(group).approval && !version.is_approved()
    }
}

impl Reader<'_> {
    pub fn requirements(&self, group: &GroupId) -> Result<Requirements> {
        self.require(Action::Read, Resource::Group(group)).map(|()| self.view.requirements(group))
    }
}

impl Catalog {
    /// What is served already stays so. A group that is missing is made, so that no publisher comes to own it.
    pub async fn set_requirements(&self, caller: &Caller, group: GroupId, requirements: Requirements) -> Result<()> {
        self.write(caller, move |change| {
            change.reader().require(Action::Administer, Resource::Group(&group))?;
            if !is_default(&requirements) && !group.is_default() && change.view.group(&group).is_none() {
                let made = change.new_group(group.clone(), Metadata::default());
                change.put_group(made);
            }
            change.log("requirements.set", &group);
            change.log_detail(format_args!("approval={} signature={}", requirements.approval, requirements.signature));
            change.set_requirements(&group, requirements)
        })
        .await
    }
}

impl Change<'_> {
    pub(crate) fn set_requirements(&mut self, group: &GroupId, requirements: Requirements) -> Result<()> {
        if self.view.requirements(group) != requirements {
            self.reader().require(Action::Administer, Resource::Group(group))?;
            self.set_row(&**group, Some(requirements).filter(|requirements| !is_default(requirements)));
        }
        Ok(())
    }
}
