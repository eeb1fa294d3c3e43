//! The web UI.

pub(crate) fn routes(_: &mut crate::http::Routes) {}
