//! The store's behaviour, on both databases.

mod access;
mod bulk;
mod copying;
mod leases;
mod log;
mod opening;
mod tls;

use cardex_store::{Batch, Location, LogEntry, Position, Progress, RecordWrite, Store};
use cardex_testkit::postgres::Database;

/// An empty database, and a way to change it behind the store's back.
struct Place {
    location: Location,
    sql: Box<dyn Fn(&str)>,
}

fn on_both_databases(test: impl Fn(&Place)) {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("catalog.db");
    let sql = move |sql: &str| rusqlite::Connection::open(&file).unwrap().execute_batch(sql).unwrap();
    test(&Place { location: Location::Folder(folder.path().into()), sql: Box::new(sql) });
    if let Some(database) = Database::create() {
        test(&Place {
            location: Location::Postgres(database.url()),
            sql: Box::new(move |sql| drop(database.sql(sql))),
        });
    }
}

fn batch_after(head: Position, records: &[(&str, Option<&str>)]) -> Batch<Vec<u8>> {
    let position = head.next();
    let mut batch = Batch::default();
    let (actor, action, subject, detail) = ("ci".into(), "put".into(), "thing".into(), "{}".into());
    batch.log.push(LogEntry { position, at: 7, actor, action, subject, detail, touched: String::new() });
    for (key, body) in records {
        let write = RecordWrite { revision: position.revision, body: body.map(Into::into) };
        batch.records.insert(("thing", key.to_string()), write);
    }
    batch
}

fn commit_with(store: &Store, records: &[(&str, Option<&str>)], edit: impl FnOnce(&mut Batch<Vec<u8>>)) -> Position {
    let transaction = store.begin().unwrap();
    let mut batch = batch_after(transaction.head(), records);
    edit(&mut batch);
    transaction.commit(&batch).unwrap();
    batch.log[0].position
}

fn commit(store: &Store, records: &[(&str, Option<&str>)]) -> Position {
    commit_with(store, records, |_| {})
}

/// The rows as sorted `key=body` strings.
fn read_since(store: &Store, known: Position) -> (Vec<String>, Progress) {
    let mut rows = Vec::new();
    let progress = store.records_since(known, &mut |row| rows.push(format!("{}={}", row.key, row.body.unwrap_or("-"))));
    rows.sort();
    (rows, progress.unwrap())
}
