//! What the tests of several crates share.

pub mod cards;
pub mod model;
pub mod pgbouncer;
pub mod postgres;
pub mod process;
pub mod proxy;
pub mod receiver;
pub mod skills;
pub mod workers;

use std::time::{Duration, Instant};

/// Waits until something holds. The limit only ends a test that is failing, and measures nothing.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !holds() {
        assert!(Instant::now() < deadline, "it never came true that {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}
