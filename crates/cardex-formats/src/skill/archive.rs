//! Packs and unpacks the files of a skill, and refuses what could harm whoever unpacks them.

use std::collections::HashSet;
use std::io::{Cursor, Read, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, System, ZipArchive, ZipWriter};

use super::MAIN_FILE;
use crate::Unreadable;

/// The tightest limits among clients: those of the `skills` command and of ADK.
pub const MAX_FILES: usize = 1000;
pub const MAX_UNPACKED_BYTES: usize = 32 << 20;
const MAX_PATH_BYTES: usize = 512;
/// Beyond its first MiB, an archive may unpack to this many times its size.
const MAX_RATIO: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    /// Relative, with `/` between its parts.
    pub path: String,
    pub bytes: Vec<u8>,
    pub executable: bool,
}

/// Whether a file or folder of this name is left out of a skill.
pub fn is_litter(name: &str) -> bool {
    let litter = [".git", ".DS_Store", "__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini"];
    name.starts_with("._") || litter.iter().any(|litter| name.eq_ignore_ascii_case(litter))
}

/// Whether a path ends in `SKILL.md`. Where file names have no case, any spelling of it works for its author.
pub fn is_main_file(path: &str) -> bool {
    path.rsplit(['/', '\\']).next().is_some_and(|name| name.eq_ignore_ascii_case(MAIN_FILE))
}

/// The same files give the same bytes on any machine: no times, no owners, and no compressor whose output could vary.
pub fn pack(files: &[File]) -> Vec<u8> {
    let mut files: Vec<_> = files.iter().collect();
    files.sort_by_key(|file| &file.path);
    files.dedup_by_key(|file| &file.path);
    let write = || {
        let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
        for file in files {
            let options = SimpleFileOptions::default()
                .compression_method(CompressionMethod::Stored)
                .system(System::Unix)
                .last_modified_time(DateTime::DEFAULT)
                .unix_permissions(if file.executable { 0o755 } else { 0o644 });
            writer.start_file(&file.path, options)?;
            writer.write_all(&file.bytes)?;
        }
        writer.finish()
    };
    write().expect("distinct files can be written to memory").into_inner()
}

pub(super) fn is_archive(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"PK\x05\x06")
}

/// The files in order of path, and whether the bytes are an archive of exactly those.
pub(super) fn unpack(bytes: &[u8]) -> Result<(Vec<File>, bool), Unreadable> {
    if bytes.starts_with(b"\x1f\x8b") {
        return Err(Unreadable::syntax("the skill is a gzip file; send a ZIP archive, or publish its folder"));
    }
    if !is_archive(bytes) {
        return Ok((vec![File { path: MAIN_FILE.into(), bytes: bytes.into(), executable: false }], false));
    }
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    if archive.len() > MAX_FILES {
        return Err(Unreadable::Limit(format!(
            "the archive has {} entries, and the limit is {MAX_FILES}",
            archive.len()
        )));
    }
    if archive.has_duplicate_names() {
        return Err(Unreadable::syntax("the archive has two files of one name"));
    }
    // Whatever is not in the directory has not been scanned, and some programs would still unpack it.
    let mut exact =
        archive.offset() == 0 && archive.comment().is_empty() && archive.validate_header_consistency().is_ok();
    let mut room = MAX_UNPACKED_BYTES.min((1 << 20) + bytes.len() * MAX_RATIO);
    let mut files = Vec::with_capacity(archive.len());
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index).map_err(damaged)?;
        let name = entry.name().map_err(damaged)?.into_owned();
        let path = safe_path(&name)?;
        if entry.is_symlink() {
            return Err(refusal(&name, "is a link; put a copy of the file in its place"));
        }
        if path.split('/').any(is_litter) || entry.is_dir() {
            exact &= name.strip_suffix('/') == Some(&path) && entry.size() == 0 && !path.split('/').any(is_litter);
            continue;
        }
        exact &= path == name;
        // The stated size may lie, so only what comes out counts.
        let mut content = Vec::new();
        entry.by_ref().take(room as u64 + 1).read_to_end(&mut content).map_err(damaged)?;
        room = room.checked_sub(content.len()).ok_or_else(too_large)?;
        files.push(File { path, bytes: content, executable: entry.unix_mode().is_some_and(|mode| mode & 0o100 != 0) });
    }
    exact &= !unwrap_folder(&mut files);
    for file in files.iter_mut().filter(|file| file.path != MAIN_FILE && file.path.eq_ignore_ascii_case(MAIN_FILE)) {
        (file.path, exact) = (MAIN_FILE.into(), false);
    }
    files.sort_by(|left, right| left.path.cmp(&right.path));
    check_distinct(&files)?;
    Ok((files, exact))
}

/// Without `.` parts, and with the backslashes of Windows turned.
fn safe_path(name: &str) -> Result<String, Unreadable> {
    let parts: Vec<_> = name.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
    // Windows takes a colon for a drive or a stream, and drops the dots and spaces that end a name.
    if name.starts_with(['/', '\\']) || name.contains(':') || parts.iter().any(|part| part.ends_with(['.', ' '])) {
        return Err(refusal(name, "could lead out of the skill's folder; use a plain relative path"));
    }
    if name.len() > MAX_PATH_BYTES || name.contains(char::is_control) {
        return Err(refusal(name, &format!("has a control character in its path, or over {MAX_PATH_BYTES} bytes")));
    }
    Ok(parts.join("/"))
}

/// Moves everything up if it is all in the folder that holds `SKILL.md`, and says whether it did.
fn unwrap_folder(files: &mut [File]) -> bool {
    let folders = files
        .iter()
        .filter(|file| is_main_file(&file.path))
        .map(|file| &file.path[..file.path.len() - MAIN_FILE.len()]);
    let outermost = folders.min_by_key(|folder| folder.len()).filter(|folder| folder.ends_with('/'));
    let Some(length) = outermost.filter(|folder| files.iter().all(|file| file.path.starts_with(folder))).map(str::len)
    else {
        return false;
    };
    files.iter_mut().for_each(|file| file.path.replace_range(..length, ""));
    true
}

/// Where case does not count, one of two such files would replace the other.
fn check_distinct(files: &[File]) -> Result<(), Unreadable> {
    let mut paths = HashSet::new();
    let repeated = files.iter().find(|file| file.path.is_empty() || !paths.insert(file.path.to_lowercase()));
    let is_in_a_file =
        |file: &&File| file.path.match_indices('/').any(|(end, _)| paths.contains(&file.path[..end].to_lowercase()));
    match repeated.or_else(|| files.iter().find(is_in_a_file)) {
        Some(file) => Err(refusal(&file.path, "clashes with another file's path; rename one")),
        None => Ok(()),
    }
}

fn refusal(name: &str, predicate: &str) -> Unreadable {
    Unreadable::syntax(format!("the archive's entry '{}' {predicate}", format!("{name:.100}").escape_debug()))
}

fn damaged(error: impl std::fmt::Display) -> Unreadable {
    Unreadable::syntax(format!("the ZIP archive cannot be read: {error}"))
}

fn too_large() -> Unreadable {
    let limit = MAX_UNPACKED_BYTES >> 20;
    Unreadable::Limit(format!("the archive unpacks to over the limit of {limit} MiB, or of {MAX_RATIO} times its size"))
}
