//! What a restriction asks of a resource's fields.

use std::cmp::Ordering;

use cardex_catalog::Result;
use cardex_catalog::query::SortBy;
use cardex_catalog::records::Millis;
use cardex_formats::KeyKind;
use serde_json::Value;

use super::Query;
use super::syntax::{Operator, Parsed, Restriction, Source, Subject};
use crate::google::input::camel_case;
use crate::listings::Time;

/// Something to filter on.
pub(crate) struct Field {
    /// In lowerCamel.
    pub name: &'static str,
    pub kind: Kind,
    pub index: Index,
    /// Whether a word without a field is looked for in it.
    pub is_searched: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Text,
    /// Repeated ids or tags. In a filter, `:` asks for a whole one.
    Items,
    /// Text under a key, which follows the name and a dot.
    Map,
    /// An enum's names. A filter may leave out their common start.
    Choice(&'static [&'static str]),
    Time,
}

/// Which of the catalog's indexes knows a field.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Index {
    None,
    /// It is made of the group and the id, and ends with the id.
    Identity,
    Names,
    Title,
    Prose,
    Labels,
    Urls,
    Version,
    Protocol,
    ProtocolVersion,
    Binding,
    Location,
    Publisher,
    Health,
    Signature,
    Stamp(SortBy),
    /// No resource here has a value.
    Absent,
    /// Whole values are index keys, and are in the prose as well.
    Key(KeyKind),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    Filter,
    Search,
}

/// It is met if any value of any of the fields passes the test.
pub(crate) struct Condition {
    pub fields: Vec<&'static Field>,
    pub key: String,
    pub test: Test,
}

pub(crate) enum Test {
    Present,
    Equals(String),
    /// The text with `*` at one end or both.
    Like {
        text: String,
        open_start: bool,
        open_end: bool,
    },
    /// In lower case.
    Contains(String),
    /// In lower case. It starts a word, and ends one unless it is a prefix.
    Words {
        text: String,
        is_prefix: bool,
    },
    Compares(Operator, String),
    Time(Operator, Millis),
}

/// A resource, as a condition reads it.
pub(crate) trait Record {
    /// Whether any value of the field passes. `key` is for a map.
    fn any(&self, field: &str, key: &str, passes: &dyn Fn(&str) -> bool) -> bool;

    fn time(&self, field: &str) -> Option<Millis>;
}

impl Field {
    pub const fn new(name: &'static str, kind: Kind) -> Self {
        Self::indexed(name, kind, Index::None)
    }

    pub const fn indexed(name: &'static str, kind: Kind, index: Index) -> Self {
        Self { name, kind, index, is_searched: false }
    }

    pub const fn searched(name: &'static str, kind: Kind, index: Index) -> Self {
        Self { name, kind, index, is_searched: true }
    }
}

impl Condition {
    pub fn is_met_by(&self, record: &impl Record) -> bool {
        self.fields.iter().any(|field| match self.test {
            Test::Time(operator, time) => record.time(field.name).is_some_and(|own| operator.accepts(own.cmp(&time))),
            _ => record.any(field.name, &self.key, &|text| self.test.passes(text)),
        })
    }
}

impl Test {
    pub fn passes(&self, own: &str) -> bool {
        match self {
            Self::Present => !own.is_empty(),
            Self::Equals(text) => own == text,
            Self::Like { text, open_start: true, open_end: true } => own.contains(text),
            Self::Like { text, open_start: true, .. } => own.ends_with(text),
            Self::Like { text, .. } => own.starts_with(text),
            Self::Contains(text) => own.to_lowercase().contains(text),
            Self::Words { text, is_prefix } => has_words(&own.to_lowercase(), text, *is_prefix),
            Self::Compares(operator, text) => operator.accepts(own.cmp(text)),
            Self::Time(..) => false,
        }
    }
}

impl Operator {
    fn accepts(self, order: Ordering) -> bool {
        match self {
            Self::Equals | Self::Has | Self::Differs => order.is_eq(),
            Self::Less => order.is_lt(),
            Self::AtMost => order.is_le(),
            Self::Greater => order.is_gt(),
            Self::AtLeast => order.is_ge(),
        }
    }
}

/// A resource that is at hand as JSON.
impl Record for Value {
    fn any(&self, field: &str, _: &str, passes: &dyn Fn(&str) -> bool) -> bool {
        match self {
            Value::Array(items) => items.iter().any(|item| item.any(field, "", passes)),
            _ if !field.is_empty() => {
                let (name, rest) = field.split_once('.').unwrap_or((field, ""));
                self[name].any(rest, "", passes)
            }
            Value::Bool(flag) => passes(&flag.to_string()),
            _ => passes(self.as_str().unwrap_or_default()),
        }
    }

