//! Bytes by offset: the first few MiB in memory, and the rest in a file without a name.
//!
//! A query reads few of the whole vectors, so they can be left to the system's cache, which gives way when memory is short.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Mutex, OnceLock, PoisonError};

const IN_MEMORY: usize = 2 << 20;

#[derive(Default)]
pub(super) struct Rows {
    memory: Vec<u8>,
    /// `None` if no file can be made, and then everything is in memory.
    file: OnceLock<Option<Mutex<File>>>,
}

impl Rows {
    /// What is written in one piece must be read from the same offset.
    pub fn write(&mut self, offset: usize, bytes: &[u8]) -> io::Result<()> {
        self.in_file(offset, |file| file.write_all(bytes)).unwrap_or_else(|| {
            self.memory.resize(self.memory.len().max(offset + bytes.len()), 0);
            self.memory[offset..][..bytes.len()].copy_from_slice(bytes);
            Ok(())
        })
    }

    pub fn read(&self, offset: usize, into: &mut [u8]) -> io::Result<()> {
        self.in_file(offset, |file| file.read_exact(into)).unwrap_or_else(|| {
            into.copy_from_slice(&self.memory[offset..][..into.len()]);
            Ok(())
        })
    }

    /// `None` if the offset is in memory.
    fn in_file(&self, offset: usize, work: impl FnOnce(&mut File) -> io::Result<()>) -> Option<io::Result<()>> {
        let position = offset.checked_sub(IN_MEMORY)?;
        let warn = |error: &io::Error| tracing::warn!(%error, "no temporary file can be made; vectors stay in memory");
        let file = self.file.get_or_init(|| tempfile::tempfile().inspect_err(warn).ok().map(Mutex::new)).as_ref()?;
        let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
        Some(file.seek(SeekFrom::Start(position as u64)).and_then(|_| work(&mut file)))
    }
}
