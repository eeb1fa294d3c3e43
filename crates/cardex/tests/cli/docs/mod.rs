//! The commands in the manual work as they stand. Every page is followed from its top, in a folder and with a server
//! of its own; `setup.md` has what the pages take for granted.

mod page;
mod reader;
mod scene;

use std::panic::catch_unwind;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use page::Page;
use reader::Reader;

use crate::harness::Desk;

/// How many pages are followed at once.
const READERS: usize = 3;

/// How the lines start that are not run here, and what runs them.
const RUN_ELSEWHERE: [(&str, &str); 9] = [
    ("cargo install", "cargo xtask installs"),
    ("cargo test", ".ci/run, and by hand for the A2A conformance kit"),
    ("python -m pytest tests/compatibility", "by hand, for the same kit"),
    ("uv run examples/", "cargo xtask conformance examples"),
    ("skills add", "cargo xtask conformance catalogs"),
    ("hf-discover", "cargo xtask conformance catalogs"),
    ("claude mcp add", "nothing; cargo xtask conformance mcp-clients runs `cardex mcp`"),
    ("docker", "nothing"),
    ("kubectl", "nothing"),
];

/// What a page's commands must print, beyond the output that it shows.
const PRINTED: [(&str, &str); 8] = [
    ("README.md", "4 created\ndemo/currency-desk\t"),
    ("README.md", "\n- demo/receipt-reader "),
    ("README.md", "Ask demo/currency-desk. demo/translator can translate the answer."),
    ("docs/apicurio.md", "Imported 4 artifacts"),
    ("docs/catalogs.md", "com.example/weather"),
    ("docs/google.md", "/agents/planner"),
    ("docs/publishing.md", "Retired demo/weather."),
    ("examples/customer-support/README.md", "support/complaint-desk@1.0.0\tWORKFLOW"),
];

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn pages() -> Vec<Page> {
    let files = ["README.md", "docs", "examples"].into_iter().flat_map(|top| walkdir::WalkDir::new(root().join(top)));
    let paths =
        files.map(|file| file.unwrap().into_path()).filter(|path| path.extension().is_some_and(|end| end == "md"));
    paths.map(|path| Page::read(path.strip_prefix(root()).unwrap().to_str().unwrap())).collect()
}

fn follow(page: &Page) {
    let (mut reader, mut printed) = (Reader::of(page), String::new());
    for step in page.steps.iter().filter(|step| !RUN_ELSEWHERE.iter().any(|(start, _)| step.line.starts_with(start))) {
        printed += &reader.follow(step);
    }
    reader.finish();
    if page.steps.iter().any(|step| step.line.starts_with("curl ")) && !reader::has_curl() {
        return eprintln!("{} was followed without its curl lines, which take curl 7.82", page.name);
    }
    for (_, text) in PRINTED.iter().filter(|(name, _)| *name == page.name) {
        assert!(printed.contains(text), "{text:?} is not in {printed}");
    }
}

#[test]
fn every_page_can_be_followed_to_its_end() {
    let pages = pages();
    for (start, _) in RUN_ELSEWHERE {
        assert!(
            pages.iter().flat_map(|page| &page.steps).any(|step| step.line.starts_with(start)),
            "no page has {start}"
        );
    }
    assert!(PRINTED.iter().all(|(name, _)| pages.iter().any(|page| page.name == *name && !page.steps.is_empty())));
    let queue = Mutex::new(pages.iter().filter(|page| !page.steps.is_empty()));
    let next = || queue.lock().unwrap().next();
    let failures = || Vec::from_iter(std::iter::from_fn(next).filter(|page| catch_unwind(|| follow(page)).is_err()));
    let failed: Vec<_> = std::thread::scope(|scope| {
        let readers = [(); READERS].map(|()| scope.spawn(failures));
        readers.into_iter().flat_map(|reader| reader.join().unwrap()).map(|page| page.name.as_str()).collect()
    });
    assert_eq!(failed, [""; 0], "these pages cannot be followed; see above");
}

#[test]
fn the_references_are_those_of_the_code() {
    for (subject, page) in [("commands", "commands"), ("settings", "all-settings")] {
        let saved = std::fs::read_to_string(root().join(format!("docs/{page}.md"))).unwrap();
        let is_current = saved == Desk::new().run(&["reference", subject]).ok();
        assert!(is_current, "run: cargo run -- reference {subject} > docs/{page}.md");
    }
}
