//! Agents that run in this process.

use std::sync::Arc;

use cardex_a2a::{Reply, Request};
use cardex_catalog::VersionEntry;
use cardex_formats::ArtifactType;
use futures_util::future::BoxFuture;
use serde_json::Value;

use super::CallContext;

/// Stands for every entry of one type. The pipeline governs a call to one as it does any other, and finds them for a
/// skill by the `Skill` keys of their descriptions.
pub trait Hosted: Send + Sync {
    fn artifact_type(&self) -> ArtifactType;

    /// An Agent Card of A2A 1.0. The gateway sets its interfaces and security.
    fn card<'a>(&'a self, entry: &'a Arc<VersionEntry>) -> BoxFuture<'a, cardex_catalog::Result<Value>>;

    /// It keeps each caller's tasks from the others by itself. `context.hops` counts this call already.
    fn handle<'a>(
        &'a self,
        entry: &'a Arc<VersionEntry>,
        context: &'a CallContext,
        request: Request,
    ) -> BoxFuture<'a, cardex_a2a::Result<Reply>>;
}
