//! The change stream: the log, as each caller may see it.

mod cursor;
mod event;
mod pages;
mod touched;
mod webhooks;

pub use cursor::Cursor;
pub use event::{Audit, EntryChange, Event, Filter, Kind};
pub use pages::Logged;
pub(crate) use pages::Pages;
pub(crate) use touched::Touching;
pub use webhooks::Webhook;
