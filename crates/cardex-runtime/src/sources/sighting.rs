//! What a sync learns in passing of whether an agent or an MCP server answers.

use std::sync::Arc;
use std::time::Duration;

use cardex_catalog::ArtifactEntry;

use crate::outbound::Failure;

/// How long the card or the tools took to come, or why they did not.
pub type Sighting = Result<Duration, Failure>;

/// It is told of each read of an entry whose source is first-hand, on the replica that made it, so that such an entry
/// needs no probe of its own. It must not block.
pub type Witness = Arc<dyn Fn(&ArtifactEntry, Sighting) + Send + Sync>;
