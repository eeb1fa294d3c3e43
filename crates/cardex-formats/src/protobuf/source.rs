//! Parses one `.proto` file, after checking that the compiler can take it.

use prost_reflect::prost_types::{FileDescriptorProto, SourceCodeInfo};
use protox::file::File;

use super::types::Types;
use crate::idl::{Tokens, check_name_length, problem_at, syntax_error};
use crate::{Problem, Unreadable};

/// The compiler checks each field against each range of its message.
const MAX_RANGES: usize = 1024;
/// This limit is the compiler's, and `protoc` has the same.
const MAX_MESSAGE_DEPTH: usize = 31;
/// Lower than elsewhere: in a debug build the compiler fills a 2 MiB stack at 100 levels of an option's value.
const MAX_DEPTH: usize = 64;

pub(super) struct Source<'a> {
    text: &'a str,
    pub file: FileDescriptorProto,
    /// Kept apart from the file: the compiler would search it once for each of its errors.
    places: SourceCodeInfo,
}

impl<'a> Source<'a> {
    pub(super) fn parse(name: &str, text: &'a str) -> Result<Self, Unreadable> {
        check_nesting(text)?;
        let mut file: FileDescriptorProto = File::from_source("", text).map_err(|error| explain(text, &error))?.into();
        file.name = Some(name.into());
        let places = file.source_code_info.take().unwrap_or_default();
        check_name_length(file.package())?;
        let types = Types::of([&file]);
        let in_messages =
            types.messages.iter().map(|(_, message)| message.reserved_range.len() + message.extension_range.len());
        let in_enums = types.enums.iter().map(|(_, listed)| listed.reserved_range.len());
        if in_messages.chain(in_enums).any(|ranges| ranges > MAX_RANGES) {
            return Err(Unreadable::Limit(format!("a type has more than the limit of {MAX_RANGES} number ranges")));
        }
        Ok(Self { text, file, places })
    }

    /// A problem at the element with this path in the descriptor, or at the nearest one around it.
    pub(super) fn problem(&self, element: &[i32], message: String) -> Problem {
        let around = self.places.location.iter().filter(|place| element.starts_with(&place.path));
        match around.max_by_key(|place| place.path.len()).map(|place| &place.span[..]) {
            Some(&[line, column, ..]) => at(self.text, line as usize, column as usize, message),
            _ => Problem::new("", message),
        }
    }

    /// The comment just above the element.
    pub(super) fn comment(&self, element: &[i32]) -> Option<&str> {
        Some(self.places.location.iter().find(|place| place.path == element)?.leading_comments.as_ref()?.trim())
    }
}

/// Option values nest through brackets and through the dots of their names, and the compiler recurses into both.
fn check_nesting(text: &str) -> Result<(), Unreadable> {
    let mut enclosing = Vec::new();
    let mut depth = 0;
    for token in Tokens::new(text) {
        match token.text {
            "{" | "[" | "<" => {
                depth += 1;
                enclosing.push(depth);
            }
            "}" | "]" | ">" | ";" | "," | ":" => {
                enclosing.pop_if(|_| matches!(token.text, "}" | "]" | ">"));
                depth = enclosing.last().copied().unwrap_or(0);
            }
            string if string.starts_with(['"', '\'']) => {}
            word => {
                check_name_length(word)?;
                let is_number = word.trim_start_matches(['+', '-']).starts_with(|first: char| first.is_ascii_digit());
                depth += if is_number { 0 } else { word.matches('.').count() };
            }
        }
        if depth > MAX_DEPTH {
            return Err(Unreadable::Limit(format!(
                "the content is nested deeper than the limit of {MAX_DEPTH} levels"
            )));
        }
    }
    Ok(())
}

fn explain(text: &str, error: &protox::Error) -> Unreadable {
    // The parser gives this message for a bad import path too.
    let message = error.to_string().replace("invalid group name", "invalid group name or import path");
    if message.contains("recursion limit") {
        return Unreadable::Limit(format!("messages are nested deeper than the limit of {MAX_MESSAGE_DEPTH} levels"));
    }
    // Only the debug form, `file:line:column: message`, tells the position.
    let report = format!("{error:?}");
    let mut numbers = report.split(':').skip(1).map(|number| number.parse::<usize>().ok()?.checked_sub(1));
    let problem = match (numbers.next().flatten(), numbers.next().flatten()) {
        (Some(line), Some(column)) => at(text, line, column, message),
        _ => problem_at(text, text.len(), "", message),
    };
    syntax_error("Protobuf", problem)
}

/// The compiler counts from 0, and its columns are bytes.
fn at(text: &str, line: usize, column: usize, message: String) -> Problem {
    let line_start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
    problem_at(text, line_start + column, "", message)
}
