//! Long work on borrowed data, on a thread that serves requests.

use tokio::runtime::{Handle, RuntimeFlavor};

/// The work cannot move to another thread, so the thread's other tasks do. That takes a runtime with several.
pub fn aside_if<T>(is_long: bool, work: impl FnOnce() -> T) -> T {
    let has_several =
        || Handle::try_current().is_ok_and(|runtime| runtime.runtime_flavor() == RuntimeFlavor::MultiThread);
    if is_long && has_several() { tokio::task::block_in_place(work) } else { work() }
}
