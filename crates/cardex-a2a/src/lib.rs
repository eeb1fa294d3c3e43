//! The A2A protocol, in and out: JSON-RPC, HTTP+JSON and gRPC at 1.0, and the first two at 0.3.
//!
//! Whatever arrives becomes one [`Request`] in the terms of 1.0, which a [`Handler`] answers with one [`Reply`].
//! [`call`] sends the same request over any [`Protocol`], so a relay is a handler that calls. Fields that this crate
//! does not know are kept wherever the binding has room for them, and a stream is passed on an event at a time.

mod binding;
pub mod card;
mod client;
mod error;
mod legacy;
mod model;
mod operation;
mod protocol;
mod request;
mod server;

pub use axum::body::Body;
pub use binding::frames::{EventBlock, EventBlocks, server_sent_events, whole_body};
pub use client::{Endpoint, Transport, call, notification, read_notification};
pub use error::{Error, ErrorKind, Result};
pub use model::*;
pub use operation::Operation;
pub use protocol::{Binding, Protocol};
pub use request::{Events, Outcome, Params, Reply, Request};
pub use server::{Handler, refusal, routes, serve};

/// The most bytes in one request, reply or event.
pub const MESSAGE_LIMIT: usize = 16 << 20;
