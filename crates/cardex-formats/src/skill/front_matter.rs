//! The YAML between the `---` lines of `SKILL.md`.

use serde_json::Value;

use super::{MAIN_FILE, Skill};
use crate::manifest::lenient::Lenient;
use crate::{Position, Problem, Unreadable, syntax};

const MAX_BYTES: usize = 64 << 10;
const KEYS: [&str; 6] = ["name", "description", "license", "compatibility", "metadata", "allowed-tools"];

/// Whether clients install a skill under this name.
pub fn is_skill_name(name: &str) -> bool {
    let is_word = |word: &str| !word.is_empty() && word.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9'));
    name.len() <= 64 && name.split('-').all(is_word)
}

/// It does not parse the YAML, so that a broken skill is still known for one.
pub(super) fn is_of_skill(text: &str) -> bool {
    split(text).is_some_and(|(yaml, _)| ["name", "description"].iter().all(|key| line_of(yaml, key).is_some()))
}

/// The front matter, and the Markdown after it.
pub(super) fn read(bytes: &[u8]) -> Result<(Value, String), Unreadable> {
    let refuse = |message: &str| Unreadable::Syntax(problem(message, 1));
    let text = syntax::text(bytes).map_err(|error| refuse(&error.to_string()))?;
    let (yaml, instructions) =
        split(&text).ok_or_else(|| refuse("it must begin with a name and a description between two '---' lines"))?;
    if yaml.len() > MAX_BYTES {
        return Err(Unreadable::Limit(format!("the front matter is over the limit of {} KiB", MAX_BYTES >> 10)));
    }
    let front_matter = syntax::yaml(yaml).map_err(|error| with_cure(error, yaml))?;
    match ["name", "description"].iter().find(|key| front_matter[key].filled().is_none()) {
        Some(key) => Err(refuse(&format!("the front matter needs '{key}', as text that is not blank"))),
        None => Ok((front_matter, instructions.into())),
    }
}

/// What the specification objects to, and clients may.
pub(super) fn problems(skill: &Skill) -> Vec<Problem> {
    let front = &skill.front_matter;
    let main = skill.files.iter().find(|file| file.path == MAIN_FILE).map_or(&[][..], |file| &file.bytes);
    let text = syntax::text(main).unwrap_or_default();
    let faults = front.members().filter_map(|(key, value)| {
        let is_text_within = |limit| value.as_str().is_some_and(|text| (1..=limit).contains(&text.chars().count()));
        let fault = match key {
            "name" if !is_skill_name(skill.name()) => "must be up to 64 of a-z, 0-9 and single hyphens between them",
            "description" if !is_text_within(1024) => "must have at most 1024 characters",
            "compatibility" if !is_text_within(500) => "must be text of 1 to 500 characters",
            "license" | "allowed-tools" if !value.is_string() => "must be text",
            "metadata" if !value.is_object() => "must be a mapping",
            _ if !KEYS.contains(&key) => "is no key of the specification; move it under 'metadata'",
            _ => return None,
        };
        Some((key, fault))
    });
    let yaml = split(&text).map_or("", |(yaml, _)| yaml);
    let located =
        faults.take(100).map(|(key, fault)| problem(&format!("'{key:.100}' {fault}"), line_of(yaml, key).unwrap_or(1)));
    let marked = (!main.starts_with(b"---"))
        .then(|| problem("some clients cannot read past its byte-order mark; save it as UTF-8 without one", 1));
    marked.into_iter().chain(located).collect()
}

/// The YAML keeps its opening line, so that its line numbers are those of the file.
fn split(text: &str) -> Option<(&str, &str)> {
    let mut lines = text.split_inclusive('\n');
    let mut end = lines.next().filter(|line| line.trim_end() == "---")?.len();
    for line in lines {
        if line.trim_end() == "---" {
            return Some((&text[..end], &text[end + line.len()..]));
        }
        end += line.len();
    }
    None
}

fn line_of(yaml: &str, key: &str) -> Option<usize> {
    Some(yaml.lines().position(|line| line.strip_prefix(key).is_some_and(|rest| rest.starts_with(':')))? + 1)
}

/// Nearly always, the cause is prose with a colon in it.
fn with_cure(error: Unreadable, yaml: &str) -> Unreadable {
    let Unreadable::Syntax(Problem { message, position, .. }) = error else { return error };
    let Position { line, column } = position.unwrap_or(Position { line: 1, column: 1 });
    let entries = yaml.lines().take(line).filter(|line| line.starts_with(char::is_alphabetic));
    let cure = match entries.filter_map(|line| line.split_once(':')).last() {
        Some((key, value)) if !value.trim().is_empty() && !message.contains("is repeated") => {
            format!("put the value of '{key:.64}' in quotes, or write it as an indented block after '{key:.64}: >-'")
        }
        _ => "write each key once, indent with spaces, and put text that holds ': ' in quotes".into(),
    };
    let cause = message.trim_start_matches("the content is ");
    Unreadable::Syntax(problem(&format!("the front matter is {cause}; {cure}"), line).at(line, column))
}

fn problem(message: &str, line: usize) -> Problem {
    Problem::new(MAIN_FILE, format!("{MAIN_FILE}: {message}")).at(line, 1)
}
