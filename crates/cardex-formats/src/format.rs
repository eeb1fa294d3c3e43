//! What each artifact type provides.

use crate::{Comparison, Description, Document, Problem, Unreadable};

/// All that one reading of a document yields.
#[derive(Clone, Debug, Default)]
pub struct Analysis {
    pub description: Description,
    /// Equal for documents that differ only in layout. `None` where the bytes are their own canonical form.
    pub canonical: Option<Vec<u8>>,
    /// Everything that the FULL level objects to.
    pub problems: Vec<Problem>,
    /// The names by which the document refers to other documents.
    pub reference_names: Vec<String>,
}

pub(crate) trait Format: Sync {
    /// Whether a document of unstated type is one of these.
    fn detects(&self, _document: &Document) -> bool {
        false
    }

    fn analyze(&self, _document: &Document) -> Result<Analysis, Unreadable> {
        Ok(Analysis::default())
    }

    /// `None` if the type has no compatibility checker.
    fn compare(&self, _older: &Document, _newer: &Document) -> Option<Result<Comparison, Unreadable>> {
        None
    }

    /// The document with what it refers to written into it. `None` if the type cannot do that.
    fn dereference(&self, _document: &Document) -> Option<Result<Vec<u8>, Unreadable>> {
        None
    }

    /// The document with each reference name replaced by its address. `None` if the type cannot do that.
    fn rewrite(&self, _document: &Document, _addresses: &[(&str, &str)]) -> Option<Result<Vec<u8>, Unreadable>> {
        None
    }
}
