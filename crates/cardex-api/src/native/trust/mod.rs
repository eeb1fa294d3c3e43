//! Whether entries are up, who signed them, and who approved them.

use super::Api;

pub(super) fn routes(_: &mut Api) {}
