//! Stored as it is.

use crate::format::Format;

pub(crate) struct OpenApi;

impl Format for OpenApi {}
