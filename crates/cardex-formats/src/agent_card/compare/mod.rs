//! What changed between two cards, of the same dialect or not.

mod capabilities;
mod interfaces;
mod requirements;
mod schemes;
mod skills;

use super::card::Card;
use crate::Comparison;
use crate::manifest::edits;
use crate::manifest::lenient::is_snake_case_of;

type Section = fn(&Card, &Card, &mut Comparison);

/// Each comparison, with the top-level members that it reads.
const SECTIONS: [(Section, &[&str]); 6] = [
    (
        interfaces::compare,
        &["supportedInterfaces", "url", "preferredTransport", "additionalInterfaces", "protocolVersion"],
    ),
    (skills::compare, &["skills"]),
    (capabilities::compare, &["capabilities", "supportsAuthenticatedExtendedCard"]),
    (schemes::compare, &["securitySchemes", "authentication"]),
    (requirements::compare, &["securityRequirements", "security"]),
    (skills::compare_default_modes, &["defaultInputModes", "defaultOutputModes"]),
];

pub(super) fn cards(older: &Card, newer: &Card, into: &mut Comparison) {
    let mut reported: Vec<&str> = Vec::new();
    for (compare, members) in SECTIONS {
        let known = into.changes.len();
        compare(older, newer, into);
        if into.changes.len() > known {
            reported.extend(members);
        }
    }
    let is_reported = |name: &str| reported.iter().any(|member| name == *member || is_snake_case_of(name, member));
    edits::list_rest(older.root, newer.root, is_reported, into);
}
