//! Stored as it is.

use crate::format::Format;

pub(crate) struct Xml;

impl Format for Xml {}
