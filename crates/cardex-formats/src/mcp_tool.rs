//! Stored as it is.

use crate::format::Format;

pub(crate) struct McpTool;

impl Format for McpTool {}
