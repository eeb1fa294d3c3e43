//! Makes a request of the parts of a message, and completes one with the parts of a reply.
//!
//! Only `"operation"` in data, or a command that is nothing but the verb and names, leads to a write.

use bytes::Bytes;
use cardex_catalog::{Error, Result};
use cardex_formats::ArtifactType;
use serde_json::{Map, Value};

use super::arguments::Content;
use super::plain::{self, Command, Plain};
use super::{Missing, Operation, Request, Skill};

/// Data with one of these is arguments. Any other data is a document.
const TELLTALES: [&str; 9] =
    ["operation", "skill", "query", "entry", "content", "olderContent", "newerEntry", "artifactType", "confirm"];
/// So is data with nothing but these, some of which documents have too.
const OTHER_ARGUMENTS: &str = "group skills tags capabilities inputModes outputModes offset limit variables level references labels mediaType dryRun";

/// The parts of a message, by kind.
#[derive(Clone, Debug, Default)]
pub struct Input {
    /// The skill that the sender chose outside the parts. Data may choose one too, as `skill`.
    pub skill: Option<Skill>,
    /// The text parts, joined by line breaks.
    pub text: String,
    pub data: Vec<Value>,
    pub files: Vec<File>,
}

#[derive(Clone, Debug)]
pub struct File {
    pub bytes: Bytes,
    pub media_type: Option<String>,
}

impl Request {
    pub fn read(input: Input) -> Result<Self> {
        Self::default().with(input, &[])
    }

    /// `asked` is what the message replies to.
    fn with(mut self, input: Input, asked: &[String]) -> Result<Self> {
        self.skill = self.skill.or(input.skill);
        let variables: Vec<_> = asked.iter().filter_map(|field| field.strip_prefix("variables.")).collect();
        let has_variables = |data: &Map<_, _>| variables.iter().any(|name| data.contains_key(*name));
        let mut documents = Vec::new();
        for data in input.data {
            match data {
                Value::Object(arguments) if are_arguments(&arguments) && !has_variables(&arguments) => {
                    self.take_arguments(arguments)?
                }
                document => documents.push(document),
            }
        }
        documents.extend(input.files.iter().map(|file| Content::write(&file.bytes).into()));
        if variables.is_empty() {
            let plain = Plain::of(&input.text);
            documents.extend(plain.documents.into_iter().map(Value::from));
            self.take_words(plain.words, !documents.is_empty() || self.has("content"), asked)?;
            self.take_documents(documents)?;
        } else {
            self.take_variables(&input.text, &variables, documents);
        }
        self.operation = self.operation.or_else(|| self.implied_operation());
        self.settle(input.files.into_iter().find_map(|file| file.media_type))
    }

    fn take_arguments(&mut self, arguments: Map<String, Value>) -> Result<()> {
        for (name, value) in arguments {
            let text = || value.as_str().ok_or_else(|| Error::bad_request(format!("`{name}` must be a string")));
            match name.as_str() {
                _ if value.is_null() => {}
                "skill" => self.skill = Some(text()?.parse()?),
                "operation" => self.operation = Some(text()?.parse()?),
                "confirm" => self.confirm(value == true)?,
                _ => match (self.arguments.get_mut(&name), value) {
                    (Some(Value::Object(known)), Value::Object(more)) if name == "variables" => known.extend(more),
                    (_, value) => drop(self.arguments.insert(name, value)),
                },
            }
        }
        Ok(())
    }

    fn take_words(&mut self, words: &str, has_document: bool, asked: &[String]) -> Result<()> {
        let was_asked = |field: &str| asked.iter().any(|asked| asked == field);
        if words.is_empty() {
            return Ok(());
        }
        if was_asked("confirm") && self.unconfirmed {
            return self.confirm(words.trim_end_matches(['.', '!']).eq_ignore_ascii_case("yes"));
        }
        let searches =
            self.operation.map_or(self.skill.is_some_and(Skill::searches), |known| known == Operation::Search);
        let command = Command::of(words).filter(|command| {
            !searches || (self.operation.is_none() && matches!(command.operation, None | Some(Operation::Get)))
        });
        let compares = self.operation == Some(Operation::Compare) || self.skill == Some(Skill::CompatibilityCheck);
        match command {
            Some(command) => self.take_command(command),
            None if was_asked("entry") && !words.contains(char::is_whitespace) => self.take_entries(vec![words]),
            None if compares || (has_document && self.operation.is_none() && plain::asks_to_compare(words)) => {
                self.take_entries(plain::entries(words))
            }
            None if searches || (self.skill.is_none() && self.operation.is_none() && !has_document) => {
                self.arguments.entry("query").or_insert_with(|| plain::query(words).into());
                Ok(())
            }
            None => Ok(()),
        }
    }

