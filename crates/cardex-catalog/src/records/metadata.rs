//! What groups, artifacts and versions all carry.

use std::collections::BTreeMap;

use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use crate::settings::within;
use crate::{Error, ErrorKind, Limits, Result};

/// Milliseconds since 1970, in UTC.
pub type Millis = i64;

pub type Labels = BTreeMap<String, String>;

const NAME_CHARACTERS: usize = 512;
const DESCRIPTION_CHARACTERS: usize = 1024;
/// Labels are held in memory, so they are bounded even where the operator sets no limit.
const LABEL_BYTES: usize = 256 << 10;

pub fn now() -> Millis {
    jiff::Timestamp::now().as_millisecond()
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Metadata {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    #[serde(skip_serializing_if = "Labels::is_empty")]
    pub labels: Labels,
}

/// Changes only the fields that it has. `labels` replaces the whole map.
#[derive(Clone, Debug, Default)]
pub struct MetadataUpdate {
    pub name: Option<String>,
    pub description: Option<String>,
    pub labels: Option<Labels>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamps {
    /// Empty if authentication was off.
    pub owner: CompactString,
    pub created_on: Millis,
    pub modified_by: CompactString,
    pub modified_on: Millis,
}

impl Metadata {
    /// Cuts texts to length, drops the labels that are derived from content, and applies the limits.
    pub(crate) fn checked(mut self, limits: &Limits) -> Result<Self> {
        let characters = |text: &Option<String>| text.as_ref().map_or(0, |text| text.chars().count());
        within(limits.name_characters, characters(&self.name), "name_characters")?;
        within(limits.description_characters, characters(&self.description), "description_characters")?;
        cut(&mut self.name, NAME_CHARACTERS);
        cut(&mut self.description, DESCRIPTION_CHARACTERS);

        self.labels.retain(|key, _| !key.get(..11).is_some_and(|start| start.eq_ignore_ascii_case("agent_card:")));
        within(limits.labels, self.labels.len(), "labels")?;
        let mut bytes = 0;
        for (key, value) in &self.labels {
            within(limits.label_key_bytes, key.len(), "label_key_bytes")?;
            within(limits.label_value_bytes, value.len(), "label_value_bytes")?;
            bytes += key.len() + value.len();
        }
        if bytes > LABEL_BYTES {
            let message = format!("the labels take {bytes} bytes, over the limit of {} KiB", LABEL_BYTES >> 10);
            return Err(Error::new(ErrorKind::TooLarge, message));
        }
        Ok(self)
    }

    pub(crate) fn updated(&self, update: MetadataUpdate, limits: &Limits) -> Result<Self> {
        let updated = Self {
            name: update.name.or_else(|| self.name.clone()),
            description: update.description,
            labels: update.labels.unwrap_or_else(|| self.labels.clone()),
        };
        let checked = updated.checked(limits)?;
        // One that is kept is not cut: it may have come through a face that allows more.
        Ok(Self { description: checked.description.or_else(|| self.description.clone()), ..checked })
    }
}

fn cut(text: &mut Option<String>, characters: usize) {
    if let Some(text) = text
        && let Some((end, _)) = text.char_indices().nth(characters)
    {
        *text = text[..end].to_owned();
    }
}
