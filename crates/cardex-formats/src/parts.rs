//! The skills of an agent or the tools of a server, as search reads them.

use serde::{Deserialize, Serialize};

use crate::packed::pieces;

// ASCII's own separators: between parts, between a part's fields, and between the items of a list.
const PART: char = '\x1d';
const FIELD: char = '\x1e';
const ITEM: char = '\x1f';

/// All of them in one string, because every version's parts are stored and held in memory.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Parts(Box<str>);

/// One skill or tool. What the document does not give is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Part<'a> {
    /// A skill's id, or a tool's name.
    pub id: &'a str,
    /// A skill's name, or a tool's title.
    pub name: &'a str,
    pub description: &'a str,
    pub tags: Vec<&'a str>,
    pub examples: Vec<&'a str>,
}

impl Parts {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// In the document's order.
    pub fn iter(&self) -> impl Iterator<Item = Part<'_>> {
        pieces(&self.0, PART).map(|packed| {
            let mut fields = pieces(packed, FIELD);
            let [id, name, description, tags, examples] = std::array::from_fn(|_| fields.next().unwrap_or_default());
            let [tags, examples] =
                [tags, examples].map(|list| pieces(list, ITEM).filter(|item| !item.is_empty()).collect());
            Part { id, name, description, tags, examples }
        })
    }
}

impl<'a> FromIterator<Part<'a>> for Parts {
    fn from_iter<I: IntoIterator<Item = Part<'a>>>(parts: I) -> Self {
        let mut packed = String::new();
        for part in parts {
            for field in [&[part.id][..], &[part.name], &[part.description], &part.tags, &part.examples] {
                for (place, item) in field.iter().enumerate() {
                    packed.extend((place > 0).then_some(ITEM));
                    packed.extend(item.split([PART, FIELD, ITEM]));
                }
                packed.push(FIELD);
            }
            packed.truncate(packed.trim_end_matches(FIELD).len());
            packed.push(PART);
        }
        Self(packed.as_str().into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_back_what_was_packed() {
        let full = Part { id: "a", name: "A", description: "x\ny", tags: vec!["t", "u"], examples: vec!["é?"] };
        let parts = [full, Part::default(), Part { examples: vec!["only"], ..Part::default() }];
        assert!(Parts::from_iter(parts.clone()).iter().eq(parts));
    }

    #[test]
    fn a_separator_in_the_text_makes_no_part_of_its_own() {
        let parts = Parts::from_iter([Part { id: "a\x1db\x1ec", ..Part::default() }]);
        assert!(parts.iter().eq([Part { id: "abc", ..Part::default() }]));
    }
}
