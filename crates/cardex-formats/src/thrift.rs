//! Stored as it is.

use crate::format::Format;

pub(crate) struct Thrift;

impl Format for Thrift {}
