//! Answers and refusals as text for people and models.

use std::borrow::Cow;
use std::fmt::{Display, Formatter, Result, from_fn};

use cardex_catalog::Error;
use cardex_catalog::commands::{Deletion, Outcome};
use cardex_formats::Problem;

use super::answers::*;

/// The data has the whole description.
const DESCRIPTION_CHARACTERS: usize = 200;

impl Display for Answer {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match self {
            Self::Found(answer) => found(out, answer),
            Self::Entry(answer) => entry(out, answer),
            Self::History(answer) => history(out, answer),
            Self::Validated(answer) => validated(out, answer),
            Self::Compared(answer) => compared(out, answer),
            Self::Rendered(answer) => out.write_str(&answer.text),
            Self::Published(answer) => published(out, answer),
            Self::Deleted(Deleted { entry, outcome: Deletion::Erased }) => write!(out, "Erased {entry}."),
            Self::Deleted(Deleted { entry, outcome: Deletion::Retired }) => {
                write!(out, "Retired {entry}. Its history stays, and publishing it again revives it.")
            }
        }
    }
}

/// The cause, and each fault in the content on a line of its own.
pub fn refusal_text(error: &Error) -> String {
    format!("{}{}", error.message, listed(&error.problems))
}

fn found(out: &mut Formatter, Found { count, hits, .. }: &Found) -> Result {
    match (*count, hits.len()) {
        (0, _) => return out.write_str("Nothing matches. Try other words or fewer filters."),
        (1, 1) => out.write_str("1 match:")?,
        (count, shown) if count == shown => write!(out, "{count} matches:")?,
        (count, shown) => write!(out, "{shown} of {count} matches:")?,
    }
    for hit in hits {
        let marks: String = hit.marks().into_iter().flat_map(|mark| [", ", mark]).collect();
        write!(out, "\n- {} ({} {}{marks})", hit.entry, hit.artifact_type, hit.version)?;
        hit.name.iter().try_for_each(|name| write!(out, " {}", one_line(name)))?;
        hit.description.iter().try_for_each(|description| write!(out, ": {}", one_line(description)))?;
        hit.matched.iter().try_for_each(|part| write!(out, " [matched: {}]", one_line(part)))?;
    }
    Ok(())
}

fn entry(out: &mut Formatter, entry: &Entry) -> Result {
    let state = if entry.retired { "deleted".into() } else { lower(entry.version.state) };
    write!(out, "{} ({}, {state})", entry.version.entry, entry.artifact_type)?;
    if entry.versions.len() > 1 {
        write!(out, "\nNewest versions: {}", entry.versions.join(", "))?;
    }
    match &entry.content {
        Some(content) => write!(out, "\n\n{content}"),
        None => write!(out, "\n\nIt has {} bytes, too many for a message; fetch it with `cardex get`.", entry.size),
    }
}

fn history(out: &mut Formatter, History { count, versions }: &History) -> Result {
    write!(out, "{} of {count} versions, newest first:", versions.len())?;
    versions.iter().try_for_each(|one| write!(out, "\n- {} ({}, {})", one.entry, lower(one.state), one.created_on))
}

fn validated(out: &mut Formatter, answer: &Validated) -> Result {
    out.write_str(if answer.valid { "The document is valid" } else { "The document is not valid" })?;
    answer.artifact_type.iter().try_for_each(|known| write!(out, " {known}"))?;
    answer.dialect.iter().try_for_each(|dialect| write!(out, " ({})", one_line(dialect)))?;
    write!(out, ".{}", listed(&answer.problems))
}

fn compared(out: &mut Formatter, Compared { against, compatible, bump, changes }: &Compared) -> Result {
    if changes.is_empty() {
        return write!(out, "Compatible with {against}: there are no differences.");
    }
    let verdict = if *compatible { "Compatible" } else { "Not compatible" };
    write!(out, "{verdict} with {against}; this calls for a {} version.", lower(bump))?;
    changes.iter().try_for_each(|change| {
        let lead = if change.breaking { "breaking: " } else { "" };
        write!(out, "\n- {lead}{}{}", change.message, place(&change.path))
    })
}

fn published(out: &mut Formatter, answer: &Published) -> Result {
    let (entry, artifact_type) = (&answer.entry, answer.artifact_type);
    match answer.outcome {
        Outcome::Unchanged => write!(out, "{entry} already has this content."),
        _ if answer.dry_run => write!(out, "It would be published as {entry} ({artifact_type}); nothing was stored."),
        Outcome::Created | Outcome::Updated => write!(out, "Published {entry} ({artifact_type})."),
        Outcome::Revived => write!(out, "Revived {entry} ({artifact_type})."),
    }?;
    if answer.warnings.is_empty() { Ok(()) } else { write!(out, " Warnings:{}", listed(&answer.warnings)) }
}

fn listed(problems: &[Problem]) -> impl Display {
    from_fn(move |out| {
        problems.iter().try_for_each(|problem| {
            out.write_str("\n- ")?;
            problem.position.iter().try_for_each(|position| write!(out, "line {}: ", position.line))?;
            write!(out, "{}{}", problem.message, place(&problem.path))
        })
    })
}

fn place(path: &str) -> impl Display {
    from_fn(move |out| if path.is_empty() { Ok(()) } else { write!(out, " (at {path})") })
}

/// A publisher's text, kept short and unable to pass for another line of the answer.
fn one_line(text: &str) -> Cow<'_, str> {
    let start = &text[..text.floor_char_boundary(DESCRIPTION_CHARACTERS)];
    if start.bytes().fold(true, |is_plain, byte| is_plain & matches!(byte, b' '..=b'~'))
        && start.len() == text.len().min(DESCRIPTION_CHARACTERS)
    {
        return if start.len() == text.len() { text.into() } else { [start, "…"].concat().into() };
    }
    let mut letters =
        text.chars().map(|letter| if letter.is_control() || letter.is_whitespace() { ' ' } else { letter });
    let mut line: String = letters.by_ref().take(DESCRIPTION_CHARACTERS).collect();
    line.extend(letters.next().map(|_| '…'));
    line.into()
}

fn lower(value: impl std::fmt::Debug) -> String {
    format!("{value:?}").to_lowercase()
}
