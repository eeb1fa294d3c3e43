//! Leases and their fencing numbers.

use std::time::Duration;

use cardex_store::Error;

use super::*;

const LONG: Duration = Duration::from_secs(600);

#[test]
fn a_lease_has_one_holder_and_shuts_out_the_one_before() {
    on_both_databases(|place| {
        let store = Store::open(&place.location).unwrap();
        let first = store.acquire_lease("job", LONG).unwrap().unwrap();
        assert_eq!(store.acquire_lease("job", LONG).unwrap(), None);
        assert!(store.acquire_lease("another job", LONG).unwrap().is_some());

        store.renew_lease(&first, Duration::ZERO).unwrap();
        let second = store.acquire_lease("job", LONG).unwrap().unwrap();
        assert_eq!((first.fence, second.fence), (1, 2));
        assert!(matches!(store.renew_lease(&first, LONG), Err(Error::LeaseLost(_))));
        assert!(matches!(store.remove_lease(&first), Err(Error::LeaseLost(_))));
        assert_eq!(store.acquire_lease("job", LONG).unwrap(), None);

        store.remove_lease(&second).unwrap();
        assert!(store.acquire_lease("job", LONG).unwrap().is_some());
        assert!(matches!(store.renew_lease(&first, LONG), Err(Error::LeaseLost(_))));
    });
}
