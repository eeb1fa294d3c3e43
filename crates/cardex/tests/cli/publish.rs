//! `publish`, and reading back with `search`, `get`, `versions` and `delete`.

use cardex_testkit::cards::card;

use crate::harness::Desk;

fn entries(desk: &Desk, search: &[&str]) -> Vec<String> {
    let listed = desk.run(&[&["search"], search].concat()).ok();
    let mut entries: Vec<_> = listed.lines().map(|line| line.split('\t').next().unwrap().to_owned()).collect();
    entries.sort();
    entries
}

#[test]
fn a_folder_is_published_found_and_read_back() {
    let desk = Desk::with_server();
    let translator = format!("\u{feff}{:#}\r\n", card("Translator", "1.0.0", &["translation"]));
    desk.write("my cards/one.JSON", &translator);
    desk.write("my cards/deep/two.json", card("Weather", "2.0.0", &["forecast"]).to_string());
    desk.write("my cards/settings.json", r#"{"indent": 2}"#);
    desk.write("my cards/.git/hidden.json", card("Hidden", "1", &["a"]).to_string());

    assert!(
        desk.run(&["publish", "my cards", "-g", "team", "--dry-run"]).ok().contains("2 created, 1 skipped (a dry run")
    );
    assert!(desk.run(&["publish", "my cards", "-g", "team"]).ok().ends_with("2 created, 1 skipped\n"));
    assert!(desk.run(&["publish", "my cards", "-g", "team"]).ok().ends_with("2 unchanged, 1 skipped\n"));
    assert_eq!(entries(&desk, &["translator"]), ["team/translator"]);
    assert_eq!(entries(&desk, &["--skill", "forecast"]), ["team/weather"]);
    assert_eq!(desk.run(&["get", "team/translator"]).ok(), translator);
    desk.run(&["get", "team/nobody"]).refused("there is no artifact team/nobody");
}

#[test]
fn different_documents_with_one_name_take_their_file_names() {
    let desk = Desk::with_server();
    for (path, skill) in [("red.json", "a"), ("blue.json", "b"), ("x/card.json", "c"), ("y/.well-known/card.json", "d")]
    {
        desk.write(&format!("cards/{path}"), card("Twin", "1", &[skill]).to_string());
    }
    desk.run(&["publish", "cards"]).ok();
    assert_eq!(entries(&desk, &[]), ["default/blue", "default/red", "default/x-card", "default/y-card"]);
}

#[test]
fn a_bad_file_is_named_and_the_others_are_published() {
    let desk = Desk::with_server();
    desk.write("cards/broken.json", "{\n  \"name\": \"A\",,\n}");
    desk.write("cards/flawed.json", r#"{"name": "Flawed", "skills": []}"#);
    let ran = desk.run(&["publish", "cards"]);
    assert!(ran.err.contains("flawed.json:1:") && ran.err.contains("warning:"), "{ran:?}");
    ran.refused("broken.json:2:15: error:");
    assert_eq!(entries(&desk, &[]), ["default/flawed"]);
}

#[test]
fn versions_stay_when_an_entry_is_deleted() {
    let desk = Desk::with_server();
    for version in ["1.0.0", "1.1.0"] {
        desk.pipe(card("A", version, &["a"]).to_string().as_bytes(), &["publish", "-"]).ok();
    }
    assert!(desk.run(&["delete", "a"]).ok().starts_with("Retired default/a."));
    desk.run(&["get", "a"]).refused("was deleted");
    assert_eq!(desk.run(&["get", "a@1.0.0"]).json()["version"], "1.0.0");
    let versions = desk.run(&["versions", "a"]).ok();
    assert_eq!(versions.lines().map(|line| &line[..13]).collect::<Vec<_>>(), ["1.1.0\tENABLED", "1.0.0\tENABLED"]);
}

#[test]
fn a_card_cannot_steer_the_terminal() {
    let desk = Desk::with_server();
    desk.pipe(card("A\u{1b}[2J\tB", "1", &["a"]).to_string().as_bytes(), &["publish", "-"]).ok();
    assert!(desk.run(&["search"]).ok().contains("\tA [2J B\t"));
}

#[test]
fn a_missing_server_is_named() {
    let desk = Desk::new();
    desk.write("a.json", card("A", "1", &["a"]).to_string());
    desk.run(&["publish", "a.json"]).refused("start it with `cardex serve`");
}
