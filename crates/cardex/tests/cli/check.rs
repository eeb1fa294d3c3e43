//! `check` and `diff`.

use cardex_testkit::cards::card;

use crate::harness::Desk;

#[test]
fn problems_are_listed_with_line_and_column_and_need_no_server() {
    let desk = Desk::new();
    let sound = format!("{:#}", card("A", "1.0.0", &["a"]));
    desk.write("sound.json", &sound);
    assert_eq!(desk.run(&["check", "sound.json"]).ok(), "sound.json: a valid AGENT_CARD (1.0)\n");

    let flawed = sound.replace(r#""streaming": false"#, r#""streaming": "no""#);
    let line = 1 + flawed.lines().position(|line| line.contains("streaming")).unwrap();
    for bytes in [flawed.clone(), format!("\u{feff}{}", flawed.replace('\n', "\r\n"))] {
        desk.write("flawed.json", bytes);
        let ran = desk.run(&["check", "flawed.json"]);
        assert!(ran.out.starts_with(&format!("flawed.json:{line}:")), "{ran:?}");
        ran.refused("(/capabilities/streaming)");
    }
    desk.pipe(b"{\n  \"name\": oops", &["check", "-"]).refused("<stdin>:2:11: error:");
    desk.run(&["check", "absent.json"]).refused("cannot read absent.json");
    assert_eq!(desk.run(&["check"]).status, 2);
}

#[test]
fn a_break_fails_the_check_against_a_file_or_an_entry() {
    let desk = Desk::with_server();
    desk.write("old.json", card("A", "1.0.0", &["a", "b"]).to_string());
    desk.write("more.json", card("A", "1.1.0", &["a", "b", "c"]).to_string());
    desk.write("fewer.json", card("A", "2.0.0", &["a"]).to_string());
    desk.run(&["publish", "old.json", "--group", "g"]).ok();
    for older in ["old.json", "g/a", "g/a@1.0.0"] {
        assert!(
            desk.run(&["check", "more.json", "--against", older])
                .ok()
                .ends_with("Compatible; this calls for a minor version.\n")
        );
        desk.run(&["check", "fewer.json", "--against", older])
            .refused("1 breaking change; this calls for a major version.");
    }
    desk.run(&["publish", "fewer.json", "--group", "g"]).ok();
    assert!(desk.run(&["diff", "g/a@1.0.0", "g/a"]).ok().contains("breaking\t/skills\t"));
    assert_eq!(desk.run(&["diff", "g/a", "fewer.json"]).ok(), "No differences.\n");
    assert_eq!(desk.run(&["diff", "old.json", "more.json", "--json"]).json()["bump"], "minor");
}
