//! Stored as it is.

use crate::format::Format;

pub(crate) struct Xsd;

impl Format for Xsd {}
