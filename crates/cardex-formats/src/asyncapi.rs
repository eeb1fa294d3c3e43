//! Stored as it is.

use crate::format::Format;

pub(crate) struct AsyncApi;

impl Format for AsyncApi {}
