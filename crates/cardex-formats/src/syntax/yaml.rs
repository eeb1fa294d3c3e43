//! Reads YAML as a JSON tree, with bounds on depth and on what aliases may add.

use serde_json::{Map, Value};

use super::yaml_scalar::{Place, typed};
use super::yaml_tokens::{Token, syntax_error, tokens};
use super::{MAX_DEPTH, too_deep};
use crate::{Position, Unreadable};

/// The memory that aliases may add to any document, and what each byte of its text earns beyond that.
const ALIAS_ALLOWANCE: usize = 16 << 20;
const ALIAS_ALLOWANCE_PER_BYTE: usize = 16;

/// Reads one YAML document. Keys are their text, so `200:` is the member `"200"`.
pub fn yaml(text: &str) -> Result<Value, Unreadable> {
    let tokens = tokens(text)?;
    if tokens.is_empty() {
        return Ok(Value::Null);
    }
    let allowance = ALIAS_ALLOWANCE + text.len() * ALIAS_ALLOWANCE_PER_BYTE;
    Builder { tokens: &tokens, next: 0, aliases_entered: 0, expanded: 0, allowance }.node(0, Place::Header)
}

struct Builder<'a> {
    tokens: &'a [(Token<'a>, Position)],
    next: usize,
    aliases_entered: usize,
    expanded: usize,
    allowance: usize,
}

impl<'a> Builder<'a> {
    fn node(&mut self, depth: usize, place: Place) -> Result<Value, Unreadable> {
        let (token, _) = self.take();
        if self.aliases_entered > 0 {
            self.charge(token)?;
        }
        match token {
            Token::Plain(text) => Ok(typed(text, place)),
            Token::Quoted(text) => Ok(text.as_ref().into()),
            Token::Alias(target) => {
                let resume = std::mem::replace(&mut self.next, *target);
                self.aliases_entered += 1;
                let copy = self.node(depth, place);
                self.aliases_entered -= 1;
                self.next = resume;
                copy
            }
            Token::List | Token::Mapping if depth == MAX_DEPTH => Err(too_deep()),
            Token::List => self.list(depth + 1),
            Token::Mapping => self.mapping(depth + 1, place),
            Token::End => unreachable!("the parser gives every key a value"),
        }
    }

    fn list(&mut self, depth: usize) -> Result<Value, Unreadable> {
        let mut items = Vec::new();
        while !self.take_end() {
            items.push(self.node(depth, Place::Body)?);
        }
        Ok(Value::Array(items))
    }

    fn mapping(&mut self, depth: usize, place: Place) -> Result<Value, Unreadable> {
        let (mut members, mut merged) = (Map::new(), Vec::new());
        while !self.take_end() {
            let (key, position) = self.key()?;
            match key {
                Token::Plain(text) if text == "<<" => match self.node(depth, place)? {
                    Value::Array(sources) => merged.extend(sources.into_iter().map(|source| (source, position))),
                    source => merged.push((source, position)),
                },
                Token::Plain(name) | Token::Quoted(name) => {
                    if members.insert(name.to_string(), self.node(depth, place.member(name))?).is_some() {
                        return Err(syntax_error(&format!("the key '{name:.64}' is repeated"), position));
                    }
                }
                _ => return Err(syntax_error("a list or mapping is used as a key", position)),
            }
        }
        for (source, position) in merged {
            let Value::Object(source) = source else {
                return Err(syntax_error("'<<' is given something other than mappings to merge", position));
            };
            for (name, value) in source {
                members.entry(name).or_insert(value);
            }
        }
        Ok(Value::Object(members))
    }

    fn key(&mut self) -> Result<(&'a Token<'a>, Position), Unreadable> {
        let (written, position) = self.take();
        let (key, copied) = match written {
            Token::Alias(target) => (&self.tokens[*target].0, true),
            key => (key, self.aliases_entered > 0),
        };
        if copied {
            self.charge(key)?;
        }
        Ok((key, *position))
    }

    fn take(&mut self) -> &'a (Token<'a>, Position) {
        self.next += 1;
        &self.tokens[self.next - 1]
    }

    fn take_end(&mut self) -> bool {
        let ends = matches!(self.tokens[self.next].0, Token::End);
        // Not `+= usize::from(ends)`: Rust 1.95's optimiser drops that addition (rust-lang/rust#158206).
        if ends {
            self.next += 1;
        }
        ends
    }

    fn charge(&mut self, copied: &Token) -> Result<(), Unreadable> {
        self.expanded += size_of::<Value>();
        if let Token::Plain(text) | Token::Quoted(text) = copied {
            self.expanded += text.len();
        }
        if self.expanded <= self.allowance {
            return Ok(());
        }
        let limit = self.allowance >> 20;
        Err(Unreadable::Limit(format!("YAML aliases expand past the limit of {limit} MiB for a document of this size")))
    }
}
