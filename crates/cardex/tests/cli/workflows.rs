//! `cardex run` and `runs`, and workflows in `publish` and `check`.

use cardex_testkit::workers::{Answer, Sent, Workers};
use serde_json::json;

use crate::harness::Desk;

const INNER: &str =
    "name: Inner\nsteps:\n  - id: a\n    agent: g/echo\n  - id: b\n    agent: g/ask\n    message: '{{a}}'\n";

/// Its folder `all` has two agents and two workflows, whose names sort each before what it needs.
fn desk() -> Desk {
    let workers = Workers::start(|sent: &Sent| match sent.agent.as_str() {
        "ask" if sent.text == "echo(ask me)" => Answer::State("INPUT_REQUIRED", "Which order?"),
        _ => sent.echo(),
    });
    let desk = Desk::with_server();
    desk.write("all/a.yaml", "name: Outer\nsteps: [{id: i, agent: g/inner}]");
    desk.write("all/b.yaml", INNER);
    for agent in ["echo", "ask"] {
        desk.write(&format!("all/{agent}.json"), workers.card(agent, "s", true).to_string());
    }
    desk.run(&["publish", "all", "--group", "g"]).ok();
    desk
}

#[test]
fn a_file_or_an_entry_runs_and_is_listed() {
    let desk = desk();
    let ran = desk.run(&["run", "all/b.yaml", "hi", "there"]);
    assert!(ran.err.contains("completed      a  g/echo@1.0.0  echo(hi there)"), "{ran:?}");
    assert_eq!(ran.ok(), "ask(echo(hi there))\n");
    let run = desk.run(&["run", "g/outer", "hi", "--json"]).json();
    assert_eq!(run["output"], "ask(echo(hi))");
    assert_eq!(desk.run(&["runs"]).ok().lines().count(), 3);
    let id = run["id"].as_str().unwrap();
    assert!(desk.run(&["runs", "--workflow", "g/outer"]).ok().starts_with(&format!("{id}\tg/outer@1\tcompleted")));
    assert!(desk.run(&["runs", id]).ok().contains("hi\tg/inner@1  ask(echo(hi))"));
    desk.run(&["runs", "--state", "done"]).refused("input-required");
}

#[test]
fn a_script_answers_or_cancels_a_run_that_asks() {
    let desk = desk();
    for (flags, said) in [(&["--answer", "42"][..], "ask(42)"), (&["--cancel"], "canceled")] {
        desk.run(&["run", "g/outer", "ask me"]).refused("The run asks: Which order?");
        let waiting = desk.run(&["runs", "--workflow", "g/outer", "--state", "input-required", "--json"]).json();
        assert!(desk.run(&[&["runs", waiting["runs"][0]["id"].as_str().unwrap()], flags].concat()).ok().contains(said));
    }
}

#[test]
fn check_asks_the_server_about_agents_and_names_the_workflows_that_a_change_would_break() {
    let desk = desk();
    desk.write("absent.yaml", INNER.replace("g/ask", "g/absent"));
    desk.run(&["check", "absent.yaml"]).refused("absent.yaml:6:5: error:");
    desk.run(&["run", "absent.yaml", "hi"]).refused("absent.yaml:6:5: error:");
    desk.run(&["check", "all/b.yaml"]).ok();
    let mut card = desk.run(&["get", "g/echo"]).json();
    card["skills"] = json!([]);
    desk.write("echo.json", card.to_string());
    desk.run(&["check", "echo.json", "--against", "g/echo"]).refused("g/outer@1 (WORKFLOW)");

    let alone = Desk::new();
    alone.write("w.yaml", INNER);
    assert!(alone.run(&["check", "w.yaml"]).ok().contains("warning: its agents and prompts were not checked"));
    alone.write("w.yaml", INNER.replace("{{a}}", "{{c}}"));
    alone.run(&["check", "w.yaml"]).refused("w.yaml:7:5: error: unknown variable 'c'");
}
