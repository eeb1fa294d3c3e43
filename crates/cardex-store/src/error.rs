//! Why the store could not do something.

use std::path::PathBuf;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("another Cardex process is using the data folder {}; stop it, or choose another folder with --data", .0.display())]
    FolderInUse(PathBuf),
    #[error("cannot use the data folder {}: {cause}", path.display())]
    Folder { path: PathBuf, cause: std::io::Error },
    #[error(
        "the stored data has format {found}, but this Cardex reads formats up to {supported}; run a newer Cardex on it"
    )]
    NewerFormat { found: i64, supported: i64 },
    #[error("the database URL is not valid: {0}")]
    BadUrl(String),
    #[error("another process has taken over '{0}'")]
    LeaseLost(String),
    #[error("cannot copy the data: {0}")]
    CannotCopy(String),
    /// Nothing was changed.
    #[error("the database is busy: {0}")]
    Busy(String),
    /// Nothing was changed.
    #[error("the database failed: {0}")]
    Database(String),
    /// The commit was sent and no answer came; [`crate::Store::holds`] finds out what became of it.
    #[error("the database did not confirm the commit: {0}")]
    Unconfirmed(String),
}
