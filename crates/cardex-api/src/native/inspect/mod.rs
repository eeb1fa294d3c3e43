//! An entry as a person looks at it: whole, file by file, beside another version, and before it is published.

mod dependencies;
mod details;
mod difference;
mod files;
mod markdown;
mod rehearsal;
mod side_by_side;

use std::sync::Arc;

use cardex_catalog::{Result, VersionEntry};

pub(super) use self::files::readable;
use super::Api;
use crate::http::Call;

pub(super) fn routes(api: &mut Api) {
    dependencies::routes(api);
    details::routes(api);
    difference::routes(api);
    files::routes(api);
    markdown::routes(api);
    rehearsal::routes(api);
}

/// The version of the path's entry that a query parameter names, or else the latest.
fn served<'c>(call: &'c Call, parameter: &str) -> Result<&'c Arc<VersionEntry>> {
    call.reader().served_version(&call.entry_name(parameter)?.into())
}
