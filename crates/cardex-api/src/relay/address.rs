//! What a caller names: an agent, or a skill in a group.

use std::borrow::Cow;

use cardex_catalog::{EntryName, Error, GroupId, Result};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
const SKILL_BYTES: usize = 512;

pub(crate) enum Address {
    Agent(EntryName),
    Skill(GroupId, String),
}

impl Address {
    pub fn skill(group: GroupId, skill: &str) -> Result<Self> {
        match skill.len() {
            1..=SKILL_BYTES => Ok(Self::Skill(group, skill.into())),
            _ => Err(Error::bad_request(format!("the id of a skill takes 1 to {SKILL_BYTES} bytes"))),
        }
    }

    /// The reverse of [`Self::tenant`].
    pub fn of_tenant(tenant: &str) -> Result<Self> {
        let segments: Vec<_> =
            tenant.split('/').map(|segment| percent_decode_str(segment).decode_utf8_lossy()).collect();
        let agent = |group: &str, id: &str, version: Option<&str>| {
            let version = version.map(str::parse).transpose()?;
            Ok(Self::Agent(EntryName { group: group.parse()?, artifact: id.parse()?, version }))
        };
        match Vec::from_iter(segments.iter().map(Cow::as_ref))[..] {
            ["agents", group, id] => agent(group, id, None),
            ["agents", group, id, "versions", version] => agent(group, id, Some(version)),
            ["skills", group, skill] => Self::skill(group.parse()?, skill),
            _ => Err(Error::bad_request("a tenant is agents/GROUP/ID[/versions/VERSION] or skills/GROUP/SKILL")),
        }
    }

    /// Its path below `/gateway/`, which is its tenant on gRPC.
    pub fn tenant(&self) -> String {
        let segment = |text: &str| utf8_percent_encode(text, RESERVED).to_string();
        match self {
            Self::Agent(EntryName { group, artifact, version }) => {
                let pin = version.as_ref().map(|version| format!("/versions/{}", segment(&version.to_string())));
                format!("agents/{}/{}{}", segment(group), segment(artifact), pin.unwrap_or_default())
            }
            Self::Skill(group, skill) => format!("skills/{}/{}", segment(group), segment(skill)),
        }
    }
}
