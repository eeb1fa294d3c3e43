//! Stored data outlives releases. `cargo xtask dump-format` records a database for each, in `tests/stored`.

use std::path::Path;

use serde_json::Value;

use crate::checks::text;
use crate::harness::*;

/// A newer release may add fields to an answer.
fn still_holds(recorded: &Value, now: &Value) -> bool {
    match (recorded, now) {
        (Value::Object(fields), _) => fields.iter().all(|(name, field)| still_holds(field, &now[name])),
        (Value::Array(recorded), Value::Array(now)) => {
            recorded.len() <= now.len() && recorded.iter().zip(now).all(|(recorded, now)| still_holds(recorded, now))
        }
        _ => recorded == now,
    }
}

fn open(release: &Path, site: Site) {
    let read = |name: &str| std::fs::read_to_string(release.join(name)).unwrap();
    let data = site.folder.path().join("cardex-data");
    std::fs::create_dir(&data).unwrap();
    for name in ["catalog", "activity"] {
        let database = rusqlite::Connection::open(data.join(format!("{name}.db"))).unwrap();
        database.execute_batch(&format!("BEGIN; {} COMMIT", read(&format!("{name}.sql")))).unwrap();
    }
    // A copy keeps the format, so PostgreSQL has to migrate it too.
    if let Some(database) = &site.postgres {
        site.run(&["copy", "--to", &database.url()]);
    }
    let recorded: Value = serde_json::from_str(&read("answers.json")).unwrap();
    let site = site.with("CARDEX_AUTH_ADMIN_KEY", ADMIN_KEY);
    let replica = site.start();
    let keeper = replica.with("x-api-key", text(&recorded["key"]));
    for (path, answer) in recorded["answers"].as_object().unwrap() {
        let now = keeper.get(path).ok().body;
        // A release that describes content anew logs a change of its own.
        let (answer, now) =
            if path.contains("/changes") { (&answer["changes"], &now["changes"]) } else { (answer, &now) };
        assert!(still_holds(answer, now), "{} {path}\nwas {answer}\nis {now}", release.display());
    }
    keeper.publish("support/newcomer", "1").ok();
}

#[test]
fn a_database_of_each_released_format_still_gives_its_answers() {
    let releases = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored").read_dir().unwrap();
    let releases: Vec<_> = releases.map(|release| release.unwrap().path()).collect();
    let has_this_one = releases.iter().any(|release| release.ends_with(env!("CARGO_PKG_VERSION")));
    assert!(has_this_one, "run `cargo xtask dump-format` for this release");
    releases.iter().for_each(|release| Site::both().for_each(|site| open(release, site)));
}
