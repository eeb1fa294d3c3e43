//! An entry as a person looks at it.

pub(super) fn routes(_: &mut super::Api) {}
