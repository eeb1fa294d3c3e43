//! Stored as it is.

use crate::format::Format;

pub(crate) struct Wsdl;

impl Format for Wsdl {}
