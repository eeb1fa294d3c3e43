//! What an import asks of the store.

use std::collections::BTreeMap;
use std::time::Duration;

use cardex_store::{CONTENTS_PER_CALL, Position, Store};

use crate::{batch_after, on_both_databases, read_since};

#[test]
fn content_is_staged_without_a_change_and_read_in_bulk() {
    on_both_databases(|place| {
        let store = Store::open(&place.location).unwrap();
        let digest = |number: usize| std::array::from_fn(|at| number.to_le_bytes()[at % 4]);
        let digests: Vec<_> = (0..CONTENTS_PER_CALL).map(digest).collect();
        let staged: BTreeMap<_, _> = digests.iter().step_by(2).map(|digest| (*digest, digest[..3].to_vec())).collect();
        // Staging the same again is harmless.
        (0..2).for_each(|_| store.stage_contents(&staged).unwrap());
        assert_eq!(store.held_contents(&digests).unwrap(), staged.keys().copied().collect());
        assert_eq!(store.contents(&digests).unwrap(), staged.into_iter().collect());
        assert_eq!(store.begin().unwrap().head().revision, 0);
    });
}

#[test]
fn a_busy_writer_keeps_the_head_past_the_idle_limit() {
    on_both_databases(|place| {
        let store = Store::open(&place.location).unwrap();
        let mut transaction = store.begin().unwrap();
        transaction.while_busy(|| std::thread::sleep(Duration::from_millis(if store.is_shared() { 5500 } else { 0 })));
        let batch = batch_after(transaction.head(), &[("a", Some("1"))]);
        transaction.commit(&batch).unwrap();
        assert_eq!(read_since(&store, Position::default()).0, ["a=1"]);
    });
}
