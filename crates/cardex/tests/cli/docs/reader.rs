//! Types a page's lines into a shell, as its reader would.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::LazyLock;

use cardex_testkit::process::Server;
use regex::Regex;

use super::page::{Page, Step};
use super::scene::Scene;
use crate::harness::{Ran, Typed};

/// Lines that hold one of these go on until they are ended, so they are followed to their first output.
const ENDLESS: [&str; 3] = ["cardex watch", " --watch ", "curl -N "];
/// It asks a question, and only on a terminal.
const ASKS: &str = "cardex review approve";

static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"^(export )?\w+=(\$\(.*?\)|".*?"|\S)*$"#).unwrap());
static SERVE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^(.*cardex serve)( --listen \S+)?(.*?)( &)?$").unwrap());
/// Such as `6f0c…`, which stands for whatever id was printed in its place.
static SHORTENED: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[0-9a-f]+…").unwrap());

pub struct Reader {
    scene: Scene,
    /// Each line has a shell of its own, which first sets the variables of earlier lines.
    assignments: String,
    last_id: String,
}

impl Reader {
    pub fn of(page: &Page) -> Self {
        let scene = Scene::new();
        scene.desk.write("page.yaml", &page.yaml);
        let mut reader = Self { scene, assignments: String::new(), last_id: String::new() };
        reader.run("cardex serve");
        reader
    }

    /// Gives what it printed, unless it is of the setup.
    pub fn follow(&mut self, Step { line, shown, is_setup }: &Step) -> String {
        let is_known = [&ASSIGNMENT, &SERVE].iter().any(|kind| kind.is_match(line))
            || ["cardex ", "curl "].iter().any(|program| line.starts_with(program));
        assert!(*is_setup || is_known, "{line}: list it in RUN_ELSEWHERE, with what runs it");
        let Some(ran) = self.run(line) else { return String::new() };
        let fails = shown.iter().any(|line| line.starts_with("error:"));
        assert_eq!(ran.status, i32::from(fails), "{line}: {ran:?}");
        let printed = format!("{}{}", ran.out, ran.err);
        for expected in shown {
            let words = Vec::from_iter(expected.split_whitespace().map(regex::escape)).join(r"\s+");
            let found = Regex::new(&SHORTENED.replace(&words, r"(\S+)")).unwrap().captures(&printed);
            let found = found.unwrap_or_else(|| panic!("{line} does not print '{expected}', but:\n{printed}"));
            found.get(1).inspect(|id| self.last_id = id.as_str().into());
        }
        if *is_setup { String::new() } else { ran.out }
    }

    pub fn finish(self) {
        assert_eq!(self.scene.strays(), [""; 0], "these requests were for other hosts");
    }

    /// `None` if there is nothing to judge, or this machine lacks what the line needs.
    fn run(&mut self, line: &str) -> Option<Ran> {
        if ASSIGNMENT.is_match(line) {
            self.assignments += &format!("{line}\n");
            return None;
        }
        if let Some(parts) = SERVE.captures(line) {
            // The address gives way to a free port on loopback, and the new server takes the place of the last.
            let script = self.script(&format!(r#"exec env {}{} "$@""#, &parts[1], &parts[3]))?;
            self.scene.desk.server = None;
            self.scene.desk.server = Some(Server::start(&mut self.scene.desk.shell(&script)).unwrap());
            return None;
        }
        if line.starts_with("curl ") && !has_curl() {
            return None;
        }
        if line.starts_with(ASKS) {
            return self.scene.desk.at_terminal(&self.script(line)?, Typed::Seen("y"));
        }
        if ENDLESS.iter().any(|mark| line.contains(mark)) {
            return Some(self.until_it_prints(&self.script(&format!("exec {line}"))?));
        }
        Some(self.scene.desk.shell(&self.script(line)?).output().unwrap().into())
    }

    fn script(&self, line: &str) -> Option<String> {
        self.scene.script(&format!("{}{}", self.assignments, SHORTENED.replace(line, &self.last_id)))
    }

    fn until_it_prints(&self, script: &str) -> Ran {
        let mut child = self.scene.desk.shell(script).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (screen, (sender, first_line)) = (BufReader::new(child.stdout.take().unwrap()), std::sync::mpsc::channel());
        std::thread::spawn(move || screen.lines().next().map(|line| sender.send(line.unwrap())));
        // The limit only ends a test that is failing.
        let out = first_line.recv_timeout(std::time::Duration::from_secs(120));
        child.kill().unwrap();
        let err = String::from_utf8(child.wait_with_output().unwrap().stderr).unwrap();
        Ran { status: i32::from(out.is_err()), out: out.unwrap_or_default(), err }
    }
}

/// The manual uses `--json`, which came with curl 7.82. A machine with only Rust may have none.
pub fn has_curl() -> bool {
    let probe = std::process::Command::new("curl").args(["--json", "{}", "--version"]).output();
    probe.is_ok_and(|output| output.status.success())
}
