//! Says what became of each document, under a progress bar.

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use cardex_api::native::entries::Published;
use cardex_catalog::commands::Outcome;
use cardex_formats::Problem;
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use crate::documents::Loaded;
use crate::output;

pub struct Report {
    bar: ProgressBar,
    json: bool,
    dry_run: bool,
    results: Mutex<Vec<FileResult>>,
}

#[derive(Serialize)]
struct FileResult {
    file: String,
    #[serde(flatten)]
    fate: Fate,
}

#[derive(Serialize)]
#[serde(tag = "outcome", rename_all = "lowercase")]
enum Fate {
    Refused {
        error: String,
        problems: Vec<Problem>,
    },
    /// Found in a folder, and of no known type.
    Skipped,
    #[serde(untagged)]
    Published(Published),
}

impl Report {
    pub fn new(documents: usize, json: bool, dry_run: bool) -> Self {
        let bar = if documents > 1 { ProgressBar::new(documents as u64) } else { ProgressBar::hidden() };
        let style = ProgressStyle::with_template("Publishing {wide_bar} {pos}/{len}").expect("the template is valid");
        Self { bar: bar.with_style(style), json, dry_run, results: Mutex::default() }
    }

    pub fn published(&self, document: &Loaded, published: Published) {
        self.add(
            &document.name,
            Fate::Published(Published { warnings: document.located(published.warnings), ..published }),
        );
    }

    pub fn refused(&self, document: &Loaded, error: String, problems: Vec<Problem>) {
        self.add(&document.name, Fate::Refused { error, problems: document.located(problems) });
    }

    pub fn unreadable(&self, path: &Path, error: &anyhow::Error) {
        self.add(&path.display().to_string(), Fate::Refused { error: format!("{error:#}"), problems: Vec::new() });
    }

    pub fn skipped(&self, document: &Loaded) {
        self.add(&document.name, Fate::Skipped);
    }

    /// Prints it all in order of file, and returns whether something was published and nothing refused.
    pub fn finish(self) -> Result<bool> {
        self.bar.finish_and_clear();
        let mut results = self.results.into_inner().unwrap_or_else(PoisonError::into_inner);
        results.sort_by(|left, right| left.file.cmp(&right.file));
        let count = |word: &str| results.iter().filter(|result| result.fate.word() == word).count();
        let done = count("refused") == 0 && count("skipped") < results.len();
        let print = || {
            if self.json {
                return output::json(&serde_json::json!({"ok": done, "dryRun": self.dry_run, "files": results}));
            }
            results.iter().try_for_each(FileResult::print)?;
            let words = ["created", "updated", "revived", "unchanged", "refused", "skipped"];
            let totals: Vec<_> =
                words.iter().filter(|word| count(word) > 0).map(|word| format!("{} {word}", count(word))).collect();
            let caveat = if self.dry_run { " (a dry run: nothing was stored)" } else { "" };
            if results.len() > 1 || self.dry_run {
                output::line(format_args!("{}{caveat}", totals.join(", ")))
            } else {
                Ok(())
            }
        };
        // A closed pipe must not turn a refusal into success.
        print().map(|()| done).or_else(|error| if done { Err(error) } else { Ok(false) })
    }

    fn add(&self, file: &str, fate: Fate) {
        self.results.lock().unwrap_or_else(PoisonError::into_inner).push(FileResult { file: file.into(), fate });
        self.bar.inc(1);
    }
}

impl FileResult {
    fn print(&self) -> Result<()> {
        let note = |severity, problem| output::note(output::problem(&self.file, severity, problem));
        match &self.fate {
            Fate::Published(published) => {
                published.warnings.iter().for_each(|problem| note("warning", problem));
                return output::line(format_args!("{:<9} {}  ({})", self.fate.word(), published.entry, self.file));
            }
            Fate::Refused { error, problems } => {
                if problems.first().is_none_or(|first| first.message != *error) {
                    output::note(format_args!("{}: error: {error}", self.file));
                }
                problems.iter().for_each(|problem| note("error", problem));
            }
            Fate::Skipped => output::note(format_args!("{}: skipped: it is of no type that Cardex knows", self.file)),
        }
        Ok(())
    }
}

impl Fate {
    fn word(&self) -> &'static str {
        match self {
            Self::Refused { .. } => "refused",
            Self::Skipped => "skipped",
            Self::Published(published) => match published.outcome {
                Outcome::Created => "created",
                Outcome::Updated => "updated",
                Outcome::Revived => "revived",
                Outcome::Unchanged => "unchanged",
            },
        }
    }
}
