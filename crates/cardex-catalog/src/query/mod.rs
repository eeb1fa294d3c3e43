//! Lists and searches. Filters and what the caller may see are sets to intersect, so counts are exact.

mod candidates;
mod discovery;
mod labels;
mod ranked;
mod search;
mod servers;

pub use candidates::Candidates;
pub use discovery::Discovery;
pub use labels::LabelFilter;
pub use ranked::{Ranked, Ranking};
pub use search::Search;
pub use servers::{NamedServer, ServerQuery};

pub use crate::index::{Column, Fact, Pattern};
pub use crate::view::Release;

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
    /// [`crate::ArtifactEntry::title`], in any case.
    Title,
    /// [`crate::ArtifactEntry::own_title`], in any case.
    OwnTitle,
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
    pub(crate) const ALL: [Self; 10] = [
        Self::GroupId,
        Self::ArtifactId,
        Self::ArtifactType,
        Self::Name,
        Self::Title,
        Self::OwnTitle,
        Self::Version,
        Self::GlobalId,
        Self::CreatedOn,
        Self::ModifiedOn,
    ];
}
