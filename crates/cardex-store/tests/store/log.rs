//! Committing, and following what was committed.

use super::*;

#[test]
fn a_follower_gets_only_what_changed_and_a_newcomer_only_what_is_left() {
    on_both_databases(|place| {
        let store = Store::open(&place.location).unwrap();
        let first = commit(&store, &[("a", Some("1")), ("b", Some("1")), ("c", Some("1"))]);
        commit(&store, &[("a", Some("2"))]);
        let position = commit(&store, &[("b", None)]);

        assert_eq!(
            read_since(&store, first),
            (vec!["a=2".into(), "b=-".into()], Progress { position, restarted: false })
        );
        assert_eq!(read_since(&store, position).0, [""; 0]);
        assert_eq!(read_since(&store, Position::default()).0, ["a=2", "c=1"]);
        let revisions: Vec<_> = store.log_after(1, 10).unwrap().iter().map(|entry| entry.position.revision).collect();
        assert_eq!(revisions, [2, 3]);
    });
}

#[test]
fn a_follower_of_another_history_starts_afresh() {
    on_both_databases(|place| {
        let store = Store::open(&place.location).unwrap();
        let position = commit(&store, &[("a", Some("1"))]);
        for lost in [Position { token: position.token ^ 1, ..position }, position.next()] {
            assert_eq!(read_since(&store, lost), (vec!["a=1".into()], Progress { position, restarted: true }));
            assert!(!store.holds(lost).unwrap());
        }
        assert!(store.holds(position).unwrap());
    });
}

#[test]
fn content_comes_back_byte_for_byte_until_it_is_erased() {
    on_both_databases(|place| {
        let store = Store::open(&place.location).unwrap();
        let bytes: Vec<u8> = (0..=255).collect();
        for _ in 0..2 {
            commit_with(&store, &[], |batch| drop(batch.contents.insert([1; 32], Some(bytes.clone()))));
        }
        assert_eq!(store.content(&[1; 32]).unwrap(), Some(bytes));
        commit_with(&store, &[], |batch| drop(batch.contents.insert([1; 32], None)));
        assert_eq!(store.content(&[1; 32]).unwrap(), None);
    });
}

#[test]
fn a_batch_that_fails_leaves_nothing() {
    on_both_databases(|place| {
        let store = Store::open(&place.location).unwrap();
        let position = commit(&store, &[("a", Some("1"))]);
        let repeats_a_revision = batch_after(Position::default(), &[("b", Some("1"))]);
        assert!(store.begin().unwrap().commit(&repeats_a_revision).is_err());
        assert_eq!(
            read_since(&store, Position::default()),
            (vec!["a=1".into()], Progress { position, restarted: true })
        );
    });
}

#[test]
fn a_batch_may_hold_thousands_of_records() {
    on_both_databases(|place| {
        let store = Store::open(&place.location).unwrap();
        let keys: Vec<_> = (0..20_000).map(|key| key.to_string()).collect();
        commit(&store, &keys.iter().map(|key| (key.as_str(), Some("x"))).collect::<Vec<_>>());
        assert_eq!(read_since(&store, Position::default()).0.len(), keys.len());
    });
}

#[test]
fn processes_that_start_and_write_together_share_one_gapless_log() {
    let Some(database) = Database::create() else { return };
    let location = Location::Postgres(database.url());
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                let store = Store::open(&location).unwrap();
                (0..10).for_each(|_| _ = commit(&store, &[]));
            });
        }
    });
    let log = Store::open(&location).unwrap().log_after(0, 100).unwrap();
    assert!(log.iter().map(|entry| entry.position.revision).eq(1..=40));
}

#[test]
fn commits_are_durable_where_the_server_defaults_to_less() {
    let Some(database) = Database::create() else { return };
    database.sql(&format!("ALTER DATABASE {} SET synchronous_commit = off", database.name));
    let store = Store::open(&Location::Postgres(database.url())).unwrap();
    database.sql("ALTER TABLE cardex_log ADD COLUMN durability TEXT DEFAULT current_setting('synchronous_commit')");
    commit(&store, &[]);
    assert_eq!(database.sql("SELECT durability FROM cardex_log"), "on");
}

#[test]
fn pruning_keeps_the_last_old_entry_and_sends_laggards_back_to_the_start() {
    on_both_databases(|place| {
        let store = Store::open(&place.location).unwrap();
        let laggard = commit(&store, &[("a", Some("1")), ("b", Some("1")), ("c", Some("1"))]);
        commit(&store, &[("a", None)]);
        let last_old = commit(&store, &[("c", Some("2"))]);
        let position = commit_with(&store, &[("b", None)], |batch| batch.log[0].at = 100);

        assert_eq!([50, 50].map(|cutoff| store.prune_log(cutoff).unwrap()), [2, 0]);
        assert_eq!(read_since(&store, last_old), (vec!["b=-".into()], Progress { position, restarted: false }));
        assert_eq!(read_since(&store, laggard), (vec!["c=2".into()], Progress { position, restarted: true }));
        // This fails on the primary key unless the row of the removal has gone.
        (place.sql)("INSERT INTO cardex_records VALUES ('thing', 'a', 1, NULL)");
    });
}
