//! Authentication: from a request's credentials to a [`cardex_catalog::Caller`].

mod schemes;
mod settings;

pub(crate) use schemes::{security_requirements, security_schemes};
pub use settings::AuthSettings;
