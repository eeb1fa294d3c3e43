//! Answers as much of a query as the catalog's indexes can, to spare looking at each entry.

use cardex_catalog::GroupId;
use cardex_catalog::query::{Candidates, Column, Fact, Pattern, SortBy};
use cardex_catalog::records::Millis;

use super::names::{Collection, Parent};
use super::query::{Condition, Field, Index, Operator, Query, Test};
use super::{places, views};

/// The words that all names or URNs of a collection have, and that so tell no entries apart.
const COMMON_WORDS: &str =
    "projects locations global agents mcpservers endpoints services skills private urn agentregistry";
/// So many lookups, or one among all descriptions, may hold up the other requests of a thread.
const MANY_LOOKUPS: usize = 8;

/// No other entry matches.
pub(super) struct Narrowed<'a> {
    pub entries: Candidates<'a>,
    /// Whether they all do.
    pub is_exact: bool,
}

pub(super) fn narrow<'a>(among: Candidates<'a>, collection: Collection, query: &Query) -> Narrowed<'a> {
    match query {
        Query::All(all) => all.iter().fold(exactly(among), |earlier, each| {
            let Narrowed { entries, is_exact } = narrow(earlier.entries, collection, each);
            Narrowed { entries, is_exact: is_exact && earlier.is_exact }
        }),
        Query::Any(any) => union(&among, any.iter().map(|each| narrow(among.clone(), collection, each))),
        Query::Not(query) => match narrow(among.clone(), collection, query) {
            Narrowed { entries, is_exact: true } => exactly(among.except(&entries)),
            _ => perhaps(among),
        },
        Query::Is(condition) => union(
            &among,
            indexes(condition).into_iter().map(|index| look_up(among.clone(), collection, index, condition)),
        ),
    }
}

pub(super) fn may_be_slow(query: &Query) -> bool {
    lookups(query) >= MANY_LOOKUPS
}

fn lookups(query: &Query) -> usize {
    match query {
        Query::All(each) | Query::Any(each) => each.iter().map(lookups).sum(),
        Query::Not(query) => lookups(query),
        Query::Is(condition) => {
            if indexes(condition).contains(&Index::Prose) {
                MANY_LOOKUPS
            } else {
                1
            }
        }
    }
}

fn indexes(Condition { fields, test, .. }: &Condition) -> Vec<Index> {
    let mut indexes = Vec::new();
    for Field { index, .. } in fields {
        let index =
            if matches!(index, Index::Key(_)) && !matches!(test, Test::Equals(_)) { Index::Prose } else { *index };
        indexes.extend((!indexes.contains(&index)).then_some(index));
    }
    indexes
}

fn look_up<'a>(among: Candidates<'a>, collection: Collection, index: Index, condition: &Condition) -> Narrowed<'a> {
    if let Some(found) = by_value(&among, collection, index, condition) {
        return found;
    }
    let Condition { key, test, .. } = condition;
    let (text, open_start, open_end) = match (index, test) {
        (Index::Absent, _) => return exactly(among.none()),
        (Index::Stamp(stamp), Test::Time(operator, time)) => return exactly(by_time(among, stamp, *operator, *time)),
        (Index::Labels, _) if !key.is_empty() => return perhaps(among.with_any_value([(Fact::LabelKey, &**key)])),
        (_, Test::Equals(text)) => (text, false, false),
        (_, Test::Like { text, open_start, open_end }) => (text, *open_start, *open_end),
        (_, Test::Contains(text) | Test::Words { text, .. }) => (text, true, true),
        _ => return perhaps(among),
    };
    let folded = text.to_lowercase();
    let (whole, part) = (|| Pattern::around(&folded, open_start, open_end), || Pattern::substring(&folded));
    match (index, test) {
        _ if text.is_empty() => perhaps(among),
        (Index::Key(kind), _) => exactly(among.with_any_key([(kind, &**text)])),
        (Index::Health, _) => exactly(among.healthy(text == "true")),
        (Index::Signature, _) => exactly(among.signed(text == "true")),
        (Index::Title, _) => Narrowed {
            entries: among.matching(Column::FoldedTitle, &whole()),
            // The service of a card does not show the card's title.
            is_exact: matches!(test, Test::Contains(_)) && collection != Collection::Services,
        },
        (Index::Urls, _) => perhaps(among.matching(Column::FoldedUrls, &whole())),
        (Index::Names, _) => perhaps(among.matching(Column::FoldedNames, &part())),
        (Index::Prose, _) => perhaps(among.matching(Column::FoldedProse, &part())),
        (Index::Identity, Test::Equals(_)) => {
            let id = text.rsplit(['/', ':']).next().and_then(|segment| collection.id_in(segment));
            perhaps(among.with_id(id.as_deref().unwrap_or_default()))
        }
        (Index::Identity, _) if !text.contains('~') => perhaps(by_part_of_identity(among, &folded)),
        _ => perhaps(among),
    }
}