    fn take_command(&mut self, command: Command) -> Result<()> {
        // `check this against GROUP/ID` is a comparison.
        let checks_against = command.operation == Some(Operation::Validate) && !command.entries.is_empty();
        match (self.operation, if checks_against { Some(Operation::Compare) } else { command.operation }) {
            (None, verb) => {
                self.operation = verb;
                self.unconfirmed = verb == Some(Operation::Delete);
            }
            (Some(known), Some(verb)) if known != verb => {
                let (known, verb) = (known.name(), verb.name());
                return Err(Error::bad_request(format!("this request is to {known}; make a new one to {verb}")));
            }
            _ => {}
        }
        self.arguments.extend(command.group.map(|group| ("group".into(), group.into())));
        self.take_entries(command.entries)
    }

    fn take_entries(&mut self, entries: Vec<&str>) -> Result<()> {
        for entry in entries {
            let older_is_known = self.has("entry") || self.has("olderContent");
            match if older_is_known { "newerEntry" } else { "entry" } {
                _ if self.arguments.get("entry").is_some_and(|known| known == entry) && !self.may_compare() => {}
                slot if self.has(slot) || (older_is_known && !self.may_compare()) => return Err(too_many("entries")),
                slot => {
                    self.arguments.insert(slot.into(), entry.into());
                    self.unconfirmed = self.operation == Some(Operation::Delete);
                }
            }
        }
        Ok(())
    }

    /// Of two in one message, the older comes first.
    fn take_documents(&mut self, documents: Vec<Value>) -> Result<()> {
        for document in documents.into_iter().rev() {
            match if self.has("content") { "olderContent" } else { "content" } {
                slot if self.has(slot) || (self.has("content") && !self.may_compare()) => {
                    return Err(too_many("documents"));
                }
                slot => drop(self.arguments.insert(slot.into(), document)),
            }
        }
        Ok(())
    }

    /// From data by name, from lines of `NAME=VALUE`, or as the whole text where only one was asked for.
    fn take_variables(&mut self, text: &str, asked: &[&str], data: Vec<Value>) {
        let pairs =
            text.lines().filter_map(|line| line.split_once('=')).map(|(name, value)| (name.trim(), value.trim()));
        let mut values: Map<_, _> = pairs.map(|(name, value)| (name.to_owned(), value.into())).collect();
        if let [only] = asked
            && !values.contains_key(*only)
            && !text.is_empty()
        {
            values = Map::from_iter([((*only).to_owned(), text.into())]);
        }
        values.extend(data.iter().filter_map(Value::as_object).flat_map(Map::clone));
        if let Value::Object(known) = self.arguments.entry("variables").or_insert_with(|| Map::new().into()) {
            known.extend(values);
        }
    }

    fn confirm(&mut self, yes: bool) -> Result<()> {
        self.unconfirmed = false;
        if yes { Ok(()) } else { Err(Error::bad_request("that was not confirmed, so nothing was changed")) }
    }

    fn may_compare(&self) -> bool {
        self.operation.is_none_or(|operation| operation == Operation::Compare)
    }

    /// Never one that writes.
    fn implied_operation(&self) -> Option<Operation> {
        let (entry, content) = (self.has("entry"), self.has("content"));
        Some(match self.skill {
            Some(Skill::SchemaValidation) => Operation::Validate,
            Some(Skill::CompatibilityCheck) => Operation::Compare,
            Some(Skill::ArtifactManagement) if content || !entry => return None,
            _ if self.has("olderContent") || self.has("newerEntry") || (entry && content) => Operation::Compare,
            _ if content => Operation::Validate,
            _ if entry && self.has("variables") => Operation::Render,
            _ if entry => Operation::Get,
            None if self.arguments.is_empty() => return None,
            _ => Operation::Search,
        })
    }

    /// Applies what the skill, and the media type of a file, mean for the operation.
    fn settle(mut self, media_type: Option<String>) -> Result<Self> {
        match (self.skill, self.operation) {
            (Some(skill), Some(operation)) if !operation.only_reads() && skill != Skill::ArtifactManagement => {
                let (skill, operation) = (skill.id(), operation.name());
                return Err(Error::bad_request(format!(
                    "{skill} changes nothing; use artifact-management to {operation}"
                )));
            }
            (Some(Skill::AgentDiscovery), Some(Operation::Search)) => {
                self.arguments.entry("artifactType").or_insert_with(|| ArtifactType::AgentCard.name().into());
            }
            (_, Some(Operation::Publish)) => {
                if let Some(stated) = media_type.filter(|stated| !matches!(&**stated, "" | "application/octet-stream"))
                {
                    self.arguments.entry("mediaType").or_insert(stated.into());
                }
            }
            _ => {}
        }
        Ok(self)
    }
}

impl Missing {
    /// The request with what the reply adds. It may still lack something. A delete that is not confirmed is refused.
    pub fn supply(self, reply: Input) -> Result<Request> {
        self.request.with(reply, &self.fields)
    }
}

fn are_arguments(data: &Map<String, Value>) -> bool {
    TELLTALES.iter().any(|name| data.contains_key(*name))
        || data.keys().all(|name| OTHER_ARGUMENTS.split(' ').any(|known| known == name))
}

fn too_many(things: &str) -> Error {
    Error::bad_request(format!("there are too many {things}: a comparison takes two, and anything else one"))
}
