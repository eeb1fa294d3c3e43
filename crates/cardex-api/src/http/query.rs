//! A request's query string.

use std::borrow::Cow;
use std::num::IntErrorKind;
use std::str::FromStr;

use cardex_catalog::{Error, Result};

/// A parameter with an empty value counts as absent, as forms send them.
pub(crate) struct Query<'a>(Vec<(Cow<'a, str>, Cow<'a, str>)>);

impl<'a> Query<'a> {
    pub fn parse(text: &'a str) -> Self {
        Self(form_urlencoded::parse(text.as_bytes()).filter(|(_, value)| !value.is_empty()).collect())
    }

    pub fn all<'q>(&'q self, name: &'q str) -> impl Iterator<Item = &'q str> {
        self.0.iter().filter(move |(key, _)| key == name).map(|(_, value)| &**value)
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(key, _)| key == name).map(|(_, value)| &**value)
    }

    pub fn parsed<T: FromStr<Err: Into<Error>>>(&self, name: &str) -> Result<Option<T>> {
        self.text(name).map(|text| text.parse().map_err(Into::into)).transpose()
    }

    pub fn integer(&self, name: &str) -> Result<Option<i64>> {
        self.text(name).map(|text| Self::integer_in(name, text)).transpose()
    }

    /// An offset or a limit, brought into range.
    pub fn amount(&self, name: &str, default: usize, range: std::ops::RangeInclusive<usize>) -> Result<usize> {
        Ok(self
            .integer(name)?
            .map_or(default, |amount| usize::try_from(amount).unwrap_or(0).clamp(*range.start(), *range.end())))
    }

    pub fn flag(&self, name: &str) -> Result<bool> {
        Ok(self.boolean(name)?.unwrap_or(false))
    }

    pub fn boolean(&self, name: &str) -> Result<Option<bool>> {
        self.choice(name, &[("true", true), ("false", false)])
    }

    /// One of several words, in any case.
    pub fn choice<T: Copy>(&self, name: &str, choices: &[(&str, T)]) -> Result<Option<T>> {
        let Some(text) = self.text(name) else { return Ok(None) };
        let chosen = choices.iter().find(|(word, _)| word.eq_ignore_ascii_case(text)).map(|(_, value)| Some(*value));
        chosen.ok_or_else(|| {
            let words: Vec<_> = choices.iter().map(|(word, _)| *word).collect();
            Error::bad_request(format!("{name} must be one of {}", words.join(", ")))
        })
    }

    /// Reads a whole number from any part of the request, such as its path.
    pub fn integer_in(name: &str, text: &str) -> Result<i64> {
        text.parse().map_err(|error: std::num::ParseIntError| match error.kind() {
            IntErrorKind::PosOverflow | IntErrorKind::NegOverflow => {
                Error::bad_request(format!("{name} is out of range; the limit is {}", i64::MAX))
            }
            _ => Error::bad_request(format!("{name} must be a whole number")),
        })
    }
}
