//! The documents that a command is given: files, folders, standard input and stored entries.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use cardex_catalog::EntryName;
use cardex_formats::{ArtifactType, Document, Problem, syntax};
use cardex_runtime::files::{self, JSON, MEDIA_TYPES, media_type_of, skill_folder};
use reqwest::header::CONTENT_TYPE;

use crate::client::{self, Client};

const STANDARD_INPUT: &str = "-";

/// Where a document is to be read from.
pub struct Source {
    pub path: PathBuf,
    /// Found in a folder rather than named, so it may well be something else.
    pub found: bool,
}

pub struct Loaded {
    /// How messages refer to it.
    pub name: String,
    pub bytes: Vec<u8>,
    pub media_type: String,
}

/// Files as they are named, and the documents below folders in order of name, without hidden ones.
/// A folder with a `SKILL.md` is one document.
pub fn gather(paths: &[PathBuf]) -> Result<Vec<Source>> {
    let mut sources = Vec::new();
    for path in paths {
        if !path.is_dir() || skill_folder::is_skill(path) {
            sources.push(Source { path: path.clone(), found: false });
            continue;
        }
        let before = sources.len();
        sources.extend(files::below(path)?.into_iter().map(|path| Source { path, found: true }));
        if sources.len() == before {
            bail!(
                "{} holds no skills and no documents ({})",
                path.display(),
                MEDIA_TYPES.map(|(extension, _)| format!(".{extension}")).join(" ")
            );
        }
    }
    Ok(sources)
}

impl Loaded {
    /// A file, the folder of a skill, or standard input for `-`.
    pub fn file(path: &Path) -> Result<Self> {
        let from_input = path == Path::new(STANDARD_INPUT);
        let name = if from_input { "<stdin>".to_owned() } else { path.display().to_string() };
        let (bytes, media_type) =
            if from_input { files::read_from(std::io::stdin(), &name) } else { files::read(path) }?;
        Ok(Self { name, bytes, media_type: media_type.into() })
    }

    pub fn stored(client: &Client, entry: &EntryName) -> Result<Self> {
        let response = client.send(client.get(&format!("{}/content", client::version_path(entry))))?;
        let media_type =
            response.headers().get(CONTENT_TYPE).and_then(|header| header.to_str().ok()).unwrap_or(JSON).to_owned();
        Ok(Self { name: entry.to_string(), media_type, bytes: response.bytes()?.into() })
    }

    pub fn document(&self) -> Document<'_> {
        Document::new(&self.bytes, &self.media_type)
    }

    /// The stated type, or else what the content looks like. `Ok(None)` is a sound file of no known type.
    pub fn artifact_type(&self, stated: Option<ArtifactType>) -> Result<Option<ArtifactType>, Problem> {
        if let Some(known) = stated.or_else(|| ArtifactType::detect(&self.document())) {
            return Ok(Some(known));
        }
        let parse = match self.media_type.as_str() {
            JSON => syntax::json,
            "application/x-yaml" => syntax::json_or_yaml,
            _ => return Ok(None),
        };
        syntax::text(&self.bytes).and_then(|text| parse(&text)).map(|_| None).map_err(problem_of)
    }

    /// What to say where [`Self::artifact_type`] finds none.
    pub fn unknown_type(&self) -> Problem {
        match self.bytes.trim_ascii() {
            [] => Problem::new("", "it is empty"),
            _ => Problem::new("", "the type of this document cannot be told from its content; name it with --type"),
        }
    }

    /// The problems with their lines and columns in this document.
    pub fn located(&self, mut problems: Vec<Problem>) -> Vec<Problem> {
        syntax::locate(&self.bytes, &mut problems);
        problems
    }
}

/// What is named on the command line as a file or an entry.
#[derive(Clone)]
pub enum Operand {
    File(PathBuf),
    Entry(EntryName),
}

impl std::str::FromStr for Operand {
    type Err = String;

    /// A file that exists wins, and so does anything that is written like one.
    fn from_str(text: &str) -> Result<Self, String> {
        let path = Path::new(text);
        let looks_like_file = text == STANDARD_INPUT || text.starts_with(['.', '/']) || media_type_of(path).is_some();
        if path.is_file() || skill_folder::is_skill(path) || (looks_like_file && !text.contains('@')) {
            return Ok(Self::File(path.into()));
        }
        text.parse().map(Self::Entry).map_err(|error| format!("it is no file, and {error}"))
    }
}

pub fn problem_of(unreadable: cardex_formats::Unreadable) -> Problem {
    match unreadable {
        cardex_formats::Unreadable::Syntax(problem) => problem,
        cardex_formats::Unreadable::Limit(message) => Problem::new("", message),
    }
}
