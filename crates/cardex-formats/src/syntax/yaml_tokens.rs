//! Flattens one YAML document into tokens that know their place.

use std::borrow::Cow;
use std::collections::HashMap;

use serde_saphyr::granit_parser::{ErrorKind, Event, Marker, Options, Parser, ScalarStyle, ScanError};

use super::{MAX_DEPTH, too_deep};
use crate::{Position, Problem, Unreadable};

pub(super) enum Token<'a> {
    /// Text whose look decides its type.
    Plain(Cow<'a, str>),
    /// Text that is a string whatever it looks like.
    Quoted(Cow<'a, str>),
    /// Stands for the node that starts at this index.
    Alias(usize),
    List,
    Mapping,
    End,
}

pub(super) fn tokens(text: &str) -> Result<Vec<(Token<'_>, Position)>, Unreadable> {
    let mut options = Options::default();
    options.set_emit_comments(false);
    let mut tokens = Vec::new();
    // An anchor counts only once its node is complete, so no alias can lead into itself.
    let mut anchors = HashMap::new();
    let mut open = Vec::new();
    for event in Parser::new_from_str_with_options(text, options) {
        let (event, span) = event.map_err(scan_error)?;
        let (index, position) = (tokens.len(), position_of(&span.start));
        let anchor = event.anchor_id();
        let mut completed = None;
        let token = match event {
            Event::Scalar { value, style, tag, .. } => {
                completed = Some((anchor, index));
                let plain = match tag.as_ref().and_then(|tag| tag.core_suffix()) {
                    Some(core_type) => core_type != "str",
                    None => matches!(style, ScalarStyle::Plain { .. }),
                };
                if plain { Token::Plain(value) } else { Token::Quoted(value) }
            }
            Event::Alias { anchor_id, .. } => match anchors.get(&anchor_id) {
                Some(&target) => Token::Alias(target),
                None => return Err(syntax_error("an alias refers to a node that contains it", position)),
            },
            Event::SequenceStart { .. } => Token::List,
            Event::MappingStart { .. } => Token::Mapping,
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                completed = open.pop();
                Token::End
            }
            _ => continue,
        };
        let starts_a_root = open.is_empty() && !matches!(token, Token::End);
        if starts_a_root && index > 0 {
            // A closing `---` opens an empty document, which says nothing.
            if span.start.index() == span.end.index() && matches!(token, Token::Plain(_)) {
                continue;
            }
            return Err(syntax_error("only one document is allowed, but a second begins", position));
        }
        if matches!(token, Token::List | Token::Mapping) {
            if open.len() == MAX_DEPTH {
                return Err(too_deep());
            }
            open.push((anchor, index));
        }
        if let Some((Some(anchor), start)) = completed {
            anchors.insert(anchor, start);
        }
        tokens.push((token, position));
    }
    Ok(tokens)
}

pub(super) fn syntax_error(cause: &str, Position { line, column }: Position) -> Unreadable {
    let message = format!("the content is not valid YAML: {cause} at line {line}, column {column}");
    Unreadable::Syntax(Problem::new("", message).at(line, column))
}

fn scan_error(error: ScanError) -> Unreadable {
    match error.kind() {
        ErrorKind::RecursionLimitExceeded => too_deep(),
        _ => syntax_error(&error.info(), position_of(error.marker())),
    }
}

fn position_of(marker: &Marker) -> Position {
    Position { line: marker.line(), column: marker.col() + 1 }
}
