//! Who vouches for a version: the signers that are trusted, and what a group requires before it serves one.

mod requirements;
mod signers;

pub use requirements::Requirements;
pub use signers::Signer;
