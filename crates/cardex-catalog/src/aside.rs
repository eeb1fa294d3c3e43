//! Long work on borrowed data, on a thread that serves requests.

use tokio::runtime::{Handle, RuntimeFlavor};

/// The work cannot move to another thread, so the thread's other tasks do. That takes a runtime with several.
pub fn aside<T>(work: impl FnOnce() -> T) -> T {
    match Handle::try_current().map(|runtime| runtime.runtime_flavor()) {
        Ok(RuntimeFlavor::MultiThread) => tokio::task::block_in_place(work),
        _ => work(),
    }
}
