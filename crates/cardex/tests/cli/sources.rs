//! `cardex init`, `publish URL`, `publish --watch` and `sources`.

use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use cardex_testkit::cards::card;
use cardex_testkit::eventually;
use cardex_testkit::postgres::Database;
use cardex_testkit::process::Server;
use cardex_testkit::receiver::Site;

use crate::harness::Desk;

const CARD: &str = "/.well-known/agent-card.json";

struct Watcher(Child);

impl Drop for Watcher {
    fn drop(&mut self) {
        drop((self.0.kill(), self.0.wait()));
    }
}

fn has_version(desk: &Desk, entry: &str) -> bool {
    desk.run(&["get", entry]).status == 0
}

#[test]
fn init_writes_a_card_that_passes_the_checks_and_replaces_none() {
    let desk = Desk::new();
    desk.run(&["init", "--name", "Invoice \"Reader\""]).ok();
    desk.run(&["check", "agent-card.json"]).ok();
    desk.run(&["init"]).refused("--force");
    assert_eq!(desk.run(&["init", "-", "--name", "Other"]).json()["name"], "Other");
    desk.run(&["init", "-", "--name", ""]).refused("/name");
}

#[test]
fn a_url_is_published_shown_refreshed_and_let_go() {
    let (desk, site) = (Desk::with_server(), Site::start());
    desk.run(&["publish", &site.url]).refused(&format!("404 Not Found (GET {}/.well-known/agent.json)", site.url));
    site.serve(CARD, &card("Scout", "1.0.0", &[]));
    let said = desk.run(&["publish", &site.url, "--group", "team", "--interval", "1d"]).ok();
    assert_eq!(said, format!("created   team/scout@1.0.0  ({}{CARD})\n", site.url));
    assert!(desk.run(&["sources", "show", "team/scout"]).ok().contains("State: synced"));

    site.serve(CARD, &card("Scout", "1.1.0", &[]));
    assert!(desk.run(&["sources", "refresh", "team/scout"]).ok().contains("Version 1.1.0"));
    site.remove(CARD);
    desk.run(&["sources", "refresh", "team/scout"]).refused("404 Not Found");

    let source = desk.run(&["sources", "list", "--state", "failing", "--json"]).json()["sources"][0].take();
    assert_eq!(source["terms"]["intervalSeconds"], 86_400);
    desk.run(&["sources", "remove", source["id"].as_str().unwrap()]).ok();
    assert_eq!(desk.run(&["sources", "list"]).ok(), "");
}

#[test]
fn a_folder_is_added_and_what_it_holds_back_is_told() {
    let desk = Desk::with_server();
    desk.write("cards/a.json", card("Alpha", "1", &[]).to_string());
    let said = desk.run(&["sources", "add", "folder", "cards", "--group", "team", "--label", "tier=gold"]).ok();
    assert!(said.ends_with("team/alpha@1\tlisted\ta.json\n"), "{said}");
    desk.write("cards/b.json", "{");
    desk.run(&["sources", "refresh", said.split(':').next().unwrap()]).refused("Held back: b.json");
}

#[test]
fn watch_publishes_each_change_of_a_file_and_of_a_local_agent() {
    let (desk, site) = (Desk::with_server(), Site::start());
    desk.write("card.json", card("Filed", "1", &[]).to_string());
    let mut command = desk.command(&["publish", "--watch", "card.json", &site.url]);
    let _watcher = Watcher(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
    eventually("the file is published", || has_version(&desk, "default/filed@1") && !site.visits().is_empty());

    // Neither a broken file nor an agent that is not up yet ends it.
    desk.write("card.json", "{");
    site.serve(CARD, &card("Local", "1", &[]));
    eventually("the agent is published", || has_version(&desk, "default/local@1"));
    desk.write("card.json", card("Filed", "2", &[]).to_string());
    site.serve(CARD, &card("Local", "2", &[]));
    eventually("both are followed", || has_version(&desk, "default/filed@2") && has_version(&desk, "default/local@2"));
    assert_eq!(desk.run(&["sources", "list"]).ok(), "");
}

#[test]
fn one_replica_follows_a_source_and_another_takes_over_when_it_dies() {
    let Some(database) = Database::create() else { return };
    let replica = || {
        let mut desk = Desk::new();
        let mut serve = desk.command(&["serve", "--database-url", &database.url()]);
        desk.server = Some(Server::start(serve.env("CARDEX_SOURCES_SHORTEST_INTERVAL_SECONDS", "1")).unwrap());
        desk
    };
    let (first, site) = (replica(), Site::start());
    site.serve(CARD, &card("Scout", "1", &[]));
    first.run(&["publish", &site.url, "--interval", "1s"]).ok();
    eventually("the first follows it", || site.visits().len() > 1);

    let second = replica();
    let (began, before) = (Instant::now(), site.visits().len());
    eventually("it is read on", || site.visits().len() >= before + 8);
    assert!(began.elapsed() > Duration::from_secs(5), "both replicas read it");
    site.remove(CARD);
    eventually("the second shows the failure", || {
        second.run(&["sources", "show", "default/scout"]).out.contains("State: failing")
    });

    drop(first);
    site.serve(CARD, &card("Scout", "2", &[]));
    eventually("the second takes over", || has_version(&second, "default/scout@2"));
    let source = second.run(&["sources", "show", "default/scout", "--json"]).json()["source"].take();
    second.run(&["sources", "remove", source.as_str().unwrap()]).ok();
    eventually("its status is forgotten", || database.sql("SELECT count(*) FROM cardex_source_status").trim() == "0");
}
