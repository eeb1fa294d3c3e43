//! Identifiers. Each is its own type, and holds only what is valid.

use std::fmt;
use std::ops::Deref;
use std::str::FromStr;

use compact_str::CompactString;
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use crate::{Error, ErrorKind, Result, Thing, VersionPath};

macro_rules! id {
    ($(#[$doc:meta])* $name:ident, $check:expr) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(try_from = "CompactString")]
        pub struct $name(CompactString);

        impl TryFrom<CompactString> for $name {
            type Error = Error;

            fn try_from(text: CompactString) -> Result<Self> {
                $check(text).map(Self)
            }
        }

        impl FromStr for $name {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self> {
                CompactString::from(text).try_into()
            }
        }

        impl Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                self.0.fmt(formatter)
            }
        }
    };
}

id!(
    /// `default`, in any case, is the group of artifacts that are in none.
    GroupId,
    |text: CompactString| match text.eq_ignore_ascii_case("default") {
        true => Ok(GroupId::DEFAULT.0),
        false => check_id(text, Thing::Group, "group"),
    }
);
id!(ArtifactId, |text| check_id(text, Thing::Artifact, "artifact"));
id!(VersionId, |text| check_word(text, "version"));
id!(BranchId, |text| check_word(text, "branch id"));

impl GroupId {
    pub const DEFAULT: Self = Self(CompactString::const_new("default"));

    pub fn is_default(&self) -> bool {
        self.0 == "default"
    }

    /// `None` for the default group, which Apicurio's formats leave out.
    pub fn named(&self) -> Option<&Self> {
        (!self.is_default()).then_some(self)
    }
}

impl Default for GroupId {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl BranchId {
    pub const LATEST: Self = Self(CompactString::const_new("latest"));
    pub const DRAFTS: Self = Self(CompactString::const_new("drafts"));

    /// Whether it is one of the two branches that follow from the states of versions.
    pub fn is_built_in(&self) -> bool {
        matches!(&**self, "latest" | "drafts")
    }
}

/// A version by name, or the last one on a branch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum VersionExpression {
    Version(VersionId),
    Branch(BranchId),
}

impl VersionExpression {
    pub const LATEST: Self = Self::Branch(BranchId::LATEST);
}

impl FromStr for VersionExpression {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.strip_prefix("branch=") {
            Some(branch) => branch.parse().map(Self::Branch),
            None => text.parse().map(Self::Version),
        }
    }
}

impl fmt::Display for VersionExpression {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Version(version) => version.fmt(formatter),
            Self::Branch(branch) => write!(formatter, "branch={branch}"),
        }
    }
}

/// `GROUP/ID[@VERSION]`. A `/` in the group is written `%2F` and an `@` in the id `%40`; no id holds a `%`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EntryName {
    pub group: GroupId,
    pub artifact: ArtifactId,
    pub version: Option<VersionExpression>,
}

impl EntryName {
    pub fn new(group: &GroupId, artifact: &ArtifactId, version: Option<&VersionId>) -> Self {
        let version = version.cloned().map(VersionExpression::Version);
        Self { group: group.clone(), artifact: artifact.clone(), version }
    }
}

impl FromStr for EntryName {
    type Err = Error;

    /// A bare id is in the default group.
    fn from_str(text: &str) -> Result<Self> {
        let (group, rest) = text.split_once('/').unwrap_or(("default", text));
        let (artifact, version) = rest.split_once('@').map_or((rest, None), |(id, version)| (id, Some(version)));
        Ok(Self {
            group: group.replace("%2F", "/").parse()?,
            artifact: artifact.replace("%40", "@").parse()?,
            version: version.map(str::parse).transpose()?,
        })
    }
}

/// A name without a version means the latest.
impl From<EntryName> for VersionPath {
    fn from(EntryName { group, artifact, version }: EntryName) -> Self {
        Self { group, artifact, version: version.unwrap_or(VersionExpression::LATEST) }
    }
}

impl fmt::Display for EntryName {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}/{}", self.group.replace('/', "%2F"), self.artifact.replace('@', "%40"))?;
        self.version.iter().try_for_each(|version| write!(formatter, "@{version}"))
    }
}

/// A SHA-256 hash, written as lower-case hex.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Digest(#[serde(with = "hex")] pub [u8; 32]);

impl Digest {
    /// The hash of the parts, one after another.
    pub fn of(parts: &[&[u8]]) -> Self {
        Self(parts.iter().fold(Sha256::new(), Sha256::chain_update).finalize().into())
    }
}

impl FromStr for Digest {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let digest = hex::FromHex::from_hex(text).map(Self);
        digest.map_err(|_| Error::bad_request(format!("{} is not a SHA-256 hash in hex", quoted(text))))
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&hex::encode(self.0))
    }
}

fn check_id(text: CompactString, thing: Thing, noun: &str) -> Result<CompactString> {
    // Clients and proxies resolve `.` and `..` in a path, so such an entry could never be read.
    let printable = text.bytes().all(|byte| matches!(byte, b' '..=b'~') && byte != b'%');
    if (1..=512).contains(&text.len()) && printable && !matches!(&*text, "." | "..") {
        return Ok(text);
    }
    let rule = "it takes 1 to 512 printable ASCII characters, without '%', and is not '.' or '..'";
    Err(Error::new(ErrorKind::Invalid(thing), format!("{} is not a valid {noun} id: {rule}", quoted(&text))))
}

fn check_word(text: CompactString, noun: &str) -> Result<CompactString> {
    let allowed = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._+-".contains(&byte));
    if (1..=256).contains(&text.len()) && allowed && !matches!(&*text, "." | "..") {
        return Ok(text);
    }
    let rule = "it takes 1 to 256 letters, digits, '.', '_', '+' or '-'";
    Err(Error::new(ErrorKind::Invalid(Thing::Other), format!("{} is not a valid {noun}: {rule}", quoted(&text))))
}

/// Without a full stop, since Standard Webhooks allows none in the header that holds a webhook's id.
pub(crate) fn check_plain_id(id: &str, noun: &str) -> Result<()> {
    if (1..=64).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte)) {
        return Ok(());
    }
    Err(Error::bad_request(format!("a {noun}'s id takes 1 to 64 letters, digits, hyphens and underscores")))
}

/// A caller's text, cut short for a message.
pub(crate) fn quoted(text: &str) -> String {
    let shown = &text[..text.floor_char_boundary(80)];
    format!("'{}{}'", shown.escape_debug(), if shown.len() < text.len() { "…" } else { "" })
}
