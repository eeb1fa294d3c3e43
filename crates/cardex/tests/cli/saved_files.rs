//! Files as editors, PowerShell and Finder save them give the result of the clean file, or a message that says why not.

use cardex_testkit::cards::card;
use cardex_testkit::process::Server;
use cardex_testkit::receiver::Site;
use cardex_testkit::skills::{archive, skill};
use cardex_testkit::workers::{Sent, Workers};
use serde_json::Value;

use crate::harness::{Desk, http};

const PROMPT: &str = "templateId: greeting\ntemplate: |\n  Grüße,\n  {{name}}\nvariables: {name: {}}\n";
const WORKFLOW: &str =
    "name: Flow\nsteps:\n  - id: a\n    agent: g/echo\n    message: |-\n      Grüße,\n      {{original}}\n";
const FOLDER: &str = "Мои файлы 资料";

/// With CRLF: in UTF-8 without and with a byte-order mark, and in UTF-16 of both byte orders.
fn savings(text: &str) -> [Vec<u8>; 4] {
    let windows = text.replace('\n', "\r\n");
    let marked = format!("\u{feff}{windows}");
    let utf16 = |order: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(order).collect();
    [windows.into(), marked.clone().into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]
}

#[test]
fn documents_and_controls_mean_the_same_however_they_are_saved() {
    let (desk, mut echo) = (Desk::with_server(), Workers::start(Sent::echo).card("echo", "s", true));
    echo["description"] = "Повторяет текст".into();
    let files = [
        ("CARD.JSON", format!("{echo:#}\n")),
        ("Greeting.YML", PROMPT.into()),
        ("FLOW.Yaml", WORKFLOW.into()),
        ("pdf/skill.md", skill("pdf", "Grüße")),
    ];
    for saving in 0..4 {
        let (folder, controls) = (format!("{FOLDER}/{saving}"), format!("controls {saving}"));
        for (name, text) in &files {
            let (clean, saved) = (format!("clean/{name}"), format!("{folder}/{name}"));
            desk.write(&clean, text);
            desk.write(&saved, &savings(text)[saving]);
            assert_eq!(desk.run(&["diff", &clean, &saved]).ok(), "No differences.\n", "{saved}");
        }
        let published = desk.run(&["publish", &folder, "--group", "g", "--json"]).json();
        let ids = Vec::from_iter(published["files"].as_array().unwrap().iter().map(|file| &file["artifactId"]));
        assert_eq!(ids, ["echo", "flow", "greeting", "pdf"]);
        assert_eq!(published["files"][0].to_string().contains("it is JSON in UTF-16"), saving >= 2, "{published}");
        assert!(desk.run(&["search", "повторяет"]).ok().starts_with("g/echo\t"));
        for workflow in ["g/flow", &format!("{folder}/FLOW.Yaml")] {
            assert_eq!(desk.run(&["run", workflow, "世界", "--json"]).json()["output"], "echo(Grüße,\n世界)");
        }
        let url = &desk.server.as_ref().unwrap().url;
        assert!(desk.run(&["call", url, "get g/echo"]).ok().contains("Повторяет текст"));
        let render = format!("{url}/apis/registry/v3/groups/g/artifacts/greeting/versions/branch=latest/render");
        let body = savings("{\"variables\":\n{\"name\": \"世界\"}}")[saving].clone();
        let rendered: Value = http().post(render).body(body).send().unwrap().json().unwrap();
        assert_eq!(rendered["rendered"], "Grüße,\n世界\n");

        desk.write(&format!("{controls}/Q.YML"), &savings(&format!("quotas:\n  q: {{calls: 9{saving}}}\n"))[saving]);
        desk.run(&["apply", "-f", &controls]).ok();
        assert_eq!(desk.run(&["quota", "list", "--json"]).json()["q"]["calls"], 90 + saving);
    }
    let source =
        desk.run(&["sources", "add", "folder", &format!("{FOLDER}/2"), "--group", "followed", "--json"]).json();
    assert_eq!(source["entries"].as_array().unwrap().len(), files.len(), "{source}");
}

