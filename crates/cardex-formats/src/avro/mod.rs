//! Avro schemas.

mod compare;
mod defaults;
mod inline;
mod model;
mod parse;

use serde_json::Value;

use self::model::{Body, Kind, Schema};
use self::parse::Fault;
use crate::format::Format;
use crate::idl::syntax_error;
use crate::json_schema::references::{Parsed, pointer_to};
use crate::manifest::index::Keys;
use crate::problem::MAX_PROBLEMS;
use crate::{Analysis, Comparison, Description, Document, KeyKind, Problem, Unreadable, syntax};

const BASE_STEPS: usize = 100_000;

pub(crate) struct Avro;

impl Format for Avro {
    fn detects(&self, document: &Document) -> bool {
        let has = |clue: &str| memchr::memmem::find(document.bytes, clue.as_bytes()).is_some();
        let is_bare = matches!(document.bytes.trim_ascii_start(), [b'[' | b'"', ..]);
        // Any word passes for the name of a type, so undefined names count only inside a definition.
        let is_avro = |schema: Schema| {
            let is_complete = schema.undefined.iter().all(|(name, _)| schema.definitions.get(*name).is_some());
            schema.own > 0 || is_complete && !schema.root.branches().is_empty()
        };
        (is_bare || has("\"type\"")) && Source::read(document).is_ok_and(|source| source.parse().is_ok_and(is_avro))
    }

    fn analyze(&self, document: &Document) -> Result<Analysis, Unreadable> {
        let source = Source::read(document)?;
        let schema = source.parse()?;
        defaults::check(&schema, max_steps(document)).map_err(|fault| source.explain(fault))?;
        let mut analysis = Analysis { description: describe(&schema), ..Analysis::default() };
        for &(name, place) in &schema.undefined {
            let position = schema.definitions.position(name);
            let is_own = position.is_some_and(|position| position < schema.own);
            if !is_own {
                analysis
                    .reference_names
                    .push(schema.definitions.get(name).map_or(name, |known| known.name).to_string());
            }
            if (is_own || position.is_none()) && analysis.problems.len() < MAX_PROBLEMS {
                let fault =
                    if is_own { "is used before it is defined" } else { "is not defined here or in a reference" };
                analysis.problems.push(source.problem(place, format!("the type '{name}' {fault}")));
            }
        }
        drop(schema);
        Ok(Analysis { canonical: Some(syntax::canonical_json(source.json)), ..analysis })
    }

    fn compare(&self, older: &Document, newer: &Document) -> Option<Result<Comparison, Unreadable>> {
        Some(Source::read(older).and_then(|writer| {
            let reader = Source::read(newer)?;
            Ok(compare::compare(&writer.parse()?, &reader.parse()?, max_steps(older) + max_steps(newer)))
        }))
    }

    fn dereference(&self, document: &Document) -> Option<Result<Vec<u8>, Unreadable>> {
        Some(Source::read(document).and_then(|source| Ok(inline::inline(&source.parse()?)?.to_string().into_bytes())))
    }
}

/// The trees that a schema borrows from.
struct Source<'a> {
    bytes: &'a [u8],
    json: Value,
    referenced: Parsed<'a>,
}

impl<'a> Source<'a> {
    fn read(document: &Document<'a>) -> Result<Self, Unreadable> {
        let json = syntax::json(&syntax::text(document.bytes)?)?;
        Ok(Self { bytes: document.bytes, json, referenced: Parsed::new(document.references) })
    }

    fn parse(&self) -> Result<Schema<'_>, Unreadable> {
        parse::parse(&self.json, &self.referenced).map_err(|fault| self.explain(fault))
    }

    fn problem(&self, place: &Value, message: String) -> Problem {
        Problem::new(pointer_to(&self.json, place).unwrap_or_default(), message)
    }

    fn explain(&self, fault: Fault) -> Unreadable {
        match fault {
            Fault::Limit(limit) => limit,
            Fault::Invalid(place, message) => {
                let mut problem = self.problem(place, message);
                syntax::locate(self.bytes, std::slice::from_mut(&mut problem));
                syntax_error("Avro", problem)
            }
        }
    }
}

fn max_steps(document: &Document) -> usize {
    BASE_STEPS
        + document.bytes.len()
        + document.references.iter().map(|referenced| referenced.bytes.len()).sum::<usize>()
}

fn describe(schema: &Schema) -> Description {
    let own = &schema.definitions.all[..schema.own];
    let main = own.first().filter(|_| matches!(schema.root.kind, Kind::Named(_)));
    let enums = own.iter().filter(|definition| matches!(definition.body, Body::Enum(_)));
    let keys = Keys::new()
        .with(KeyKind::Name, own.iter().map(|definition| definition.name.simple))
        .with(
            KeyKind::Namespace,
            own.iter().map(|definition| definition.name.namespace).filter(|name| !name.is_empty()),
        )
        .with(KeyKind::Enum, enums.map(|definition| definition.name.simple))
        .with(KeyKind::Field, own.iter().flat_map(|definition| definition.fields()).map(|field| field.name));
    Description {
        name: main.map(|main| main.name.to_string().into()),
        text: main.and_then(|main| main.json["doc"].as_str()).map(Into::into),
        keys: keys.finish(),
        ..Description::default()
    }
}
