//! Parses Thrift's IDL.
//!
//! `pilota-thrift-parser` will not do here: it refuses fields without an id, and its tree has no positions.

use super::model::{Body, Definition, Field, File, Method, Type};
use crate::Unreadable;
use crate::idl::{Token, Tokens, check_name_length, problem_at, syntax_error};
use crate::syntax::{MAX_DEPTH, too_deep};

pub(super) const OPENING_WORDS: [&str; 10] =
    ["include", "cpp_include", "namespace", "const", "typedef", "enum", "struct", "union", "exception", "service"];

type Parsed<T> = Result<T, Unreadable>;

pub(super) fn parse(text: &str) -> Parsed<File<'_>> {
    let mut parser = Parser { text, tokens: Tokens::new(text), next: Token { text: "", offset: 0 } };
    parser.advance();
    let mut file = File::default();
    while !parser.next.text.is_empty() {
        parser.item(&mut file)?;
        parser.end_of_item()?;
    }
    Ok(file)
}

struct Parser<'a> {
    text: &'a str,
    tokens: Tokens<'a>,
    /// Empty at the end of the text.
    next: Token<'a>,
}

impl<'a> Parser<'a> {
    fn item(&mut self, file: &mut File<'a>) -> Parsed<()> {
        if !OPENING_WORDS.contains(&self.next.text) {
            return Err(self.expected("a definition"));
        }
        match self.advance().text {
            "include" => file.includes.push(self.string()?),
            "cpp_include" => drop(self.string()?),
            "namespace" => {
                if !self.take("*") {
                    self.name()?;
                }
                file.namespaces.push(self.name()?.text);
            }
            keyword => file.definitions.push(self.definition(keyword)?),
        }
        Ok(())
    }

    fn definition(&mut self, keyword: &'a str) -> Parsed<Definition<'a>> {
        let value_type = if matches!(keyword, "const" | "typedef") { Some(self.value_type(0)?) } else { None };
        let name = self.name()?;
        let body = match (keyword, value_type) {
            ("const", Some(value_type)) => {
                self.expect("=")?;
                self.constant(0)?;
                Body::Constant(value_type)
            }
            (_, Some(value_type)) => Body::Alias(value_type),
            ("enum", _) => Body::Enum(self.enum_values()?),
            ("service", _) => {
                let extends = if self.take("extends") { Some(self.name()?) } else { None };
                Body::Service { extends, methods: self.list(["{", "}"], Self::method)? }
            }
            _ => Body::Fields(self.fields(["{", "}"])?),
        };
        Ok(Definition { keyword, name, body })
    }

    fn enum_values(&mut self) -> Parsed<Vec<(Token<'a>, i64)>> {
        let mut number = -1_i64;
        self.list(["{", "}"], |parser| {
            let name = parser.name()?;
            number = if parser.take("=") { parser.integer()? } else { number.saturating_add(1) };
            Ok((name, number))
        })
    }

    fn method(&mut self) -> Parsed<Method<'a>> {
        Ok(Method {
            is_oneway: self.take("oneway"),
            result: self.value_type(0)?,
            name: self.name()?,
            parameters: self.fields(["(", ")"])?,
            throws: if self.take("throws") { self.fields(["(", ")"])? } else { Vec::new() },
        })
    }

