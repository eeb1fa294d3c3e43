//! Who vouches for a version: the signers that are trusted, reviewers, and what a group requires of them.

mod gate;
mod requirements;
mod review;
mod signature;
mod signers;
mod verify;

pub use requirements::Requirements;
pub use review::{Decision, Review, Verdict};
pub use signature::{Check, SignatureReport, SignatureState};
pub use signers::Signer;
pub use verify::KeySets;
pub(crate) use verify::Keyring;
