//! Stored as it is.

use crate::format::Format;

pub(crate) struct ModelSchema;

impl Format for ModelSchema {}
