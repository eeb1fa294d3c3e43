//! Serves a handler on every binding and version. The HTTP server and its routing are the host's.

mod read;
mod write;

use axum::body::Body;
use bytes::Bytes;
use http::request::Parts;
use http::{Method, Response};

use crate::binding::{grpc, rest};
use crate::operation::NAMES;
use crate::{Binding, Error, ErrorKind, Protocol, Reply, Request, Result};
use write::Writer;

/// Reading a body over this size would hold up the other requests of its thread.
const INLINE_BYTES: usize = 64 << 10;

/// An agent, or a relay to one. A host makes one for each request, which so knows its caller and its path.
pub trait Handler: Sync {
    /// The outcome must be the operation's own. `protocol` is what the client spoke.
    fn handle(&self, request: Request, protocol: Protocol) -> impl Future<Output = Result<Reply>> + Send;
}

/// The methods and paths to route to [`serve`]: below the agent's address, and for gRPC from the root.
/// Each parameter is in braces and fills a segment.
pub fn routes(protocol: Protocol) -> Vec<(Method, String)> {
    let mut routes = Vec::new();
    for names in NAMES {
        let more = match protocol.binding() {
            Binding::JsonRpc => vec![(Method::POST, String::new())],
            Binding::Grpc => vec![(Method::POST, format!("{}{}", grpc::SERVICE, names.current))],
            Binding::Rest => {
                let path = rest::template(names.operation, protocol).replace("/tasks/{id}", "/tasks/{taskId}");
                let path = path.split_once("}:").map_or(path.clone(), |(start, _)| format!("{start}}}"));
                rest::methods(names.operation).map(|method| (method, path.clone())).collect()
            }
        };
        for route in more {
            if !routes.contains(&route) {
                routes.push(route);
            }
        }
    }
    routes
}

/// Answers one HTTP request. `path` is what is left of its path below the agent's address.
pub async fn serve(handler: &impl Handler, head: &Parts, path: &str, body: Bytes) -> Response<Body> {
    let (writer, request) = if body.len() <= INLINE_BYTES {
        read::request(head, path, &body)
    } else {
        let (head, owned_path) = (head.clone(), path.to_owned());
        let read = tokio::task::spawn_blocking(move || read::request(&head, &owned_path, &body)).await;
        let failed = |_| (Writer::new(read::protocol_at(path)), Err(Error::new(ErrorKind::Internal, "reading failed")));
        read.unwrap_or_else(failed)
    };
    let request = match request {
        Ok(request) => request,
        Err(error) => return writer.refuse(&error),
    };
    let operation = request.params.operation();
    match handler.handle(request, writer.protocol).await {
        Ok(reply) => writer.reply(operation, reply),
        Err(error) => writer.refuse(&error),
    }
}

/// Words an error that arose before the request was read, such as a failed sign-in.
pub fn refusal(protocol: Protocol, error: &Error) -> Response<Body> {
    Writer::new(protocol).refuse(error)
}
