//! Indexes that are cheap to clone: a clone shares everything that is not changed afterwards.

mod dictionary;
mod id_set;
mod on_demand;
mod order;
mod pattern;
mod shelf;
mod slots;
mod terms;
mod text_column;
mod text_index;

pub(crate) use id_set::IdSet;
pub(crate) use pattern::Pattern;
pub(crate) use shelf::{Item, Shelf, SortKey};
pub(crate) use slots::Slots;
pub(crate) use terms::Term;
pub(crate) use text_column::Column;
