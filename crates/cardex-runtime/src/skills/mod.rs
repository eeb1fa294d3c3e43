//! What the registry does as an A2A agent and as an MCP server, under the caller's own rights and in neither protocol.
//!
//! A [`Request`] comes from arguments ([`Request::new`]) or from the parts of a message ([`Request::read`]).
//! Running it gives an [`Answer`], says what is [`Missing`], or is refused with the catalog's error.

pub mod answers;
pub mod arguments;
mod checks;
mod entries;
mod facets;
mod message;
mod operation;
mod plain;
mod prompts;
mod request;
mod search;
mod skill;
mod text;

pub use answers::Answer;
pub use message::{File, Input};
pub use operation::Operation;
pub(crate) use prompts::render_prompt;
pub use request::{Missing, Outcome, Request};
pub use search::{Match, search};
pub use skill::Skill;
pub use text::refusal_text;
