//! Cardex.

pub mod leases;
mod stop;

pub use stop::Stop;
