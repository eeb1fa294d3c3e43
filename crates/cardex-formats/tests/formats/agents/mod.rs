//! Agent Cards, tools, models and prompts.

mod card_changes;
mod card_reading;
mod card_validity;
mod models;
mod prompts;
mod properties;
mod rendering;
pub mod support;
mod syntax;
mod tools;
mod workflows;
