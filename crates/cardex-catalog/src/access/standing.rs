//! What a caller amounts to in one view.

use super::caller::Proof;
use super::{ApiKey, Caller, Identity, Role, RoleMapping};
use crate::{GroupId, View};

#[derive(Clone, Copy)]
pub(crate) struct Standing<'a> {
    pub(super) signed_in: bool,
    pub(super) role: Option<Role>,
    /// The only groups in which any of this counts.
    pub(super) limit: Option<&'a [GroupId]>,
}

impl<'a> Standing<'a> {
    pub fn of(caller: &Caller, view: &'a View) -> Self {
        let (signed_in, role, limit) = match &caller.proof {
            Proof::Anonymous => (false, None, None),
            Proof::Unrestricted => (true, Some(Role::Admin), None),
            Proof::Identity(identity) => (true, identity.role.max(mapped_role(&caller.name, identity, view)), None),
            Proof::Key(id) => match view.row::<ApiKey>(id).filter(|key| key.is_valid()) {
                Some(key) => (true, key.role, Some(&*key.groups).filter(|groups| !groups.is_empty())),
                None => (false, None, None),
            },
        };
        let settings = view.settings();
        let reads = settings.anonymous_read || (signed_in && settings.authenticated_read);
        Self { signed_in, role: role.max(reads.then_some(Role::Reader)), limit }
    }
}

fn mapped_role(name: &str, identity: &Identity, view: &View) -> Option<Role> {
    let names = [name].into_iter().chain(identity.client.as_deref()).filter(|_| identity.mapped);
    names.into_iter().find_map(|name| view.row::<RoleMapping>(name)).map(|mapping| mapping.role)
}