    fn time(&self, field: &str) -> Option<Millis> {
        Some(Time::parse(field, self[field].as_str()?).ok()?.0)
    }
}

pub(super) fn bind(source: Source, parsed: &Parsed, fields: &'static [Field], dialect: Dialect) -> Result<Query> {
    parsed.expression.try_map(&|Restriction { subject, value, offset }| {
        let (operator, (fields, key)) = match subject {
            Some(subject) => (subject.operator, named(source, subject, fields)?),
            None => (Operator::Has, (fields.iter().filter(|field| field.is_searched).collect(), String::new())),
        };
        let kind = fields.first().filter(|_| fields.len() == 1).map_or(Kind::Text, |field| field.kind);
        let test = test(kind, operator, value, dialect).map_err(|what| source.fault(*offset, &what))?;
        let condition = Query::Is(Condition { fields, key, test });
        Ok(if operator == Operator::Differs { Query::Not(Box::new(condition)) } else { condition })
    })
}

/// The field of that name or those below it, and the key if it is a map.
fn named(source: Source, subject: &Subject, fields: &'static [Field]) -> Result<(Vec<&'static Field>, String)> {
    let (first, key) = subject.field.split_once('.').unwrap_or((&subject.field, ""));
    if let Some(map) = fields.iter().find(|field| field.kind == Kind::Map && field.name == first) {
        return Ok((vec![map], key.into()));
    }
    let name = camel_case(&subject.field);
    let is_named =
        |field: &&Field| field.name.strip_prefix(&name).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
    let found: Vec<_> = fields.iter().filter(is_named).collect();
    if found.is_empty() {
        let names = fields.iter().map(|field| field.name).collect::<Vec<_>>().join(", ");
        let what = format!("names the unknown field '{:.100}'; the fields are {names}", subject.field);
        return Err(source.fault(subject.offset, &what));
    }
    Ok((found, String::new()))
}

fn test(kind: Kind, operator: Operator, value: &str, dialect: Dialect) -> Result<Test, String> {
    use Operator::{Differs, Equals, Has};
    let (rest, open_end) = value.strip_suffix('*').map_or((value, false), |rest| (rest, true));
    Ok(match (kind, operator) {
        (Kind::Time, Has) if value == "*" => Test::Time(Operator::AtLeast, Millis::MIN),
        (Kind::Time, _) => Test::Time(operator, Time::parse("the value", value).map_err(|_| BAD_TIME)?.0),
        (_, Has) if value == "*" => Test::Present,
        (Kind::Choice(names), Equals | Differs | Has) => Test::Equals(chosen(names, value)?.into()),
        (Kind::Choice(_), _) => return Err("compares a field that has no order; use = or !=".into()),
        _ if dialect == Dialect::Search && rest.contains('*') => return Err("has a '*' that ends no word".into()),
        (_, Has) if dialect == Dialect::Search => Test::Words { text: rest.to_lowercase(), is_prefix: open_end },
        (Kind::Text | Kind::Map, Has) => Test::Contains(value.trim_matches('*').to_lowercase()),
        (_, Equals | Differs | Has) => match rest.strip_prefix('*') {
            None if !open_end => Test::Equals(value.into()),
            inner => Test::Like { text: inner.unwrap_or(rest).into(), open_start: inner.is_some(), open_end },
        },
        _ => Test::Compares(operator, value.into()),
    })
}

const BAD_TIME: &str = "needs a time such as \"2026-01-31T12:00:00Z\"";

fn chosen(names: &[&'static str], value: &str) -> Result<&'static str, String> {
    let end = format!("_{}", value.to_uppercase());
    let found = names.iter().find(|name| name.eq_ignore_ascii_case(value) || name.ends_with(&end));
    found.copied().ok_or_else(|| format!("needs one of {}", names.join(", ")))
}

/// Anything but a letter or a digit divides words.
fn has_words(own: &str, text: &str, is_prefix: bool) -> bool {
    let joins =
        |left: &str, right: &str| left.ends_with(char::is_alphanumeric) && right.starts_with(char::is_alphanumeric);
    own.match_indices(text)
        .any(|(at, _)| !joins(&own[..at], text) && (is_prefix || !joins(text, &own[at + text.len()..])))
}
