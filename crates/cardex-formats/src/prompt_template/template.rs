//! The template language: placeholders, and `if` and `unless` blocks. Whatever is not one of them is text.

use crate::Unreadable;
use crate::syntax::MAX_DEPTH;

/// A stretch of a template, as written and as understood.
pub(crate) struct Piece<'a> {
    pub(crate) source: &'a str,
    pub(crate) action: Action<'a>,
}

/// Blocks are jumps in a flat list, so that rendering needs no recursion.
pub(crate) enum Action<'a> {
    Copy,
    Insert(&'a str),
    /// Opens a block: go on if the variable's truth is as `expected`, or else after the piece at `otherwise`.
    Test {
        name: &'a str,
        expected: bool,
        otherwise: usize,
    },
    /// An `else` or the end of a block: go on after the piece at this index.
    SkipPast(usize),
}

/// Prompts name variables. Workflows name fields within them too.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Names {
    Plain,
    Dotted,
}

/// `expected` is true for `if`, and false for `unless`.
enum Tag<'a> {
    Placeholder(&'a str),
    Open { name: &'a str, expected: bool },
    Else,
    Close { expected: bool },
}

struct OpenBlock<'a> {
    name: &'a str,
    expected: bool,
    start: usize,
    middle: Option<usize>,
}

impl<'a> Piece<'a> {
    /// The variable that this piece reads.
    pub(crate) fn variable(&self) -> Option<&'a str> {
        match self.action {
            Action::Insert(name) | Action::Test { name, .. } => Some(name),
            Action::Copy | Action::SkipPast(_) => None,
        }
    }
}

impl Names {
    pub(crate) fn allows(self, byte: u8) -> bool {
        byte.is_ascii_alphanumeric() || byte == b'_' || (self == Self::Dotted && b".-".contains(&byte))
    }
}

pub(super) fn parse(template: &str) -> Result<Vec<Piece<'_>>, Unreadable> {
    parse_with(template, Names::Plain)
}

pub(crate) fn parse_with(template: &str, names: Names) -> Result<Vec<Piece<'_>>, Unreadable> {
    let (mut pieces, mut open) = (Vec::new(), Vec::new());
    let mut taken = 0;
    for start in memchr::memchr_iter(b'{', template.as_bytes()) {
        let Some((tag, rest)) = tag(&template[start..], names).filter(|_| start >= taken) else { continue };
        pieces.push(Piece { source: &template[taken..start], action: Action::Copy });
        taken = template.len() - rest.len();
        // The tags of a block stay text until its end turns up.
        let index = pieces.len();
        pieces.push(Piece { source: &template[start..taken], action: Action::Copy });
        match tag {
            Tag::Placeholder(name) => pieces[index].action = Action::Insert(name),
            Tag::Open { .. } if open.len() == MAX_DEPTH => {
                let message = format!("the template nests blocks deeper than the limit of {MAX_DEPTH} levels");
                return Err(Unreadable::Limit(message));
            }
            Tag::Open { name, expected } => open.push(OpenBlock { name, expected, start: index, middle: None }),
            Tag::Else => {
                if let Some(block) = open.last_mut() {
                    block.middle.get_or_insert(index);
                }
            }
            Tag::Close { expected } => {
                if let Some(OpenBlock { name, start, middle, .. }) = open.pop_if(|block| block.expected == expected) {
                    let otherwise = middle.unwrap_or(index);
                    pieces[start].action = Action::Test { name, expected, otherwise };
                    pieces[otherwise].action = Action::SkipPast(index);
                    pieces[index].action = Action::SkipPast(index);
                }
            }
        }
    }
    pieces.push(Piece { source: &template[taken..], action: Action::Copy });
    Ok(pieces)
}

/// The tag with which `text` begins, and what follows it.
fn tag(text: &str, names: Names) -> Option<(Tag<'_>, &str)> {
    let word = |text| word(text, names);
    let inside = text.strip_prefix("{{")?.trim_start();
    let (tag, rest) = if let Some(opening) = inside.strip_prefix('#') {
        let (keyword, rest) = word(opening)?;
        let (name, rest) = word(rest.trim_start())?;
        (Tag::Open { name, expected: expectation(keyword)? }, rest)
    } else if let Some(closing) = inside.strip_prefix('/') {
        let (keyword, rest) = word(closing)?;
        (Tag::Close { expected: expectation(keyword)? }, rest)
    } else {
        match word(inside)? {
            ("this", _) => return None,
            ("else", rest) => (Tag::Else, rest),
            (name, rest) => (Tag::Placeholder(name), rest),
        }
    };
    Some((tag, rest.trim_start().strip_prefix("}}")?))
}

fn word(text: &str, names: Names) -> Option<(&str, &str)> {
    let length = text.bytes().take_while(|byte| names.allows(*byte)).count();
    (length > 0).then(|| text.split_at(length))
}

fn expectation(keyword: &str) -> Option<bool> {
    match keyword {
        "if" => Some(true),
        "unless" => Some(false),
        _ => None,
    }
}
