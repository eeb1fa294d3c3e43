//! Agent Cards, tools, models and prompts.

mod syntax;
