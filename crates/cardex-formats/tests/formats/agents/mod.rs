//! Agent Cards, tools, models and prompts.

mod card_changes;
mod card_reading;
mod card_validity;
mod support;
mod syntax;