/// Tries the distinct values of a field, if it has few.
fn by_value<'a>(
    among: &Candidates<'a>,
    collection: Collection,
    index: Index,
    Condition { key, test, .. }: &Condition,
) -> Option<Narrowed<'a>> {
    let as_it_is = |fact| match test {
        Test::Equals(value) => Some(among.clone().with_any_value([(fact, &**value)])),
        _ => among.with_value_that(fact, |value| test.passes(value)),
    };
    let of_group = |shown: fn(Parent) -> String| {
        let passes = |group: GroupId| test.passes(&shown(Parent::of(&group)));
        among.with_value_that(Fact::Group, |group| group.parse().is_ok_and(passes))
    };
    let entries = match index {
        Index::Version => as_it_is(Fact::Version),
        Index::ProtocolVersion => as_it_is(Fact::ProtocolVersion),
        Index::Labels => as_it_is(if key.is_empty() { Fact::LabelKey } else { Fact::Label(key.into()) }),
        Index::Binding => {
            among.with_value_that(Fact::Binding, |spelled| test.passes(views::binding(spelled).unwrap_or_default()))
        }
        Index::Protocol => {
            among.with_value_that(Fact::Type, |name| name.parse().is_ok_and(|own| test.passes(views::protocol(own))))
        }
        Index::Location => of_group(|parent| parent.location.into()),
        Index::Publisher => of_group(|parent| places::publisher_name(&parent)),
        _ => None,
    }?;
    // The service of a card does not show the card's interfaces.
    Some(Narrowed { entries, is_exact: index != Index::Binding || collection != Collection::Services })
}

fn by_time(among: Candidates<'_>, stamp: SortBy, operator: Operator, time: Millis) -> Candidates<'_> {
    let since = |time| among.clone().since(stamp, time);
    match operator {
        Operator::AtLeast => since(time),
        Operator::Greater => since(time + 1),
        Operator::Less => among.clone().except(&since(time)),
        Operator::AtMost => among.clone().except(&since(time + 1)),
        Operator::Equals | Operator::Has | Operator::Differs => since(time).except(&since(time + 1)),
    }
}

fn by_part_of_identity<'a>(among: Candidates<'a>, folded: &str) -> Candidates<'a> {
    let words = folded.split(|letter: char| !letter.is_alphanumeric());
    let Some(word) = words.filter(|word| !COMMON_WORDS.contains(word)).max_by_key(|word| word.len()) else {
        return among;
    };
    let named = among.clone().matching(Column::FoldedNames, &Pattern::substring(word));
    named.or(&among.in_groups(|group| group.to_lowercase().contains(word)))
}

fn union<'a>(among: &Candidates<'a>, parts: impl Iterator<Item = Narrowed<'a>>) -> Narrowed<'a> {
    parts.fold(exactly(among.clone().none()), |all, part| Narrowed {
        entries: all.entries.or(&part.entries),
        is_exact: all.is_exact && part.is_exact,
    })
}

fn exactly(entries: Candidates<'_>) -> Narrowed<'_> {
    Narrowed { entries, is_exact: true }
}

fn perhaps(entries: Candidates<'_>) -> Narrowed<'_> {
    Narrowed { entries, is_exact: false }
}
