//! The threads that a model runs on. Each run has one: sharing so small a job wastes more than it saves.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use rten::ThreadPool;

/// Background work runs as any other for one part in this many of the time, so that a busy machine cannot starve it.
const SHARE: u32 = 20;
/// How much of that share can be saved up, so that a few new entries never wait.
const SAVINGS: Duration = Duration::from_secs(1);

pub(super) type Lane = Arc<ThreadPool>;

#[derive(Default)]
pub(super) struct Lanes {
    unused: Mutex<Vec<Lane>>,
    /// It runs only when no other thread wants to.
    lowest: OnceLock<Lane>,
    /// When background work will have earned the share that it has had.
    earned_at: Mutex<Option<Instant>>,
}

impl Lanes {
    pub fn at_once<T>(&self, work: impl FnOnce(&Lane) -> T) -> T {
        let lane = locked(&self.unused).pop().unwrap_or_else(new_lane);
        let output = work(&lane);
        locked(&self.unused).push(lane);
        output
    }

    pub fn in_background<T>(&self, work: impl FnOnce(&Lane) -> T) -> T {
        let began = Instant::now();
        let earned_at = locked(&self.earned_at).map_or(began, |at| at.max(began));
        if earned_at > began + SAVINGS * SHARE {
            return work(self.lowest.get_or_init(lowest_lane));
        }
        let output = self.at_once(work);
        *locked(&self.earned_at) = Some(earned_at + began.elapsed() * SHARE);
        output
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn new_lane() -> Lane {
    Arc::new(ThreadPool::with_num_threads(1))
}

fn lowest_lane() -> Lane {
    let lane = new_lane();
    if let Err(error) = lane.run(yield_to_everyone) {
        tracing::debug!(%error, "cannot lower the priority of embedding");
    }
    lane
}

/// Unlike a high nice value, this policy gives up the core the moment that another thread wakes.
#[cfg(target_os = "linux")]
fn yield_to_everyone() -> Result<(), thread_priority::Error> {
    use thread_priority::*;
    let idle = ThreadSchedulePolicy::Normal(NormalThreadSchedulePolicy::Idle);
    set_thread_priority_and_policy(thread_native_id(), ThreadPriority::Min, idle)
}

#[cfg(not(target_os = "linux"))]
fn yield_to_everyone() -> Result<(), thread_priority::Error> {
    thread_priority::set_current_thread_priority(thread_priority::ThreadPriority::Min)
}
