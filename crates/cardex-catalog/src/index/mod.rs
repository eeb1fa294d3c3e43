//! Indexes that are cheap to clone: a clone shares everything that is not changed afterwards.

mod dictionary;
mod id_set;
mod numbering;
mod on_demand;
mod order;
mod pattern;
mod shelf;
mod slots;
mod sort_key;
mod terms;
mod text_column;
mod text_index;
mod vocabulary;

pub use dictionary::Fact;
pub(crate) use id_set::IdSet;
pub use pattern::Pattern;
pub(crate) use shelf::{Item, Shelf};
pub(crate) use slots::Slots;
pub(crate) use sort_key::{Folded, SortKey};
pub(crate) use terms::Term;
pub use text_column::Column;

/// What is only in `before`, and what is only in `after`.
fn difference<T: Ord + Clone>(mut before: Vec<T>, mut after: Vec<T>) -> (Vec<T>, Vec<T>) {
    if before.is_empty() || after.is_empty() {
        return (before, after);
    }
    before.sort_unstable();
    after.sort_unstable();
    let only =
        |these: &[T], others: &[T]| these.iter().filter(|one| others.binary_search(one).is_err()).cloned().collect();
    (only(&before, &after), only(&after, &before))
}
