//! What a format is handed.

/// A document's bytes as they were published, with everything that it refers to.
#[derive(Clone, Copy, Debug)]
pub struct Document<'a> {
    pub bytes: &'a [u8],
    /// The publisher's word for the syntax. It is a hint: people label YAML as JSON and the reverse.
    pub media_type: &'a str,
    /// Every document reached through references, directly or not, each name once.
    pub references: &'a [Referenced<'a>],
}

/// A referenced document, under the name by which content refers to it.
#[derive(Clone, Copy, Debug)]
pub struct Referenced<'a> {
    pub name: &'a str,
    pub bytes: &'a [u8],
    pub media_type: &'a str,
}

impl<'a> Document<'a> {
    /// A document that refers to nothing.
    pub fn new(bytes: &'a [u8], media_type: &'a str) -> Self {
        Self { bytes, media_type, references: &[] }
    }
}
