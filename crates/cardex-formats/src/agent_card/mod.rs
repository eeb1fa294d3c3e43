//! A2A Agent Cards, in every dialect.

mod card;
mod compare;
pub(crate) mod interfaces;
mod security;
pub(crate) mod validate;

use serde_json::Value;

use self::card::Card;
use crate::format::Format;
use crate::manifest::lenient::Lenient;
use crate::{Analysis, Comparison, Document, Unreadable, manifest, syntax};

const MAX_BYTES: usize = 1 << 20;

/// With a name, any one of these marks a card.
const TELLTALE_MEMBERS: [&str; 7] = [
    "capabilities",
    "skills",
    "supportedInterfaces",
    "securitySchemes",
    "defaultInputModes",
    "defaultOutputModes",
    "provider",
];

pub(crate) struct AgentCard;

impl Format for AgentCard {
    fn detects(&self, document: &Document) -> bool {
        manifest::detects(document, &["\"name\""], syntax::json, |root| {
            let has = |name: &&str| !root.field(name).is_null();
            has(&"name") && (TELLTALE_MEMBERS.iter().any(has) || ["description", "version"].iter().all(has))
        })
    }

    fn analyze(&self, document: &Document) -> Result<Analysis, Unreadable> {
        let root = read(document)?;
        let card = Card::new(&root);
        let (description, problems) = (card.describe(), validate::problems(&card));
        Ok(Analysis { description, problems, canonical: Some(syntax::canonical_json(root)), ..Analysis::default() })
    }

    fn compare(&self, older: &Document, newer: &Document) -> Option<Result<Comparison, Unreadable>> {
        Some(manifest::compare(read(older), read(newer), |older, newer, into| {
            compare::cards(&Card::new(older), &Card::new(newer), into);
        }))
    }
}

fn read(document: &Document) -> Result<Value, Unreadable> {
    let size = document.bytes.len();
    if size > MAX_BYTES {
        let message = format!("the Agent Card has {size} bytes, and the limit is 1 MiB ({MAX_BYTES} bytes)");
        return Err(Unreadable::Limit(message));
    }
    manifest::read(document, syntax::json, "an Agent Card")
}
