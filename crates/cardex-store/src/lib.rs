//! Cardex.
