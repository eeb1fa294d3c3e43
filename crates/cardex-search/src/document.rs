//! What is indexed.

use std::borrow::Cow;

#[derive(Clone, Debug, Default)]
pub struct Document<'a> {
    /// A query that is one of these, but for case and punctuation, finds the document first.
    pub names: Vec<Cow<'a, str>>,
    /// Its own text first, and then that of each part. Each has a vector.
    pub passages: Vec<Passage<'a>>,
    /// More text that it is found by, but that says little of its meaning.
    pub keywords: Vec<&'a str>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Passage<'a> {
    pub name: &'a str,
    /// The most telling first, since a model reads only the start.
    pub texts: Vec<&'a str>,
}

impl<'a> Passage<'a> {
    pub(crate) fn name_and_texts(&self) -> impl Iterator<Item = &'a str> {
        [self.name].into_iter().chain(self.texts.iter().copied())
    }
}
