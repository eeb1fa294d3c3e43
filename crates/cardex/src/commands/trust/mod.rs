//! The commands about whether entries are up, who signed them, and who approved them.

mod health;
mod review;
mod sign;
mod signers;
mod verify;

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use cardex_formats::signature::PublicKey;
pub use health::Health;
pub use review::Review;
pub use sign::Sign;
pub use signers::Trust;
pub use verify::Verify;

use crate::documents::Loaded;

fn public_keys(path: &Path) -> Result<Vec<PublicKey>> {
    let keys = PublicKey::read_all(&Loaded::file(path)?.bytes).map_err(|cause| anyhow!(cause));
    keys.with_context(|| format!("cannot use {}", path.display()))
}
