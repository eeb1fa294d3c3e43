//! What the FULL level objects to: repeated names and ids, and names that are not defined.

use std::collections::{HashMap, HashSet};

use super::model::{Body, Field, File, Method, Type};
use super::parse::parse;
use crate::idl::{Token, problem_at, repeats};
use crate::problem::MAX_PROBLEMS;
use crate::syntax::{self, MAX_DEPTH};
use crate::{Problem, Referenced, Unreadable};

pub(super) fn check(file: &File, text: &str, references: &[Referenced]) -> Result<Vec<Problem>, Unreadable> {
    check_alias_chains(file)?;
    let defined = file.definitions.iter().map(|definition| (definition.name.text, definition.keyword)).collect();
    let mut checker = Checker { text, defined, included: HashMap::new(), owner: "", problems: Vec::new() };
    let supplied: HashMap<_, _> = references.iter().map(|referenced| (referenced.name, referenced.bytes)).collect();
    let mut seen = HashSet::new();
    for include in file.includes.iter().filter(|include| seen.insert(include.text)) {
        checker.include(*include, supplied.get(include.text).copied());
    }
    for definition in repeats(&file.definitions, |definition| definition.name.text) {
        checker.fault(definition.name, "is defined twice");
    }
    for definition in &file.definitions {
        checker.owner = definition.name.text;
        match &definition.body {
            Body::Constant(value_type) | Body::Alias(value_type) => checker.value_type(value_type),
            Body::Enum(values) => checker.enum_values(values),
            Body::Fields(fields) => checker.fields(fields),
            Body::Service { extends, methods } => checker.service(*extends, methods),
        }
    }
    Ok(checker.problems)
}

pub(super) fn aliases<'f, 'a>(file: &'f File<'a>) -> HashMap<&'a str, &'f Type<'a>> {
    let targets = file.definitions.iter().filter_map(|definition| match &definition.body {
        Body::Alias(target) => Some((definition.name.text, target)),
        _ => None,
    });
    targets.collect()
}

fn check_alias_chains(file: &File) -> Result<(), Unreadable> {
    let aliases = aliases(file);
    let chain = |start| std::iter::successors(Some(start), |name| aliases.get(name).map(|target| target.name.text));
    let mut names = file.definitions.iter().map(|definition| definition.name.text);
    match names.find(|name| chain(name).nth(MAX_DEPTH + 1).is_some()) {
        Some(name) => Err(Unreadable::Limit(format!(
            "the typedef '{name}' starts a cycle, or a chain past the limit of {MAX_DEPTH} typedefs"
        ))),
        None => Ok(()),
    }
}

struct Checker<'a> {
    text: &'a str,
    /// The keyword that defines each name.
    defined: HashMap<&'a str, &'a str>,
    /// The same for each included file, by its prefix. `None` if the file is not at hand.
    included: HashMap<&'a str, Option<HashMap<String, String>>>,
    owner: &'a str,
    problems: Vec<Problem>,
}

impl<'a> Checker<'a> {
    fn include(&mut self, path: Token<'a>, bytes: Option<&[u8]>) {
        let names = bytes.and_then(|bytes| {
            let text = syntax::text(bytes).ok()?;
            let definitions = parse(&text).ok()?.definitions;
            Some(
                definitions.iter().map(|definition| (definition.name.text.into(), definition.keyword.into())).collect(),
            )
        });
        if names.is_none() {
            self.fault(path, if bytes.is_some() { "is not valid Thrift" } else { "is not among the references" });
        }
        let file_name = path.text.rsplit('/').next().unwrap_or_default();
        self.included.insert(file_name.rsplit_once('.').map_or(file_name, |(stem, _)| stem), names);
    }

    /// Checks that a name is defined, by one of these keywords.
    fn mention(&mut self, name: Token, keywords: &[&str], noun: &str) {
        let keyword =
            match name.text.rsplit_once('.').and_then(|(prefix, rest)| Some((self.included.get(prefix)?, rest))) {
                Some((None, _)) => return,
                Some((Some(names), rest)) => names.get(rest).map(String::as_str),
                None => self.defined.get(name.text).copied(),
            };
        match keyword {
            Some(keyword) if keywords.contains(&keyword) => {}
            Some(_) => self.fault(name, &format!("is not {noun}")),
            None => self.fault(name, "is not defined"),
        }
    }

    fn value_type(&mut self, value_type: &Type) {
        if !value_type.is_built_in() {
            self.mention(value_type.name, &["typedef", "enum", "struct", "union", "exception"], "a type");
        }
        value_type.arguments.iter().for_each(|argument| self.value_type(argument));
    }

    fn enum_values(&mut self, values: &[(Token, i64)]) {
        repeats(values, |value| value.0.text).into_iter().for_each(|value| self.fault(value.0, "is listed twice"));
        for (name, _) in values.iter().filter(|value| i32::try_from(value.1).is_err()) {
            self.fault(*name, "has a number that does not fit in 32 bits");
        }
    }

    fn fields(&mut self, fields: &[Field]) {
        repeats(fields, |field| field.name.text)
            .into_iter()
            .for_each(|field| self.fault(field.name, "is declared twice"));
        for field in repeats(fields, |field| field.id) {
            self.fault(field.name, &format!("has the id {}, which is taken", field.id));
        }
        for field in fields {
            if i16::try_from(field.id).is_err() {
                self.fault(field.name, "has an id that does not fit in 16 bits");
            }
            self.value_type(&field.value_type);
        }
    }

    fn service(&mut self, extends: Option<Token>, methods: &[Method]) {
        extends.into_iter().for_each(|parent| self.mention(parent, &["service"], "a service"));
        repeats(methods, |method| method.name.text)
            .into_iter()
            .for_each(|method| self.fault(method.name, "is declared twice"));
        for method in methods {
            let is_void = method.result.name.text == "void";
            if !is_void {
                self.value_type(&method.result);
            }
            if method.is_oneway && !(is_void && method.throws.is_empty()) {
                self.fault(method.name, "is oneway, so it cannot return or throw anything");
            }
            self.fields(&method.parameters);
            self.fields(&method.throws);
        }
    }

    fn fault(&mut self, subject: Token, predicate: &str) {
        if self.problems.len() < MAX_PROBLEMS {
            self.problems.push(problem_at(
                self.text,
                subject.offset,
                self.owner,
                format!("'{}' {predicate}", subject.text),
            ));
        }
    }
}
