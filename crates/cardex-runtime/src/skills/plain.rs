//! Reads plain text without a language model: a command or some words, and a pasted document.

use super::Operation;

/// A verb followed by more words than this is a sentence.
const COMMAND_WORDS: usize = 12;
/// No operation takes this many names or documents, so there is no need to look for more.
const TOO_MANY: usize = 3;
const FILLERS: &str = "please this the it me of for with against and to as in following schema document card file";
/// What Protobuf, GraphQL and Thrift open with.
const KEYWORDS: &str = "syntax package import option message enum service type schema interface union input scalar \
    directive extend namespace include struct exception typedef";

#[derive(Debug, Default, PartialEq)]
pub(super) struct Plain<'a> {
    /// Whatever is not a document.
    pub words: &'a str,
    pub documents: Vec<&'a str>,
}

/// Words that are nothing but a verb, fillers and names.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Command<'a> {
    pub operation: Option<Operation>,
    pub entries: Vec<&'a str>,
    /// From `publish to GROUP`.
    pub group: Option<&'a str>,
}

impl<'a> Plain<'a> {
    pub fn of(text: &'a str) -> Self {
        let text = text.trim_start();
        if is_document(text) {
            return Self { words: "", documents: vec![text] };
        }
        let first_line = text.lines().next().unwrap_or_default();
        let on_first_line = first_line.find(['{', '[', '<']);
        // In `validate schema {…}`, the noun is not GraphQL's keyword.
        let leads = |(word, rest): &(&str, &str)| verb(word).is_some() && !tokens(rest).next().is_some_and(is_filler);
        let after_verb = first_line.split_once(' ').filter(leads).map(|(word, _)| word.len());
        let fence = text.find("```");
        let mut starts: Vec<_> =
            [after_verb, on_first_line, Some(first_line.len()), fence].into_iter().flatten().collect();
        starts.sort_unstable();
        for (words, rest) in starts.into_iter().map(|start| text.split_at(start)) {
            let (words, rest) = (words.trim(), rest.trim_start());
            if rest.starts_with("```") {
                // The first line of a fence names its language.
                let fenced = rest.split("```").skip(1).step_by(2).take(TOO_MANY);
                return Self {
                    words,
                    documents: fenced.map(|block| block.split_once('\n').map_or(block, |(_, code)| code)).collect(),
                };
            }
            if is_document(rest) {
                return Self { words, documents: vec![rest] };
            }
        }
        Self { words: text.trim_end(), documents: Vec::new() }
    }
}

impl<'a> Command<'a> {
    /// `None` if there is any other word: a sentence is never a command.
    pub fn of(words: &'a str) -> Option<Self> {
        let (mut command, mut previous) = (Self::default(), "");
        for (place, word) in tokens(words).enumerate() {
            let leads = place == 0 || (place == 1 && previous.eq_ignore_ascii_case("please"));
            let names_group = command.operation == Some(Operation::Publish) && matches!(previous, "to" | "in");
            match verb(word) {
                _ if place == COMMAND_WORDS => return None,
                Some(operation) if leads => command.operation = Some(operation),
                _ if is_entry(word) => command.entries.push(word),
                _ if is_filler(word) => {}
                _ if names_group && command.group.is_none() => command.group = Some(word),
                _ => return None,
            }
            previous = word;
        }
        match command.operation {
            // `Publish this?` is a question.
            Some(operation) if !operation.only_reads() && words.contains('?') => None,
            None if command.entries.is_empty() => None,
            _ => Some(command),
        }
    }
}

/// The names in a sentence.
pub(super) fn entries(words: &str) -> Vec<&str> {
    tokens(words).filter(|word| is_entry(word)).take(TOO_MANY).collect()
}

pub(super) fn asks_to_compare(words: &str) -> bool {
    let words = words.to_lowercase();
    ["compar", "compatib", "against", "break"].iter().any(|stem| words.contains(stem))
}

/// Without a leading `search` or `find`.
pub(super) fn query(words: &str) -> &str {
    let leads = ["search for ", "search ", "find "];
    let lead = leads.iter().find(|lead| words.get(..lead.len()).is_some_and(|start| start.eq_ignore_ascii_case(lead)));
    &words[lead.map_or(0, |lead| lead.len())..]
}

fn tokens(words: &str) -> impl Iterator<Item = &str> {
    let bare = words.split_whitespace().map(|word| word.trim_end_matches([':', ',', '.', '?', '!']).trim_matches('`'));
    bare.filter(|word| !word.is_empty())
}

fn verb(word: &str) -> Option<Operation> {
    match word.trim_end_matches(':').to_lowercase().as_str() {
        "show" => Some(Operation::Get),
        "check" => Some(Operation::Validate),
        "diff" => Some(Operation::Compare),
        name => Operation::ALL.iter().copied().find(|operation| operation.name() == name),
    }
}

fn is_filler(word: &str) -> bool {
    FILLERS.split(' ').any(|filler| filler.eq_ignore_ascii_case(word))
}

fn is_entry(word: &str) -> bool {
    let has_group = word.split_once('/').is_some_and(|(group, id)| !group.is_empty() && !id.starts_with('/'));
    has_group && word.parse::<cardex_catalog::EntryName>().is_ok()
}

/// By its looks alone, so that a broken document is validated rather than searched for.
fn is_document(text: &str) -> bool {
    let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
    let inside = text.get(1..).unwrap_or_default().trim_start();
    let is_keyword =
        first.split([' ', '=', '{']).next().is_some_and(|word| KEYWORDS.split(' ').any(|keyword| keyword == word));
    match text.chars().next() {
        Some('{') => text[1..].starts_with(['"', '}', ' ', '\n', '\r']) || inside.contains(':'),
        Some('[') => inside.starts_with(['{', '"']),
        Some('<') => {
            inside.starts_with(|letter: char| letter.is_alphabetic() || "?!".contains(letter)) && text.contains('>')
        }
        _ if is_keyword && (text.contains('{') || first.trim_end().ends_with(';')) => true,
        _ if ["---", "#", "//", "/*", "\"\"\""].iter().any(|mark| first.starts_with(mark)) => !rest.trim().is_empty(),
        _ => {
            let second = rest.lines().find(|line| !line.trim().is_empty() && !line.trim().starts_with('#'));
            // A verb is a key only if something is nested below it.
            let is_command = key(first).and_then(verb).is_some() && !second.is_some_and(|line| line.starts_with(' '));
            key(first).is_some() && second.and_then(key).is_some() && !is_command
        }
    }
}

/// The key of a line of YAML.
fn key(line: &str) -> Option<&str> {
    let (key, value) = line.trim().trim_start_matches("- ").split_once(':')?;
    let is_word = key.chars().all(|letter| letter.is_alphanumeric() || "$_-./'\"".contains(letter));
    (is_word && (value.is_empty() || value.starts_with(' '))).then_some(key)
}
