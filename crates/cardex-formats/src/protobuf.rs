//! Stored as it is.

use crate::format::Format;

pub(crate) struct Protobuf;

impl Format for Protobuf {}
