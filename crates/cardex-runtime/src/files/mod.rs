//! Documents on disk: which files of a folder they are, and reading one.

pub mod naming;
pub mod skill_folder;

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use cardex_formats::{skill, syntax};
use walkdir::WalkDir;

const SIZE_LIMIT: u64 = 50 << 20;
pub const JSON: &str = "application/json";

/// The extensions that are picked from a folder, with their media types.
pub const MEDIA_TYPES: [(&str, &str); 13] = [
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

/// The documents below a folder in order of name, without hidden ones. A folder with a `SKILL.md` is one document.
pub fn below(folder: &Path) -> Result<Vec<PathBuf>> {
    let is_wanted = |name: &str| !name.starts_with('.') && name != "node_modules" || name == ".well-known";
    let walk = WalkDir::new(folder).sort_by_file_name().into_iter();
    let mut walk = walk.filter_entry(|entry| entry.depth() == 0 || is_wanted(&entry.file_name().to_string_lossy()));
    let mut paths = Vec::new();
    while let Some(entry) = walk.next().transpose()? {
        let (is_folder, path) = (entry.file_type().is_dir(), entry.into_path());
        if is_folder && skill_folder::is_skill(&path) {
            walk.skip_current_dir();
            paths.push(path);
        } else if path.is_file() && (media_type_of(&path).is_some() || skill_folder::is_packed_skill(&path)) {
            paths.push(path);
        }
    }
    Ok(paths)
}

/// The bytes and the media type of a file, or of the folder of a skill.
pub fn read(path: &Path) -> Result<(Vec<u8>, &'static str)> {
    if skill_folder::is_skill(path) {
        return Ok((skill_folder::pack(path)?, skill::MEDIA_TYPE));
    }
    let name = path.display().to_string();
    let (bytes, media_type) =
        read_from(std::fs::File::open(path).with_context(|| format!("cannot read {name}"))?, &name)?;
    Ok((bytes, media_type_of(path).unwrap_or(media_type)))
}

/// Like [`read`]. Errors call it `name`.
pub fn read_from(source: impl Read, name: &str) -> Result<(Vec<u8>, &'static str)> {
    let mut bytes = Vec::new();
    let length = source.take(SIZE_LIMIT + 1).read_to_end(&mut bytes).with_context(|| format!("cannot read {name}"))?;
    ensure!(length as u64 <= SIZE_LIMIT, "{name} is over the limit of {} MiB", SIZE_LIMIT >> 20);
    let media_type = media_type_in(&bytes, None);
    Ok((bytes, media_type))
}

pub fn media_type_of(path: &Path) -> Option<&'static str> {
    let extension = path.extension()?;
    MEDIA_TYPES.iter().find(|(known, _)| extension.eq_ignore_ascii_case(known)).map(|(_, media_type)| *media_type)
}

/// JSON is told by its looks, since plain web servers call it anything.
pub fn media_type_in<'a>(bytes: &[u8], stated: Option<&'a str>) -> &'a str {
    let is_json = syntax::text(bytes).is_ok_and(|text| text.trim_start().starts_with(['{', '[']));
    if is_json { JSON } else { stated.unwrap_or("text/plain") }
}
