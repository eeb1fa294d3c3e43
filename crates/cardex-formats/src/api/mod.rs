//! What OpenAPI and AsyncAPI share: reading, references, and checking a tree against a table of its objects.

pub(crate) mod common;
pub(crate) mod grammar;
pub(crate) mod schema;
mod walk;

use serde_json::Value;

pub(crate) use self::walk::Walk;
use crate::json_schema::references::{self, Links, Parsed};
use crate::{Analysis, Description, Document, Key, Problem, Unreadable, syntax};

/// The major and minor version of a language as one number: 31 for 3.1.
pub(crate) type Edition = u8;

pub(crate) struct Language {
    pub name: &'static str,
    /// The top-level members that can hold the version.
    pub markers: &'static [&'static str],
    pub editions: &'static [Edition],
    pub check: for<'a> fn(&mut Walk<'a>, &'a Value) -> Result<(), Unreadable>,
    pub keys: for<'a> fn(&'a Value, &Links<'a>) -> Vec<Key>,
}

impl Language {
    pub fn detects(&self, document: &Document) -> bool {
        object_mentioning(document, self.markers).is_some_and(|root| self.marker(&root).is_some())
    }

    pub fn read(&self, document: &Document) -> Result<(Value, Edition), Unreadable> {
        let root = syntax::json_or_yaml(&syntax::text(document.bytes)?)?;
        let Some((marker, version)) = self.marker(&root) else {
            return Err(Unreadable::syntax(format!(
                "an {} document is an object with '{}'",
                self.name, self.markers[0]
            )));
        };
        let version = version.as_str().map_or_else(|| version.to_string(), String::from);
        let is_named = |edition: &Edition| {
            version.strip_prefix(&dialect(*edition)).is_some_and(|patch| patch.is_empty() || patch.starts_with('.'))
        };
        match self.editions.iter().copied().find(is_named) {
            Some(edition) => Ok((root, edition)),
            None => {
                let known = self.editions.iter().map(|&edition| dialect(edition)).collect::<Vec<_>>().join(", ");
                let message = format!("'{version:.32}' is not a version of {}; the versions are {known}", self.name);
                Err(Unreadable::Syntax(Problem::new(format!("/{marker}"), message)))
            }
        }
    }

    pub fn analyze(&self, document: &Document) -> Result<Analysis, Unreadable> {
        let (root, edition) = self.read(document)?;
        let referenced = Parsed::new(document.references);
        let links = Links::new(&root, &referenced);
        links.check_chains()?;
        let mut walk = Walk::new(&root, edition, &links, document.references);
        (self.check)(&mut walk, &root)?;
        let info = &root["info"];
        let description = Description {
            dialect: Some(dialect(edition).into()),
            name: info["title"].as_str().map(Into::into),
            text: info["description"].as_str().or(info["summary"].as_str()).map(Into::into),
            version: info["version"].as_str().map(Into::into),
            keys: (self.keys)(&root, &links).into_iter().collect(),
            ..Description::default()
        };
        let (problems, reference_names) = (walk.finish(), links.external_names());
        Ok(Analysis { description, problems, reference_names, canonical: Some(syntax::canonical_json(root)) })
    }

    pub fn dereference(&self, document: &Document) -> Result<Vec<u8>, Unreadable> {
        Ok(written(&references::inline(&self.read(document)?.0, document.references)?))
    }

    pub fn rewrite(&self, document: &Document, addresses: &[(&str, &str)]) -> Result<Vec<u8>, Unreadable> {
        let (mut root, _) = self.read(document)?;
        references::rewrite(&mut root, addresses);
        Ok(written(&root))
    }

    fn marker<'a>(&self, root: &'a Value) -> Option<(&'static str, &'a Value)> {
        self.markers.iter().find_map(|&marker| Some((marker, root.get(marker)?)))
    }
}

/// JSON is also YAML, so this suits either media type.
fn written(root: &Value) -> Vec<u8> {
    syntax::indented(root).into_bytes()
}

fn dialect(edition: Edition) -> String {
    format!("{}.{}", edition / 10, edition % 10)
}

/// The document as a JSON or YAML object. It is parsed only if one of the words is in its text.
pub(crate) fn object_mentioning(document: &Document, words: &[&str]) -> Option<Value> {
    let text = syntax::text(document.bytes).ok()?;
    words.iter().find(|word| memchr::memmem::find(text.as_bytes(), word.as_bytes()).is_some())?;
    syntax::json_or_yaml(&text).ok().filter(Value::is_object)
}

/// The items of a list. Anything else has none.
pub(crate) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The names between braces in a template such as `/pets/{id}`.
pub(crate) fn placeholders(template: &str) -> impl Iterator<Item = &str> {
    template.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0))
}
