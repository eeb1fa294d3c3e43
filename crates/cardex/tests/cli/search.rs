//! Search with a model: a stand-in, from a folder or from a hub on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::Path;
use std::sync::mpsc::{Receiver, channel};

use cardex_testkit::cards::card;
use cardex_testkit::process::Server;
use cardex_testkit::{eventually, model, postgres};
use serde_json::Value;

use crate::harness::{Desk, http};

const MEANINGS: [&str; 3] = ["currency dollars", "forecast umbrella", "translate french"];

fn desk() -> Desk {
    let desk = Desk::new();
    std::fs::create_dir(desk.folder.path().join("model")).unwrap();
    model::write(&desk.folder.path().join("model"), &MEANINGS).unwrap();
    desk
}

/// Takes the place of the desk's server.
fn serve(desk: &mut Desk, variables: &[(&str, &str)]) {
    desk.server = None;
    let mut command = desk.command(&["serve"]);
    // Never the real hub, nor the user's own cache.
    command.env("HF_ENDPOINT", "no hub").env("XDG_CACHE_HOME", desk.folder.path().join("cache"));
    desk.server = Some(Server::start(command.envs(variables.iter().copied())).unwrap());
}

fn publish(desk: &Desk, name: &str, skills: &[&str]) {
    desk.pipe(card(name, "1", skills).to_string().as_bytes(), &["publish", "-"]).ok();
}

fn status_once(desk: &Desk, reached: impl Fn(&Value) -> bool) -> Value {
    let (url, mut status) = (format!("{}/api/v1/search/status", desk.server.as_ref().unwrap().url), Value::Null);
    let client = http();
    eventually("search reaches the expected state", || {
        status = client.get(&url).send().unwrap().json().unwrap();
        reached(&status)
    });
    status
}

/// The hits as `ID:PART`, once every entry has its vectors.
fn found(desk: &Desk, text: &str) -> Vec<String> {
    status_once(desk, |status| status["state"] == "ready" && status["embedded"] == status["entries"]);
    let found = desk.run(&["search", text, "--json"]).json();
    assert_eq!(found["semantic"], true);
    let named = |hit: &Value| [&hit["artifactId"], &hit["matched"]].map(|name| name.as_str().unwrap_or("")).join(":");
    found["hits"].as_array().unwrap().iter().map(named).collect()
}

/// Serves a folder's files under any model's name, and tells what it was asked for.
fn hub(folder: &Path) -> (String, Receiver<String>) {
    let (listener, folder, (tell, asked)) = (TcpListener::bind("127.0.0.1:0").unwrap(), folder.to_owned(), channel());
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head: Vec<_> =
                BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
            let path = head[0].split(' ').nth(1).unwrap();
            let file = std::fs::read(folder.join(path.split_once("/resolve/main/").unwrap().1));
            let (status, body) = file.map_or((404, Vec::new()), |body| (200, body));
            tell.send(path.to_owned()).unwrap();
            write!(stream, "HTTP/1.1 {status} \r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len())
                .unwrap();
            stream.write_all(&body).unwrap();
        }
    });
    (url, asked)
}

#[test]
fn meaning_finds_what_shares_no_word_and_follows_changes() {
    let mut desk = desk();
    serve(&mut desk, &[("CARDEX_SEARCH_MODEL", "model")]);
    status_once(&desk, |status| status["state"] == "standby");
    publish(&desk, "Helper", &["translate", "currency"]);
    publish(&desk, "Sky", &["forecast"]);
    assert_eq!(found(&desk, "how many dollars is that"), ["helper:currency"]);
    assert_eq!(found(&desk, "do I need an umbrella"), ["sky:forecast"]);
    assert!(found(&desk, "zebra").is_empty());
    let table = desk.run(&["search", "in", "French", "--facet", "skill"]).ok();
    assert!(table.contains("\ttranslate\t") && table.contains("By skill: currency (1), translate (1)"), "{table}");

    publish(&desk, "Helper", &["translate"]);
    assert!(found(&desk, "dollars").is_empty());
    assert_eq!(found(&desk, "french"), ["helper:translate"]);
}

#[test]
fn stored_vectors_serve_a_restart_and_go_with_their_entry() {
    let Some(database) = postgres::Database::create() else { return };
    let (mut desk, url) = (desk(), database.url());
    let variables = [("CARDEX_SEARCH_MODEL", "model"), ("CARDEX_STORAGE_DATABASE_URL", &url)];
    serve(&mut desk, &variables);
    publish(&desk, "Helper", &["currency"]);
    publish(&desk, "Sky", &["forecast"]);
    assert_eq!(found(&desk, "umbrella"), ["sky:forecast"]);
    let content = format!("{}/apis/registry/v3/search/versions?content=forecast", desk.server.as_ref().unwrap().url);
    assert_eq!(http().get(content).send().unwrap().json::<Value>().unwrap()["count"], 1);

    // Each row ends with the skill's vector. If it were made again, the umbrella would lead to Sky alone.
    eventually("the vectors are stored", || database.sql("SELECT count(*) FROM cardex_vectors").trim() == "2");
    database.sql(
        "UPDATE cardex_vectors SET vectors = substr(vectors, 1, 400)
        || (SELECT substr(vectors, 401) FROM cardex_vectors ORDER BY entry DESC LIMIT 1)",
    );
    serve(&mut desk, &variables);
    assert_eq!(found(&desk, "umbrella"), ["sky:forecast", "helper:currency"]);

    desk.run(&["delete", "default/sky"]).ok();
    eventually("the vectors are removed", || database.sql("SELECT count(*) FROM cardex_vectors").trim() == "1");
}

#[test]
fn a_model_is_downloaded_once() {
    let mut desk = desk();
    let (url, asked) = hub(&desk.folder.path().join("model"));
    for requests in [4, 0] {
        serve(&mut desk, &[("CARDEX_SEARCH_MODEL", "tests/tiny"), ("HF_ENDPOINT", &url)]);
        publish(&desk, "Sky", &["forecast"]);
        assert_eq!(found(&desk, "umbrella"), ["sky:forecast"]);
        assert_eq!(asked.try_iter().filter(|path| path.starts_with("/tests/tiny/")).count(), requests);
    }
    assert!(desk.folder.path().join("cache/cardex/models/tests/tiny/model.onnx").is_file());
}

#[test]
fn without_its_model_search_ranks_by_words_and_says_why() {
    let mut desk = desk();
    let (url, _asked) = hub(&desk.folder.path().join("model"));
    desk.write("broken/model.onnx", "not a model");
    desk.write("broken/tokenizer.json", std::fs::read(desk.folder.path().join("model/tokenizer.json")).unwrap());
    for (model, cause) in [
        ("Xenova/all-MiniLM-L6-v2", "does not have the pinned checksum"),
        ("./absent", "is no folder"),
        ("broken", "cannot use broken/model.onnx"),
    ] {
        serve(&mut desk, &[("CARDEX_SEARCH_MODEL", model), ("HF_ENDPOINT", &url)]);
        publish(&desk, "Sky", &["forecast"]);
        let status = status_once(&desk, |status| status["state"] == "failed");
        assert!(status["problem"].as_str().unwrap().contains(cause), "{status}");
        let found = desk.run(&["search", "forecasts", "--json"]).json();
        assert!(found["count"] == 1 && found["semantic"] == false, "{found}");
    }
    assert!(!desk.folder.path().join("cache/cardex/models/Xenova/all-MiniLM-L6-v2/tokenizer.json").exists());
}
