//! Filters and search strings, checked against the fields of a collection.

mod conditions;
mod syntax;

use cardex_catalog::Result;
use conditions::Dialect;
pub(super) use conditions::{Condition, Field, Index, Kind, Record, Test};
pub(super) use syntax::{Expression, Operator};
use syntax::{Parsed, Source};

use super::input;
use super::paging::Listing;

pub(super) type Query = Expression<Condition>;

/// A search string, as it is to be answered.
pub(super) struct Search {
    /// What the hits are ranked for.
    pub words: String,
    /// What matches to the letter.
    pub literal: Query,
    /// Whether whatever is relevant to the words is a hit as well.
    pub is_free: bool,
}

impl Query {
    pub fn filter(listing: &Listing, fields: &'static [Field]) -> Result<Self> {
        let source = Source { parameter: "filter", text: listing.asked("filter") };
        conditions::bind(source, &source.parse()?, fields, Dialect::Filter)
    }

    pub fn is_empty(&self) -> bool {
        matches!(self, Self::All(all) if all.is_empty())
    }

    pub fn matches(&self, record: &impl Record) -> bool {
        self.holds(&|condition| condition.is_met_by(record))
    }
}

impl Search {
    /// With `from_model`, the text may be a language model's own wording, which is never refused.
    pub fn of(listing: &Listing, fields: &'static [Field], from_model: bool) -> Result<Self> {
        let source = Source { parameter: "searchString", text: listing.asked("searchString") };
        let stated = input::filled(listing.asked("searchType"));
        let stated = stated.map(|name| name.parse::<u64>().map_or(name.into(), Into::into)).unwrap_or_default();
        let by_keyword = input::choice("searchType", &stated, &["KEYWORD", "SEMANTIC"])?.map(|place| place == 0);
        let may_be_prose = by_keyword.map_or(from_model, |by_keyword| !by_keyword);
        let free = |literal| Self { words: source.text.into(), literal, is_free: true };

        let read = source.parse().and_then(|parsed| {
            conditions::bind(source, &parsed, fields, Dialect::Search).map(|literal| (parsed, literal))
        });
        let (Parsed { expression, names_field, has_operator, has_run_of_words }, literal) = match read {
            Err(_) if may_be_prose => return Ok(free(Query::Any(Vec::new()))),
            read => read?,
        };
        let is_prose = !names_field && (!has_operator || (may_be_prose && has_run_of_words));
        if by_keyword.map_or(is_prose, |by_keyword| !by_keyword && !names_field) {
            return Ok(free(literal));
        }
        let words: Vec<_> = expression.wanted().iter().map(|each| each.value.trim_end_matches('*')).collect();
        Ok(Self { words: words.join(" "), literal, is_free: false })
    }
}
