//! Filters on labels, and on the index keys that stand beside them.

use cardex_formats::ArtifactType;

use crate::index::Pattern;
use crate::{Error, Result};

/// Matches a record that has any of these keys and values. Case is ignored, and `*` is a wildcard.
#[derive(Clone, Debug)]
pub struct LabelFilter(pub(crate) Vec<(Pattern, Pattern)>);

impl LabelFilter {
    /// `key` or `key:value`, split at the last colon.
    pub fn label(text: &str) -> Result<Self> {
        let text = text.to_lowercase();
        let (key, value) = text.rsplit_once(':').unwrap_or((&text, ""));
        if key.is_empty() {
            return Err(Error::bad_request("a label filter is 'key' or 'key:value', and the key is missing"));
        }
        let mut alternatives = vec![pair(key, value)];
        // An index key has two parts, and its value may be absent or hold colons of its own, as a URL does.
        let mut parts = text.splitn(3, ':');
        if let (Some(artifact_type), Some(kind)) = (parts.next(), parts.next())
            && artifact_type.parse::<ArtifactType>().is_ok()
        {
            alternatives.push(pair(&format!("{artifact_type}:{kind}"), parts.next().unwrap_or("")));
        }
        Ok(Self(alternatives))
    }

    /// An index key as `type:kind:name`, `kind:name` or `name`. A name may hold colons, so every reading counts.
    pub fn structure(text: &str) -> Self {
        let text = text.trim().to_lowercase();
        let mut alternatives = Vec::new();
        for artifact_type in ArtifactType::ALL.iter().map(|known| known.name().to_lowercase()) {
            alternatives.push(pair(&format!("{artifact_type}:*"), &text));
            let typed = text.strip_prefix(&artifact_type).and_then(|rest| rest.strip_prefix(':'));
            if let Some((kind, name)) = typed.unwrap_or(&text).split_once(':') {
                alternatives.push(pair(&format!("{artifact_type}:{kind}"), name));
            }
        }
        Self(alternatives)
    }
}

/// An empty value matches any.
fn pair(key: &str, value: &str) -> (Pattern, Pattern) {
    (Pattern::glob(key), Pattern::glob(if value.is_empty() { "*" } else { value }))
}
