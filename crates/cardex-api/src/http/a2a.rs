//! Puts an A2A handler in the route table, so that each binding has its routes and words the server's own refusals.

use cardex_a2a::Protocol;
use cardex_catalog::{Error, Result};
use cardex_runtime::calls::in_protocol;

use super::routes::Render;
use super::{Access, Call, Handler, Response, Routes};
use crate::Settings;

/// The protocols that have paths below a base; the one route of JSON-RPC serves both its versions.
/// The paths of gRPC are at the root, where only one handler can have them.
pub(crate) const BELOW_A_BASE: [Protocol; 3] = [Protocol::JsonRpc, Protocol::Rest, Protocol::Rest03];

/// Adds the routes of some protocols below `base`, which may have parameters. The handler goes on to [`serve`].
pub(crate) fn mount(
    routes: &mut Routes,
    base: &'static str,
    protocols: &[Protocol],
    handler: impl for<'a> Handler<'a> + Copy + 'static,
) {
    for &protocol in protocols {
        let mut face = routes.face(base, render(protocol));
        for (method, path) in cardex_a2a::routes(protocol) {
            // What a caller needs depends on the operation, so the handler decides.
            face.add(method, &path, Access::Visible, handler);
        }
    }
}

pub(crate) async fn serve(call: &Call<'_>, base: &str, handler: &impl cardex_a2a::Handler) -> Result<Response> {
    let path = call.head.uri.path();
    let below = path.match_indices('/').nth(base.matches('/').count()).map_or("", |(start, _)| &path[start..]);
    Ok(cardex_a2a::serve(handler, call.head, below, call.bytes().await?).await)
}

fn render(protocol: Protocol) -> Render {
    fn refusal(protocol: Protocol, error: &Error) -> Response {
        cardex_a2a::refusal(protocol, &in_protocol(error.clone()))
    }
    match protocol {
        Protocol::JsonRpc | Protocol::JsonRpc03 => |error, _: &Settings| refusal(Protocol::JsonRpc, error),
        Protocol::Rest => |error, _| refusal(Protocol::Rest, error),
        Protocol::Rest03 => |error, _| refusal(Protocol::Rest03, error),
        Protocol::Grpc => |error, _| refusal(Protocol::Grpc, error),
    }
}
