//! Stored as it is.

use crate::format::Format;

pub(crate) struct AgentCard;

impl Format for AgentCard {}
