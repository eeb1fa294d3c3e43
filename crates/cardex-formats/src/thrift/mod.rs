//! Thrift's interface definition language.

mod check;
mod compare;
mod model;
mod parse;

use self::model::File;
use self::parse::{OPENING_WORDS, parse};
use crate::distinct::distinct;
use crate::format::Format;
use crate::idl::{self, Token, Tokens};
use crate::manifest::index::Keys;
use crate::{Analysis, Comparison, Description, Document, KeyKind, Unreadable, syntax};

pub(crate) struct Thrift;

impl Format for Thrift {
    fn detects(&self, document: &Document) -> bool {
        idl::opens_with(document.bytes, |word| OPENING_WORDS.contains(&word))
            && syntax::text(document.bytes).is_ok_and(|text| parse(&text).is_ok())
    }

    fn analyze(&self, document: &Document) -> Result<Analysis, Unreadable> {
        let text = syntax::text(document.bytes)?;
        let file = parse(&text)?;
        let includes = distinct(file.includes.iter().map(|include| include.text)).into_iter();
        Ok(Analysis {
            problems: check::check(&file, &text, document.references)?,
            description: describe(&file),
            canonical: Some(idl::spaced(without_separators(&text))),
            reference_names: includes.map(String::from).collect(),
        })
    }

    fn compare(&self, older: &Document, newer: &Document) -> Option<Result<Comparison, Unreadable>> {
        Some(syntax::text(older.bytes).and_then(|old| {
            let new = syntax::text(newer.bytes)?;
            Ok(compare::compare(&parse(&old)?, &parse(&new)?))
        }))
    }
}

/// Commas and semicolons are optional everywhere but between the two types of a map.
fn without_separators(text: &str) -> impl Iterator<Item = Token<'_>> {
    let mut open_types = 0;
    Tokens::new(text).filter(move |token| {
        open_types += i32::from(token.text == "<") - i32::from(token.text == ">");
        open_types > 0 || !matches!(token.text, "," | ";")
    })
}

fn describe(file: &File) -> Description {
    let named = |keywords: &'static [&str]| {
        file.definitions.iter().filter(|definition| keywords.contains(&definition.keyword)).map(|found| found.name.text)
    };
    let keys = Keys::new()
        .with(KeyKind::Namespace, file.namespaces.iter().copied())
        .with(KeyKind::Type, named(&["struct", "union", "exception", "typedef", "enum"]))
        .with(KeyKind::Enum, named(&["enum"]))
        .with(KeyKind::Field, file.definitions.iter().flat_map(|found| found.fields()).map(|field| field.name.text))
        .with(KeyKind::Service, named(&["service"]))
        .with(
            KeyKind::Method,
            file.definitions.iter().flat_map(|found| found.methods()).map(|method| method.name.text),
        );
    Description { name: named(&["service"]).next().map(Into::into), keys: keys.finish(), ..Description::default() }
}
