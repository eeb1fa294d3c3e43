//! `cardex health`, `sign`, `verify`, `trust` and `review`.

use cardex_testkit::cards::card;

use crate::harness::{Desk, Typed};

impl Desk {
    fn text_of(&self, path: &str) -> String {
        std::fs::read_to_string(self.folder.path().join(path)).unwrap()
    }
}

#[test]
fn a_card_is_signed_with_a_new_key_and_trusted() {
    let desk = Desk::with_server();
    desk.write("card.json", card("agent", "1", &["plan"]).to_string());
    desk.write("jwks.json", desk.run(&["sign", "--new-key", "--key", "key.pem"]).ok());
    desk.run(&["sign", "--new-key", "--key", "key.pem"]).refused("cannot create key.pem");
    desk.run(&["sign", "card.json", "--key", "jwks.json"]).refused("not a private key");
    desk.run(&["verify", "card.json", "--keys", "jwks.json"]).refused("is not signed");
    desk.run(&["sign", "card.json", "--key", "key.pem", "--output", "card.json"]).ok();
    assert_eq!(desk.run(&["verify", "card.json", "--keys", "jwks.json"]).ok(), "card.json is signed by 'jwks.json'.\n");
    desk.write("changed.json", desk.text_of("card.json").replace("Does", "Undoes"));
    desk.run(&["verify", "changed.json", "--keys", "jwks.json"]).refused("changed after it was signed");

    desk.run(&["trust", "require", "team", "--signature"]).ok();
    desk.run(&["publish", "card.json", "--group", "team"]).refused("no trusted key has signed it");
    desk.run(&["trust", "add", "platform", "--keys", "key.pem"]).refused("this is a private key");
    desk.run(&["trust", "add", "platform", "--keys", "jwks.json"]).ok();
    assert!(desk.run(&["trust", "list"]).ok().starts_with("platform\t"));
    desk.run(&["publish", "card.json", "--group", "team"]).ok();
    assert_eq!(desk.run(&["verify", "team/agent", "--json"]).json()["signer"], "platform");
    assert_eq!(desk.run(&["search", "--signed", "--json"]).json()["count"], 1);
    desk.run(&["trust", "remove", "platform"]).ok();
    assert_eq!(desk.run(&["search", "--signed", "--json"]).json()["count"], 0);
}

#[test]
fn drafts_are_listed_shown_rejected_and_approved() {
    let desk = Desk::with_server();
    assert_eq!(desk.run(&["trust", "require", "team", "--approval"]).ok(), "Group team requires approval.\n");
    for version in ["1", "2"] {
        desk.write("card.json", card("agent", version, &["plan"]).to_string());
        let ran = desk.run(&["publish", "card.json", "--group", "team"]);
        assert!(ran.status == 0 && format!("{ran:?}").contains("waits as a draft"), "{ran:?}");
    }
    assert_eq!(desk.run(&["review"]).ok().lines().count(), 2);
    desk.run(&["review", "reject", "team/agent@1", "--reason", "too old"]).ok();
    assert!(desk.run(&["review", "list", "--rejected"]).ok().ends_with("\trejected: too old\n"));
    desk.run(&["review", "approve", "team/agent"]).refused("give --digest");
    let shown = desk.run(&["review", "show", "team/agent"]).ok();
    assert!(shown.contains("+  \"version\": \"2\","), "{shown}");
    let digest = shown.trim_end().rsplit(' ').next().unwrap();
    assert_eq!(desk.run(&["review", "approve", "team/agent", "--digest", digest]).ok(), "Approved team/agent@2.\n");
    assert!(desk.run(&["search"]).ok().starts_with("team/agent\t2\t"));
}

#[test]
fn at_a_terminal_a_draft_is_shown_and_approved_only_on_a_yes() {
    let desk = Desk::with_server();
    desk.write("card.json", card("agent", "1", &["plan"]).to_string());
    desk.run(&["trust", "require", "team", "--approval"]).ok();
    desk.run(&["publish", "card.json", "--group", "team"]).ok();
    for (typed, said) in [("", "it was not approved"), ("no", "it was not approved"), ("Y", "Approved team/agent@1.")] {
        let Some(ran) = desk.at_terminal("cardex review approve team/agent", Typed::Seen(typed)) else { return };
        assert!(["Does plan", "Approve it? [y/N]", said].iter().all(|text| ran.out.contains(text)), "{ran:?}");
    }
}

#[test]
fn a_heartbeat_shows_in_the_list_and_in_search() {
    let desk = Desk::with_server();
    desk.write("card.json", card("agent", "1", &[]).to_string());
    desk.run(&["publish", "card.json", "--group", "team"]).ok();
    assert_eq!(desk.run(&["health", "team/agent"]).ok(), "Nothing checks team/agent.\n");
    assert_eq!(desk.run(&["search", "--healthy"]).ok(), "");
    desk.run(&["health", "team/agent", "--heartbeat", "600"]).ok();
    assert!(desk.run(&["health"]).ok().starts_with("team/agent\thealthy\t"));
    assert_eq!(desk.run(&["health", "--down"]).ok(), "");
    assert!(desk.run(&["search", "--healthy"]).ok().starts_with("team/agent\t"));
}
