//! `cardex policy`, `quota`, `inspection` and `credential`, and their part of `cardex apply`.

use cardex_testkit::cards::card;
use serde_json::json;

use crate::harness::Desk;

/// The first YAML block of the page on governance.
fn documented_declaration() -> &'static str {
    let page = include_str!("../../../../docs/governance.md");
    page.split("```yaml\n").nth(1).unwrap().split("```").next().unwrap()
}

#[test]
fn controls_are_set_listed_explained_and_removed() {
    let desk = Desk::with_server();
    desk.write("card.json", card("Desk", "1", &["a"]).to_string());
    desk.write("key", "s3cr3t");
    let run = |line: &str| desk.run(&line.split(' ').collect::<Vec<_>>());
    run("publish card.json --group g").ok();
    for (kind, flags, listed) in [
        ("policy", "--effect deny --target g/* --when skill=='a'", "x\tdeny\tg/*\tskill=='a'\n"),
        ("quota", "--calls 5 --concurrent 2 --per pair", "x\t5 in 60 s, 2 at once (pair)\t*\t\n"),
        ("inspection", "--detect secrets,iban --action redact", "x\tredact secrets,iban (both)\t*\t\n"),
        (
            "credential",
            "--prefix https://agent.example --kind bearer --secret file:key --when true",
            "x\tbearer to https://agent.example\t*\ttrue\n",
        ),
    ] {
        assert_eq!(run(&format!("{kind} set x {flags}")).ok(), format!("Set {kind} x.\n"));
        assert_eq!(run(&format!("{kind} list")).ok(), listed);
    }
    assert!(
        run("policy explain g/desk").ok().ends_with("x\tdeny\tunmatched\nQuotas: x\nInspections: x\nCredentials: x\n")
    );
    run("policy explain g/desk --skill a").refused("Refused: policy 'x' denies the call.");
    run("policy explain g/desk --caller ci --role reader --try-allow caller.name=='ops'").refused("unsaved-allow");
    run("policy set y --effect deny --when skil=='a'").refused("no variable 'skil'");
    run("credential set y --prefix https://agent.example --when true --kind basic --secret file:key")
        .refused("username");
    assert_eq!(run("credential rotate-key --json").json()["keys"][0]["alg"], "ES256");

    run("policy remove x").ok();
    run("policy remove x").refused("there is no policy 'x'");
    assert_eq!(run("policy list --json").json(), json!({}));
}

#[test]
fn the_documented_declaration_applies_once_and_null_removes() {
    let desk = Desk::with_server();
    desk.write("all.yaml", documented_declaration());
    assert!(desk.run(&["apply", "-f", "all.yaml", "--dry-run"]).ok().ends_with("Would make 5 changes.\n"));
    for made in ["Made 5 changes.\n", "Made 0 changes.\n"] {
        assert!(desk.run(&["apply", "-f", "all.yaml"]).ok().ends_with(made));
    }
    desk.write(
        "faulty.yaml",
        "quotas: {fair-use: null}\ncredentials: {x: {prefix: nowhere, auth: {kind: caller-token}}}",
    );
    desk.run(&["apply", "-f", "faulty.yaml"]).refused("credential 'x': the prefix must be");
    desk.write("less.yaml", "quotas: {fair-use: null}");
    assert!(desk.run(&["apply", "-f", "less.yaml"]).ok().ends_with("-> none\nMade 1 change.\n"));
}
