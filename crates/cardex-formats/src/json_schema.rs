//! Stored as it is.

use crate::format::Format;

pub(crate) struct JsonSchema;

impl Format for JsonSchema {}