#[test]
fn a_skill_is_the_same_however_it_is_zipped() {
    let (desk, main) = (Desk::with_server(), skill("pdf", "Read notes/a.md"));
    desk.write("clean/SKILL.md", &main);
    desk.write("clean/notes/a.md", "A");
    desk.run(&["publish", "clean"]).ok();
    let litter = ["__MACOSX/pdf/._SKILL.md", "pdf/.DS_Store", "pdf/notes/._a.md", "Thumbs.db", "pdf/desktop.ini"];
    let archives = [
        (
            "finder.zip",
            [&[("pdf/SKILL.md", &*main), ("pdf/notes/a.md", "A")][..], &litter.map(|path| (path, "x"))].concat(),
        ),
        ("POWERSHELL.ZIP", vec![("Мой навык\\SKILL.md", &main), ("Мой навык\\notes\\a.md", "A")]),
        ("lower.zip", vec![("skill.md", &main), ("notes/a.md", "A")]),
        ("upper.Skill", vec![("pdf/SKILL.MD", &main), ("pdf/notes/a.md", "A")]),
    ];
    archives.iter().for_each(|(name, files)| desk.write(&format!("{FOLDER}/{name}"), archive(files)));
    for (name, _) in &archives {
        assert!(
            desk.run(&["publish", &format!("{FOLDER}/{name}")]).ok().starts_with("unchanged default/pdf@1"),
            "{name}"
        );
    }
    assert_eq!(desk.run(&["check", FOLDER]).ok().matches("a valid AGENT_SKILL").count(), archives.len());
}

#[test]
fn settings_secrets_and_keys_are_read_however_they_are_saved() {
    let (agent, keys) = (Site::start(), Desk::new());
    agent.serve("/.well-known/agent-card.json", &card("Agent", "1", &["a"]));
    let jwks = keys.run(&["sign", "--new-key", "--key", "key.pem"]).ok();
    let files = [
        ("cardex.toml", "[auth]\nadmin_key = 'an-admin-key'\n".to_owned()),
        ("secret.txt", "s3cr3t\n".into()),
        ("key.pem", std::fs::read_to_string(keys.folder.path().join("key.pem")).unwrap()),
        ("jwks.json", jwks),
        ("card.json", format!("{:#}", card("Café", "1", &["a"]))),
    ];
    for saving in 0..4 {
        let (mut desk, earlier) = (Desk::new(), agent.visits().len());
        files.iter().for_each(|(name, text)| desk.write(name, &savings(text)[saving]));
        desk.server = Some(Server::start(&mut desk.command(&["serve"])).unwrap());
        assert!(desk.pipe(&savings("an-admin-key\n")[saving], &["login"]).ok().contains("as admin"));
        desk.run(&["publish", &agent.url, "--once", "--secret", "file:secret.txt"]).ok();
        assert_eq!(agent.visits()[earlier].headers["authorization"], "Bearer s3cr3t");
        let signed = desk.run(&["sign", "card.json", "--key", "key.pem"]).ok();
        let verified = desk.pipe(&savings(&signed)[saving], &["verify", "-", "--keys", "jwks.json", "--json"]);
        assert_eq!(verified.json()["state"], "verified");
    }
}

#[test]
fn what_cannot_be_read_is_refused_with_its_cause() {
    let desk = Desk::new();
    for (name, bytes, cause) in [
        ("ansi.json", &b"{\"name\": \"Caf\xe9\"}"[..], "not valid UTF-8 text; save it as UTF-8"),
        ("empty.yaml", b"\r\n", "it is empty"),
        ("SKILL.md", &savings(&skill("pdf", ""))[2], "byte-order mark; save it as UTF-8 without one"),
    ] {
        desk.write(name, bytes);
        desk.run(&["check", name]).refused(cause);
    }
}
