//! Gathers the index keys and links of a description.

use serde_json::Value;

use crate::distinct::distinct;
use crate::{IndexKeys, KeyKind, Link};

/// Index keys in the order of their first mention.
pub(crate) struct Keys<'a>(Vec<(KeyKind, &'a str)>);

impl<'a> Keys<'a> {
    pub(crate) fn new() -> Self {
        Self(Vec::with_capacity(32))
    }

    pub(crate) fn with(mut self, kind: KeyKind, values: impl IntoIterator<Item = &'a str>) -> Self {
        self.0.extend(values.into_iter().map(|value| (kind, value)));
        self
    }

    pub(crate) fn finish(self) -> IndexKeys {
        IndexKeys::distinct(self.0.into_iter())
    }
}

/// Every string in the tree that is, as a whole, `urn:apicurio:<group>/<artifact>[@<version>]`.
pub(crate) fn links(root: &Value) -> Vec<Link> {
    let mut targets = Vec::new();
    gather_targets(root, &mut targets);
    distinct(targets).into_iter().filter_map(link).collect()
}

fn gather_targets<'a>(value: &'a Value, targets: &mut Vec<&'a str>) {
    match value {
        Value::String(text) => targets.extend(text.strip_prefix("urn:apicurio:")),
        Value::Array(items) => items.iter().for_each(|item| gather_targets(item, targets)),
        Value::Object(members) => members.values().for_each(|member| gather_targets(member, targets)),
        _ => {}
    }
}

pub(crate) fn link(target: &str) -> Option<Link> {
    let (group, rest) = target.split_once('/')?;
    let (artifact, version) = rest.rsplit_once('@').map_or((rest, None), |(id, version)| (id, Some(version)));
    let complete = !group.is_empty() && !artifact.is_empty() && version != Some("");
    (complete && !target.contains(char::is_whitespace)).then(|| Link {
        group: group.into(),
        artifact: artifact.into(),
        version: version.map(Into::into),
    })
}
