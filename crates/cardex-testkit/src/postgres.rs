//! A private PostgreSQL on loopback, which ends with the test process.

use std::io::Write;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

/// Set it to make a missing PostgreSQL fail the tests that need one.
const REQUIRED: &str = "CARDEX_TEST_REQUIRE_POSTGRES";

/// The shell stops the server when its standard input closes, which happens however the test process ends.
const SUPERVISOR: &str = r#"
    "$1/postgres" -D "$2/data" -p "$3" -c listen_addresses=127.0.0.1 -c unix_socket_directories= \
        -c max_connections=300 -c fsync=off >"$2/log" 2>&1 &
    read _; kill -QUIT $!; wait; rm -rf "$2""#;

const CERTIFICATES: &str = r#"
    new="openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2"
    for ca in ca other; do $new -subj /CN=$ca -keyout $ca.key -out $ca.crt; done
    $new -subj /CN=localhost -CA ca.crt -CAkey ca.key -keyout data/server.key -out data/server.crt \
        -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE
    chmod 600 data/server.key"#;

static SERVER: LazyLock<Option<Server>> = LazyLock::new(Server::start);

/// An empty database of a test's own.
pub struct Database {
    pub name: String,
    pub port: u16,
}

struct Server {
    programs: PathBuf,
    folder: PathBuf,
    port: u16,
    _supervisor: Child,
}

impl Database {
    /// `None`, after saying so, where PostgreSQL is not installed.
    pub fn create() -> Option<Self> {
        static NEXT: AtomicU32 = AtomicU32::new(0);
        let server = SERVER.as_ref()?;
        let name = format!("test_{}", NEXT.fetch_add(1, Ordering::Relaxed));
        server.psql("postgres", &format!("CREATE DATABASE {name}")).unwrap();
        Some(Self { name, port: server.port })
    }

    pub fn url(&self) -> String {
        self.url_through(self.port)
    }

    /// By way of a proxy on this port.
    pub fn url_through(&self, port: u16) -> String {
        format!("postgres://postgres@127.0.0.1:{port}/{}", self.name)
    }

    /// Runs one of PostgreSQL's programs, such as `pg_dump`, on this database.
    pub fn run(&self, program: &str, arguments: &[&str]) {
        let output = SERVER.as_ref().unwrap().client(program, &self.name).args(arguments).output().unwrap();
        assert!(output.status.success(), "{program} failed: {}", String::from_utf8_lossy(&output.stderr));
    }

    /// Makes the whole server offer TLS as `localhost`. Returns the folder with `ca.crt`, and with `other.crt`,
    /// an authority that signed nothing.
    pub fn enable_tls(&self) -> &'static Path {
        let folder = &SERVER.as_ref().unwrap().folder;
        let output = unprivileged("sh".into(), folder).args(["-ec", CERTIFICATES]).output().unwrap();
        assert!(output.status.success(), "openssl failed: {}", String::from_utf8_lossy(&output.stderr));
        self.sql("ALTER SYSTEM SET ssl = on");
        self.sql("SELECT pg_reload_conf()");
        crate::eventually("TLS is on", || self.sql("SHOW ssl") == "on");
        folder
    }

    /// Runs SQL as the superuser, and returns what it prints.
    pub fn sql(&self, sql: &str) -> String {
        SERVER.as_ref().unwrap().psql(&self.name, sql).unwrap()
    }
}

impl Server {
    fn start() -> Option<Self> {
        let programs = find_programs().or_else(|| note_missing("PostgreSQL"))?;
        let folder = tempfile::tempdir().unwrap().keep();
        let mut initdb = unprivileged(programs.join("initdb"), &folder);
        let output =
            initdb.args(["-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync", "data"]).output().unwrap();
        assert!(output.status.success(), "initdb failed: {}", String::from_utf8_lossy(&output.stderr));

        let port = free_port();
        let mut shell = unprivileged("sh".into(), &folder);
        shell.args(["-c", SUPERVISOR, "sh"]).arg(&programs).arg(&folder).arg(port.to_string());
        let supervisor = shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let server = Self { programs, folder, port, _supervisor: supervisor };
        let deadline = Instant::now() + Duration::from_secs(60);
        while let Err(error) = server.psql("postgres", "SELECT 1") {
            assert!(Instant::now() < deadline, "PostgreSQL did not start: {error}");
            std::thread::sleep(Duration::from_millis(50));
        }
        Some(server)
    }

    fn client(&self, program: &str, database: &str) -> Command {
        let mut command = Command::new(self.programs.join(program));
        command.args(["-h", "127.0.0.1", "-U", "postgres", "-p", &self.port.to_string(), "-d", database]);
        command
    }

    fn psql(&self, database: &str, sql: &str) -> Result<String, String> {
        let output =
            self.client("psql", database).args(["-XAtq", "-c", sql]).output().map_err(|error| error.to_string())?;
        let text = |bytes| String::from_utf8_lossy(bytes).trim().to_owned();
        if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
    }
}

pub(crate) fn note_missing<T>(program: &str) -> Option<T> {
    assert!(std::env::var_os(REQUIRED).is_none(), "{REQUIRED} is set, but {program} is not installed");
    // Written directly, because the test harness hides what passing tests print.
    let note = format!("{program} is not installed: the tests that need it are skipped\n");
    std::io::stderr().write_all(note.as_bytes()).unwrap();
    None
}

/// It lies below the ports that the system gives out, so that no other test's socket takes it while it is unused.
pub fn free_port() -> u16 {
    static TRIED: AtomicU32 = AtomicU32::new(0);
    let next = || (10_000 + (std::process::id() % 1000 * 20 + TRIED.fetch_add(1, Ordering::Relaxed))) as u16;
    std::iter::repeat_with(next).find(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok()).unwrap()
}

/// Looks on `PATH`, and where Debian keeps the server's programs.
fn find_programs() -> Option<PathBuf> {
    let debian = std::fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    let path = std::env::var_os("PATH").unwrap_or_default();
    let mut folders = debian.map(|version| version.path().join("bin")).chain(std::env::split_paths(&path));
    folders.find(|folder| ["initdb", "postgres", "psql"].iter().all(|program| folder.join(program).is_file()))
}

/// A command that runs in `folder`, and as `nobody` if we are root, which PostgreSQL refuses to be.
pub(crate) fn unprivileged(program: PathBuf, folder: &Path) -> Command {
    let mut command = Command::new(program);
    command.current_dir(folder);
    #[cfg(unix)]
    {
        use std::os::unix::{fs::MetadataExt, process::CommandExt};
        const NOBODY: u32 = 65534;
        if matches!(folder.metadata().unwrap().uid(), 0 | NOBODY) {
            std::os::unix::fs::chown(folder, Some(NOBODY), Some(NOBODY)).unwrap();
            command.uid(NOBODY).gid(NOBODY);
        }
    }
    command
}