    fn fields(&mut self, brackets: [&str; 2]) -> Parsed<Vec<Field<'a>>> {
        let mut implicit_id = 0;
        self.list(brackets, |parser| {
            let id = if integer(parser.next.text).is_some() {
                let id = parser.integer()?;
                parser.expect(":")?;
                id
            } else {
                implicit_id -= 1;
                implicit_id
            };
            let is_required = !parser.take("optional") && parser.take("required");
            let value_type = parser.value_type(0)?;
            parser.take("&");
            let name = parser.name()?;
            if parser.take("=") {
                parser.constant(0)?;
            }
            Ok(Field { id, is_required, value_type, name })
        })
    }

    fn value_type(&mut self, depth: usize) -> Parsed<Type<'a>> {
        if depth > MAX_DEPTH {
            return Err(too_deep());
        }
        let name = self.name()?;
        let mut arguments = Vec::new();
        if matches!(name.text, "list" | "set" | "map") {
            self.cpp_type()?;
            self.expect("<")?;
            arguments.push(self.value_type(depth + 1)?);
            if name.text == "map" {
                self.expect(",")?;
                arguments.push(self.value_type(depth + 1)?);
            }
            self.expect(">")?;
            self.cpp_type()?;
        }
        self.annotations()?;
        Ok(Type { name, arguments })
    }

    fn cpp_type(&mut self) -> Parsed<()> {
        if self.take("cpp_type") { self.string().map(drop) } else { Ok(()) }
    }

    fn constant(&mut self, depth: usize) -> Parsed<()> {
        let text = self.next.text;
        match text {
            "[" | "{" if depth == MAX_DEPTH => Err(too_deep()),
            "[" => self.list(["[", "]"], |parser| parser.constant(depth + 1)).map(drop),
            "{" => {
                let entry = |parser: &mut Self| {
                    parser.constant(depth + 1)?;
                    parser.expect(":")?;
                    parser.constant(depth + 1)
                };
                self.list(["{", "}"], entry).map(drop)
            }
            _ if is_string(text) || is_name(text) || integer(text).is_some() || text.parse::<f64>().is_ok() => {
                self.advance();
                Ok(())
            }
            _ => Err(self.expected("a value")),
        }
    }

    fn list<T>(&mut self, [open, close]: [&str; 2], mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.expect(open)?;
        let mut items = Vec::new();
        while !self.take(close) {
            items.push(item(self)?);
            self.end_of_item()?;
        }
        Ok(items)
    }

    fn end_of_item(&mut self) -> Parsed<()> {
        self.annotations()?;
        self.separator();
        Ok(())
    }

    fn annotations(&mut self) -> Parsed<()> {
        if self.take("(") {
            while !self.take(")") {
                self.name()?;
                if self.take("=") {
                    self.string()?;
                }
                self.separator();
            }
        }
        Ok(())
    }

    fn separator(&mut self) -> bool {
        self.take(",") || self.take(";")
    }

    fn name(&mut self) -> Parsed<Token<'a>> {
        if !is_name(self.next.text) {
            return Err(self.expected("a name"));
        }
        check_name_length(self.next.text)?;
        Ok(self.advance())
    }

    fn string(&mut self) -> Parsed<Token<'a>> {
        if !is_string(self.next.text) {
            return Err(self.expected("a string"));
        }
        let Token { text, offset } = self.advance();
        Ok(Token { text: &text[1..text.len() - 1], offset })
    }

    fn integer(&mut self) -> Parsed<i64> {
        let number = integer(self.next.text).ok_or_else(|| self.expected("an integer"))?;
        self.advance();
        Ok(number)
    }

    fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.take(text) { Ok(()) } else { Err(self.expected(&format!("'{text}'"))) }
    }

    fn take(&mut self, text: &str) -> bool {
        let is_next = self.next.text == text;
        if is_next {
            self.advance();
        }
        is_next
    }

    fn advance(&mut self) -> Token<'a> {
        let following = self.tokens.next().unwrap_or(Token { text: "", offset: self.text.len() });
        std::mem::replace(&mut self.next, following)
    }

    fn expected(&self, what: &str) -> Unreadable {
        let found = match self.next.text {
            "" => "the end".into(),
            text => format!("'{text:.40}'"),
        };
        syntax_error(
            "Thrift",
            problem_at(self.text, self.next.offset, "", format!("expected {what}, but found {found}")),
        )
    }
}

fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') && !OPENING_WORDS.contains(&text)
}

fn is_string(text: &str) -> bool {
    text.len() > 1 && text.starts_with(['"', '\''])
}

fn integer(text: &str) -> Option<i64> {
    match text.split_once('x') {
        Some((sign @ ("0" | "+0" | "-0"), digits)) => {
            i64::from_str_radix(digits, 16).ok().map(|number| if sign == "-0" { -number } else { number })
        }
        _ => text.parse().ok(),
    }
}
