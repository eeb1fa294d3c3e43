//! The documents that a command is given: files, folders, standard input and stored entries.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use cardex_catalog::EntryName;
use cardex_formats::{ArtifactType, Document, Problem, skill, syntax};
use reqwest::header::CONTENT_TYPE;
use walkdir::WalkDir;

use crate::client::{self, Client};
use crate::skill_folder;

const STANDARD_INPUT: &str = "-";
const SIZE_LIMIT: u64 = 50 << 20;
const JSON: &str = "application/json";

/// The extensions that are picked from a folder, with their media types.
const MEDIA_TYPES: [(&str, &str); 13] = [
    ("json", JSON),
    ("avsc", JSON),
    ("yaml", "application/x-yaml"),
    ("yml", "application/x-yaml"),
    ("prompt", "text/x-prompt-template"),
    ("proto", "application/x-protobuf"),
    ("graphql", "application/graphql"),
    ("graphqls", "application/graphql"),
    ("gql", "application/graphql"),
    ("thrift", "application/x-thrift"),
    ("xml", "application/xml"),
    ("xsd", "application/xml"),
    ("wsdl", "application/xml"),
];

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
        let is_wanted = |name: &str| !name.starts_with('.') && name != "node_modules" || name == ".well-known";
        let walk = WalkDir::new(path).sort_by_file_name().into_iter();
        let mut walk = walk.filter_entry(|entry| entry.depth() == 0 || is_wanted(&entry.file_name().to_string_lossy()));
        while let Some(entry) = walk.next().transpose()? {
            let (is_folder, path) = (entry.file_type().is_dir(), entry.into_path());
            if is_folder && skill_folder::is_skill(&path) {
                walk.skip_current_dir();
                sources.push(Source { path, found: true });
            } else if (media_type_of(&path).is_some() && path.is_file()) || skill_folder::is_packed_skill(&path) {
                sources.push(Source { path, found: true });
            }
        }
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
        if skill_folder::is_skill(path) {
            return Ok(Self { name, bytes: skill_folder::pack(path)?, media_type: skill::MEDIA_TYPE.into() });
        }
        let mut bytes = Vec::new();
        let mut read = |source: &mut dyn Read| source.take(SIZE_LIMIT + 1).read_to_end(&mut bytes);
        let length = if from_input {
            read(&mut std::io::stdin())
        } else {
            std::fs::File::open(path).and_then(|mut file| read(&mut file))
        };
        if length.with_context(|| format!("cannot read {name}"))? as u64 > SIZE_LIMIT {
            bail!("{name} is over the limit of {} MiB", SIZE_LIMIT >> 20);
        }
        let is_json = || syntax::text(&bytes).is_ok_and(|text| text.trim_start().starts_with(['{', '[']));
        let media_type = media_type_of(path).unwrap_or_else(|| if is_json() { JSON } else { "text/plain" });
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

pub fn unknown_type() -> Problem {
    Problem::new("", "the type of this document cannot be told from its content; name it with --type")
}

pub fn problem_of(unreadable: cardex_formats::Unreadable) -> Problem {
    match unreadable {
        cardex_formats::Unreadable::Syntax(problem) => problem,
        cardex_formats::Unreadable::Limit(message) => Problem::new("", message),
    }
}

pub fn media_type_of(path: &Path) -> Option<&'static str> {
    let extension = path.extension()?;
    MEDIA_TYPES.iter().find(|(known, _)| extension.eq_ignore_ascii_case(known)).map(|(_, media_type)| *media_type)
}
