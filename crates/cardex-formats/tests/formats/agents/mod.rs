//! Agent Cards, tools, models and prompts.
