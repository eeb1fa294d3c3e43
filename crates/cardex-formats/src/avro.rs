//! Stored as it is.

use crate::format::Format;

pub(crate) struct Avro;

impl Format for Avro {}
