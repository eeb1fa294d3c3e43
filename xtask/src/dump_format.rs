//! Records a small database in this release's format, as SQL, with the answers that it must go on giving.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use cardex_testkit::cards::card;
use cardex_testkit::process::{Server, clean_command};
use reqwest::Method;
use rusqlite::Connection;
use serde_json::{Map, Value, json};

use crate::tools;

const ADMIN_KEY: &str = "the-admin-key-of-a-recorded-database";
const GROUP: &str = "/apis/registry/v3/groups/support";

#[derive(clap::Args)]
pub struct DumpFormat {
    /// Records with this binary, in place of the debug build
    #[arg(long)]
    binary: Option<PathBuf>,
}

impl DumpFormat {
    pub fn run(self) -> Result<()> {
        record(&self.binary.map_or_else(tools::debug_binary, Ok)?)
    }
}

fn record(binary: &Path) -> Result<()> {
    let (data, mut command) = (tempfile::tempdir()?, clean_command(binary));
    command.args(["serve", "--data"]).arg(data.path()).env("CARDEX_AUTH_ADMIN_KEY", ADMIN_KEY);
    let mut server = Server::start(command.env("HOOK_SECRET", format!("whsec_{}", "A".repeat(32))))?;
    let answers = fill_and_ask(&server.url)?;
    server.signal("TERM")?;
    server.wait()?;

    let folder = tools::root().join("crates/cardex/tests/stored").join(env!("CARGO_PKG_VERSION"));
    std::fs::create_dir_all(&folder)?;
    for name in ["catalog", "activity"] {
        std::fs::write(folder.join(format!("{name}.sql")), dump(&data.path().join(format!("{name}.db")))?)?;
    }
    std::fs::write(folder.join("answers.json"), format!("{answers:#}\n"))?;
    println!("wrote {}", folder.display());
    Ok(())
}

/// Stores each kind of record. Returns an admin's key that is among them, and the answer to each of some paths.
fn fill_and_ask(url: &str) -> Result<Value> {
    let client = reqwest::blocking::Client::builder().no_proxy().tls_certs_only([]).build()?;
    let send = |method, path: &str, body: Value| -> Result<Value> {
        let request = client.request(method, format!("{url}{path}")).bearer_auth(ADMIN_KEY);
        let reply = if body.is_null() { request } else { request.json(&body) }.send()?.error_for_status()?;
        Ok(reply.json().unwrap_or_default())
    };
    let (entries, artifact) = ("/api/v1/groups/support/entries", format!("{GROUP}/artifacts/translator"));
    let rule = |kind, config| json!({"ruleType": kind, "config": config});
    // The webhook is for a group that stays empty, so nothing is ever sent.
    let webhook = json!({"url": "http://127.0.0.1:9/cardex", "secret": "env:HOOK_SECRET", "groups": ["none"]});
    for (method, path, body) in [
        (Method::POST, "/apis/registry/v3/admin/rules".into(), rule("VALIDITY", "SYNTAX_ONLY")),
        (
            Method::PUT,
            "/api/v1/groups/support/grants".into(),
            json!({"users": {"ci": "developer"}, "teams": {"ops": "reader"}}),
        ),
        (Method::PUT, "/api/v1/webhooks/ci".into(), webhook),
        (Method::POST, entries.into(), card("Translator", "1.0.0", &["translate"])),
        (Method::POST, entries.into(), card("Translator", "1.1.0", &["translate", "detect"])),
        (Method::PUT, artifact.clone(), json!({"description": "Übersetzt ☃", "labels": {"tier": "gold"}})),
        (Method::POST, format!("{artifact}/rules"), rule("COMPATIBILITY", "BACKWARD")),
        (Method::POST, format!("{artifact}/branches"), json!({"branchId": "stable", "versions": ["1.0.0"]})),
        (Method::POST, format!("{artifact}/versions/1.0.0/comments"), json!({"value": "Superseded"})),
        (Method::PUT, format!("{artifact}/versions/1.0.0/state"), json!({"state": "DEPRECATED"})),
        (Method::POST, format!("{entries}?id=order&type=JSON"), json!({"type": "object"})),
        (Method::DELETE, format!("{entries}/order"), Value::Null),
    ] {
        send(method, &path, body)?;
    }
    let key = send(Method::POST, "/api/v1/keys", json!({"name": "keeper", "role": "admin"}))?["secret"].take();

    let below = ["", "/versions", "/versions/1.0.0/content", "/versions/1.0.0/comments", "/branches/stable/versions"];
    let others = ["/apis/registry/v3/admin/rules/VALIDITY", "/api/v1/groups/support/grants", "/api/v1/keys"];
    let paths = below.into_iter().chain(["/rules/COMPATIBILITY"]).map(|path| format!("{artifact}{path}"));
    let paths =
        paths.chain(others.map(String::from)).chain([format!("{GROUP}/artifacts"), "/api/v1/changes?after=0".into()]);
    let answers = paths.map(|path| Ok((path.clone(), send(Method::GET, &path, Value::Null)?)));
    Ok(json!({"key": key, "answers": answers.collect::<Result<Map<_, _>>>()?}))
}

fn dump(file: &Path) -> Result<String> {
    let connection = Connection::open(file)?;
    let strings = |sql: &str| -> Result<Vec<String>> {
        Ok(connection.prepare(sql)?.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
    };
    let mut text =
        String::from("-- Written by `cargo xtask dump-format`. A released format's dump is never changed.\n");
    for statement in strings("SELECT sql FROM sqlite_schema WHERE sql IS NOT NULL ORDER BY rowid")? {
        writeln!(text, "{statement};")?;
    }
    for table in strings("SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY rowid")? {
        let quoted =
            format!("SELECT group_concat('quote(\"' || name || '\")', '||'', ''||') FROM pragma_table_info('{table}')");
        for row in strings(&format!("SELECT {} FROM {table}", strings(&quoted)?.pop().context("no columns")?))? {
            writeln!(text, "INSERT INTO {table} VALUES ({row});")?;
        }
    }
    Ok(text)
}
