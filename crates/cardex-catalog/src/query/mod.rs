//! Lists and searches. Filters and what the caller may see are sets to intersect, so counts are exact.

mod discovery;
mod labels;
mod listing;
mod narrowing;
mod ranked;
mod search;
mod servers;

pub use discovery::Discovery;
pub use labels::LabelFilter;
pub use ranked::{Candidates, Ranked, Ranking};
pub use search::Search;
pub use servers::{NamedServer, Release, ServerQuery};

#[derive(Clone, Copy, Debug)]
pub struct Paging {
    pub offset: usize,
    pub limit: usize,
    /// `None` is the order of creation.
    pub sort_by: Option<SortBy>,
    pub descending: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SortBy {
    GroupId,
    ArtifactId,
    ArtifactType,
    Name,
    Version,
    GlobalId,
    CreatedOn,
    ModifiedOn,
}

#[derive(Debug)]
pub struct Page<T> {
    /// How many match in all.
    pub count: usize,
    pub items: Vec<T>,
}

impl Paging {
    pub const ALL: Self = Self { offset: 0, limit: usize::MAX, sort_by: None, descending: false };

    pub fn newest_first(offset: usize, limit: usize) -> Self {
        Self { offset, limit, sort_by: None, descending: true }
    }
}

impl SortBy {
    pub(crate) const ALL: [Self; 8] = [
        Self::GroupId,
        Self::ArtifactId,
        Self::ArtifactType,
        Self::Name,
        Self::Version,
        Self::GlobalId,
        Self::CreatedOn,
        Self::ModifiedOn,
    ];
}
