//! Copying between databases. The tests list the tables themselves, so they cover those that are added later.

use std::collections::BTreeMap;
use std::path::Path;

use rusqlite::Connection;
use rusqlite::types::Value;

use super::*;

const FILES: [&str; 2] = ["catalog.db", "activity.db"];

fn strings(connection: &Connection, sql: &str) -> Vec<String> {
    connection.prepare(sql).unwrap().query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

fn tables(connection: &Connection) -> Vec<String> {
    strings(connection, "SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY rowid")
}

/// Gives every empty table two rows: one with every column set, and one with nulls wherever they are allowed.
fn fill(folder: &Path) {
    for connection in FILES.map(|file| Connection::open(folder.join(file)).unwrap()) {
        for table in tables(&connection) {
            if !strings(&connection, &format!("SELECT 'row' FROM {table}")).is_empty() {
                continue;
            }
            for row in 1..=2 {
                let values = format!(
                    "SELECT CASE WHEN {row} = 2 AND NOT \"notnull\" AND pk = 0 THEN 'NULL'
                        WHEN type = 'TEXT' THEN quote('it''s ☃ {row}') WHEN type = 'BLOB' THEN 'x''00ff0{row}'''
                        ELSE '900719925474099{row}' END FROM pragma_table_info('{table}')"
                );
                let values = strings(&connection, &values).join(", ");
                connection.execute_batch(&format!("INSERT INTO {table} VALUES ({values})")).unwrap();
            }
        }
    }
}

/// The sorted rows of every table, by file and name.
fn everything(folder: &Path) -> BTreeMap<String, Vec<String>> {
    let mut all = BTreeMap::new();
    for file in FILES {
        let connection = Connection::open(folder.join(file)).unwrap();
        for table in tables(&connection) {
            let mut statement = connection.prepare(&format!("SELECT * FROM {table}")).unwrap();
            let width = statement.column_count();
            let rows = statement.query_map([], |row| (0..width).map(|column| row.get(column)).collect()).unwrap();
            let mut rows: Vec<_> = rows.map(|row: Result<Vec<Value>, _>| format!("{:?}", row.unwrap())).collect();
            rows.sort();
            all.insert(format!("{file} {table}"), rows);
        }
    }
    all
}

#[test]
fn every_row_of_every_table_survives_the_way_to_postgres_and_back() {
    let [original, copy] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let mut location = Location::Folder(original.path().into());
    let keys: Vec<_> = (0..2500).map(|key| key.to_string()).collect();
    let records: Vec<_> = keys.iter().map(|key| (key.as_str(), Some("x").filter(|_| key.len() > 1))).collect();
    commit(&Store::open(&location).unwrap(), &records);
    fill(original.path());

    for database in [Database::create(), Database::create()].into_iter().flatten() {
        let next = Location::Postgres(database.url());
        assert_eq!(location.hand_over_to(&next).unwrap().revision, 1);
        location = next;
    }
    location.copy_to(&Location::Folder(copy.path().into())).unwrap();
    let expected = everything(original.path());
    assert!(expected.values().all(|rows| !rows.is_empty()));
    assert_eq!(everything(copy.path()), expected);
}

#[test]
fn a_copy_overwrites_no_catalog_and_leaves_nothing_behind() {
    on_both_databases(|place| {
        let folder = tempfile::tempdir().unwrap();
        let source = Location::Folder(folder.path().into());
        let refusal =
            |outcome: cardex_store::Result<_>| outcome.err().map(|error| error.to_string()).unwrap_or_default();
        assert!(refusal(source.copy_to(&place.location)).contains("there is no catalog"));

        let store = Store::open(&source).unwrap();
        commit(&store, &[("a", Some("first"))]);
        assert!(refusal(source.hand_over_to(&place.location)).contains("another Cardex process"));
        source.copy_to(&place.location).unwrap();
        commit(&store, &[("a", Some("second"))]);
        assert!(refusal(source.copy_to(&place.location)).contains("already holds a catalog"));
        assert_eq!(read_since(&Store::open(&place.location).unwrap(), Position::default()).0, ["a=first"]);

        (place.sql)("CREATE TABLE cardex_of_the_future (id BIGINT)");
        let backup = Location::Folder(folder.path().join("backup"));
        assert!(refusal(place.location.copy_to(&backup)).contains("cardex_of_the_future"));
    });
}
