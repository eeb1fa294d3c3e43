//! Opening a database.

use cardex_store::Error;

use super::*;

#[test]
fn what_was_committed_is_there_after_reopening() {
    on_both_databases(|place| {
        commit(&Store::open(&place.location).unwrap(), &[("a", Some("naïve ☃"))]);
        assert_eq!(read_since(&Store::open(&place.location).unwrap(), Position::default()).0, ["a=naïve ☃"]);
    });
}

#[test]
fn a_newer_format_is_refused() {
    on_both_databases(|place| {
        drop(Store::open(&place.location).unwrap());
        (place.sql)("UPDATE cardex_format SET version = 99");
        let error = Store::open(&place.location).err().unwrap();
        assert!(matches!(error, Error::NewerFormat { found: 99, .. }), "{error}");
    });
}

#[test]
fn a_folder_serves_one_store_at_a_time() {
    let folder = tempfile::tempdir().unwrap();
    let location = Location::Folder(folder.path().join("new folder"));
    let _first = Store::open(&location).unwrap();
    assert!(matches!(Store::open(&location), Err(Error::FolderInUse(_))));
}

#[test]
fn a_bad_url_is_refused_without_repeating_its_password() {
    for url in ["mysql://user:hunter2@db/x", "postgres://user:hunter2@db:port/x"] {
        let error = Store::open(&Location::Postgres(url.into())).err().unwrap();
        assert!(matches!(error, Error::BadUrl(_)) && !error.to_string().contains("hunter2"), "{error}");
    }
}

#[test]
fn erased_content_leaves_the_files() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(&Location::Folder(folder.path().into())).unwrap();
    let on_disk = || {
        let files = std::fs::read_dir(folder.path()).unwrap().map(|file| std::fs::read(file.unwrap().path()).unwrap());
        files.into_iter().any(|bytes| bytes.windows(8).any(|window| window == b"a secret"))
    };
    commit_with(&store, &[("a", Some("a secret"))], |batch| {
        drop(batch.contents.insert([1; 32], Some("a secret".into())))
    });
    assert!(on_disk());
    commit_with(&store, &[("a", None)], |batch| drop(batch.contents.insert([1; 32], None)));
    assert!(!on_disk());
}
