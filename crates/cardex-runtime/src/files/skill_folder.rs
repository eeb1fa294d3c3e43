//! A skill as a folder on disk: packing it, and unpacking one.

use std::fs;
use std::io::{Read, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use cardex_formats::skill::{self, File, MAX_FILES, MAX_UNPACKED_BYTES};
use walkdir::WalkDir;

pub fn is_skill(path: &Path) -> bool {
    let mut entries = path.read_dir().into_iter().flatten().flatten();
    entries.any(|entry| skill::is_main_file(&entry.file_name().to_string_lossy()) && entry.path().is_file())
}

/// Whether a file that turned up in a folder is worth reading as a packed skill.
pub fn is_packed_skill(path: &Path) -> bool {
    let holds_one = |file| {
        let archive = zip::ZipArchive::new(file).ok()?;
        Some(archive.file_names_raw().any(|name| skill::is_main_file(&String::from_utf8_lossy(name))))
    };
    path.extension().is_some_and(|extension| ["zip", "skill"].iter().any(|known| extension.eq_ignore_ascii_case(known)))
        && fs::File::open(path).ok().and_then(holds_one) == Some(true)
}

/// The same files give the same bytes, wherever and whenever they are packed.
pub fn pack(folder: &Path) -> Result<Vec<u8>> {
    let (mut files, mut room) = (Vec::new(), MAX_UNPACKED_BYTES);
    let walk = WalkDir::new(folder).min_depth(1).into_iter();
    for entry in walk.filter_entry(|entry| !skill::is_litter(&entry.file_name().to_string_lossy())) {
        let entry = entry?;
        if entry.file_type().is_dir() {
            continue;
        }
        let shown = entry.path().display();
        ensure!(entry.file_type().is_file(), "{shown} is a link or a device; put a copy of the file in its place");
        ensure!(files.len() < MAX_FILES, "{} has more than the limit of {MAX_FILES} files", folder.display());
        let parts: Option<Vec<_>> = entry.path().strip_prefix(folder)?.iter().map(|part| part.to_str()).collect();
        let path = parts.with_context(|| format!("the name of {shown} is not UTF-8"))?.join("/");

        let mut bytes = Vec::new();
        let read = fs::File::open(entry.path()).and_then(|file| file.take(room as u64 + 1).read_to_end(&mut bytes));
        let too_large = || format!("{} is over the limit of {} MiB", folder.display(), MAX_UNPACKED_BYTES >> 20);
        room = room.checked_sub(read.with_context(|| format!("cannot read {shown}"))?).with_context(too_large)?;
        files.push(File { path, bytes, executable: is_executable(&fs::metadata(entry.path())?) });
    }
    Ok(skill::pack(&files))
}

/// Makes `parent/name` hold these files and no others. It appears whole or not at all.
pub fn unpack(files: &[File], parent: &Path, name: &str) -> Result<()> {
    fs::create_dir_all(parent)?;
    let stage = tempfile::Builder::new().prefix(".cardex-").tempdir_in(parent)?;
    let [new, old] = ["new", "old"].map(|name| stage.path().join(name));
    for file in files {
        let path = new.join(&file.path);
        fs::create_dir_all(path.parent().unwrap_or(&new))?;
        let mut options = fs::OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, if file.executable { 0o777 } else { 0o666 });
        options.write(true).create_new(true).open(&path)?.write_all(&file.bytes)?;
    }
    let folder = parent.join(name);
    if folder.exists() {
        fs::rename(&folder, &old)?;
    }
    Ok(fs::rename(&new, &folder).inspect_err(|_| drop(fs::rename(&old, &folder)))?)
}

#[cfg(unix)]
fn is_executable(metadata: &fs::Metadata) -> bool {
    std::os::unix::fs::MetadataExt::mode(metadata) & 0o100 != 0
}

#[cfg(not(unix))]
fn is_executable(_: &fs::Metadata) -> bool {
    false
}
