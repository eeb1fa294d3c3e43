//! PgBouncer in transaction mode, in front of a test's database.

use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Stdio};

use tempfile::TempDir;

use crate::postgres::{Database, free_port, note_missing, unprivileged};

/// Dropping it ends the process.
pub struct PgBouncer {
    pub port: u16,
    child: Child,
    _folder: TempDir,
}

impl PgBouncer {
    /// `None`, after saying so, where it is not installed. Its pool is small, so that clients do share connections.
    pub fn start(database: &Database) -> Option<Self> {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let folders = std::env::split_paths(&path).chain([Path::new("/usr/sbin").into()]);
        let program = folders.map(|folder| folder.join("pgbouncer")).find(|program| program.is_file());
        let program = program.or_else(|| note_missing("PgBouncer"))?;
        let (folder, port) = (tempfile::tempdir().unwrap(), free_port());
        let settings = format!(
            "[databases]\n{} = host=127.0.0.1 port={} user=postgres\n\
             [pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = any\n\
             pool_mode = transaction\ndefault_pool_size = 4\nserver_round_robin = 1\n",
            database.name, database.port
        );
        std::fs::write(folder.path().join("settings.ini"), settings).unwrap();
        let child = unprivileged(program, folder.path()).arg("settings.ini").stderr(Stdio::null()).spawn().unwrap();
        let bouncer = Self { port, child, _folder: folder };
        crate::eventually("PgBouncer listens", || TcpStream::connect(("127.0.0.1", port)).is_ok());
        Some(bouncer)
    }
}

impl Drop for PgBouncer {
    fn drop(&mut self) {
        drop(self.child.kill().and_then(|()| self.child.wait()));
    }
}
