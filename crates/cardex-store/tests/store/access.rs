//! The audit trail and sessions.

use cardex_store::{AuditFilter, AuditRecord, Store};

use crate::{commit, on_both_databases};

#[test]
fn the_trail_is_filtered_by_whole_names_and_forgotten_by_age() {
    on_both_databases(|place| {
        let store = Store::open(&place.location).unwrap();
        let subjects = ["é/b@1", "é/b", "é/bc", "É/b", "%"];
        let records: Vec<_> = (1..)
            .zip(subjects)
            .map(|(at, subject)| AuditRecord::request(at, "author", "refused", subject.into(), String::new()))
            .collect();
        (0..2).for_each(|_| store.record_requests(&records).unwrap());
        let times = |filter: AuditFilter| {
            Vec::from_iter(store.requests(&filter, i64::MAX, 9).unwrap().iter().map(|record| record.at))
        };
        let about = |subject: &str| times(AuditFilter { subject: Some(subject.into()), ..AuditFilter::default() });
        assert_eq!([about("é/b"), about("é"), about("%")], [vec![2, 1], vec![3, 2, 1], vec![5]]);
        assert_eq!(
            times(AuditFilter {
                since: Some(2),
                until: Some(4),
                actor: Some("author".into()),
                ..AuditFilter::default()
            }),
            [3, 2]
        );
        store.forget_requests(4).unwrap();
        assert_eq!(times(AuditFilter::default()), [5, 4]);

        commit(&store, &[("a", Some("1"))]);
        let by_action = |action: &str| {
            store.changes(&AuditFilter { action: Some(action.into()), ..AuditFilter::default() }, i64::MAX, 9)
        };
        assert_eq!([by_action("put").unwrap().len(), by_action("pu").unwrap().len()], [1, 0]);
    });
}

#[test]
fn a_session_lasts_until_its_end_or_its_removal() {
    on_both_databases(|place| {
        let store = Store::open(&place.location).unwrap();
        store.put_session(&[1; 32], "author", 10, 0).unwrap();
        assert_eq!([9, 10].map(|now| store.session(&[1; 32], now).unwrap()), [Some(("author".into(), 10)), None]);
        store.remove_session(&[1; 32]).unwrap();
        assert_eq!(store.session(&[1; 32], 0).unwrap(), None);
    });
}
