//! Stored as it is.

use crate::format::Format;

pub(crate) struct PromptTemplate;

impl Format for PromptTemplate {}
