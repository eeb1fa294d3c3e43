//! `kill -9` under load.

use std::sync::Mutex;

use rand::prelude::*;

use crate::checks::{self, Snapshot};
use crate::harness::*;

/// Writes from several threads, kills the server after `count` acknowledgements, and returns all of them.
fn write_until_killed(replica: &Replica, group: &str, count: usize) -> Vec<String> {
    let acknowledged = Mutex::new(Vec::new());
    together(6, |writer| {
        for number in 0.. {
            let (entry, version) = (format!("{group}/a{writer}-{}", number / 2), (1 + number % 2).to_string());
            let reply = replica.publish(&entry, &version);
            if reply.status == 0 {
                return;
            }
            reply.ok();
            let mut all = acknowledged.lock().unwrap();
            all.push(format!("{entry}@{version}"));
            if all.len() == count {
                // The others go on writing while the signal is on its way.
                drop(all);
                replica.server.signal("KILL").unwrap();
            }
        }
    });
    acknowledged.into_inner().unwrap()
}

fn kill_again_and_again(site: Site) {
    let (mut random, mut acknowledged, mut replica) = (StdRng::seed_from_u64(seed()), Vec::new(), site.start());
    let rounds = size(4, 100);
    for round in 0..rounds {
        let (group, count) = (format!("round-{round}"), random.random_range(1..30));
        let written = write_until_killed(&replica, &group, count);
        assert!(written.len() >= count);
        drop(replica);
        replica = site.start();
        let snapshot = Snapshot::matching(&replica, &format!("groupId={group}"));
        checks::no_acknowledged_write_is_lost(&written, &snapshot).unwrap();
        checks::no_change_is_half_written(&replica, &snapshot).unwrap();
        acknowledged.extend(written);
    }
    checks::all_is_well(&replica, &acknowledged);
    println!(
        "{rounds} kills: {} writes acknowledged, {} stored",
        acknowledged.len(),
        Snapshot::of(&replica).versions.len()
    );
}

#[test]
fn nothing_is_lost_or_half_written_on_sqlite() {
    kill_again_and_again(Site::sqlite());
}

#[test]
fn nothing_is_lost_or_half_written_on_postgres() {
    Site::postgres().into_iter().for_each(kill_again_and_again);
}
