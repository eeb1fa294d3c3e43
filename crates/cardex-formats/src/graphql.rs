//! Stored as it is.

use crate::format::Format;

pub(crate) struct GraphQl;

impl Format for GraphQl {}
