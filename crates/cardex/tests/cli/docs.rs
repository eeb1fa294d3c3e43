//! The commands that a newcomer copies from the docs work as they stand.

use std::path::Path;

use cardex_testkit::process::clean_command;

use crate::harness::Desk;

/// Runs the page's `cardex` and `curl` lines in order from the top of the checkout, and returns what they print.
fn follow(page: &str) -> String {
    let desk = Desk::with_server();
    let (root, url) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."), &desk.server.as_ref().unwrap().url);
    let text = std::fs::read_to_string(root.join(page)).unwrap();
    let blocks = text.split("```sh\n").skip(1).flat_map(|rest| rest.split("```").next().unwrap().lines());
    let is_client = |line: &&str| line.starts_with("curl ") || line.starts_with("cardex ") && !line.contains(" serve");
    let programs = r#"cardex() { "$0" "$@"; }; curl() { command curl --silent --fail --noproxy '*' "$@"; }"#;
    let run = |line: &str| {
        let script = format!("{programs}; {}", line.replace("http://127.0.0.1:8080", url));
        let mut shell = clean_command("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_cardex")]).env("CARDEX_SERVER", url).current_dir(&root);
        let output = shell.output().unwrap();
        assert!(output.status.success(), "{line}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    // A machine with only Rust may have no curl.
    let has_curl = clean_command("curl").arg("--version").output().is_ok();
    blocks.filter(is_client).filter(|line| has_curl || !line.starts_with("curl ")).map(run).collect()
}

#[test]
fn the_readme_publishes_finds_calls_and_runs_a_workflow() {
    let printed = follow("README.md");
    assert!(printed.contains("4 created\ndemo/currency-desk\t"), "{printed}");
    assert!(printed.contains("\n- demo/receipt-reader "), "{printed}");
    assert!(printed.contains("Ask demo/currency-desk. demo/translator can translate the answer."), "{printed}");
}

#[test]
fn the_references_are_those_of_the_code() {
    for (subject, page) in [("commands", "commands"), ("settings", "all-settings")] {
        let saved =
            std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../docs/{page}.md")));
        let is_current = saved.unwrap() == Desk::new().run(&["reference", subject]).ok();
        assert!(is_current, "run: cargo run -- reference {subject} > docs/{page}.md");
    }
}

#[test]
fn the_page_on_publishing_can_be_followed_to_its_end() {
    assert!(follow("docs/publishing.md").contains("Retired demo/weather."));
}
