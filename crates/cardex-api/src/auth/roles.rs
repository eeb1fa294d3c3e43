//! Turns what a mechanism learnt of a user into a caller with a role.

use cardex_catalog::access::{Identity, check_name};
use cardex_catalog::{Caller, Result, Role};

use super::refused;
use super::settings::{AuthSettings, OverrideBy, RoleSource};
use crate::http::Call;

#[derive(Default)]
pub(super) struct Claimed<'a> {
    pub name: &'a str,
    pub display_name: Option<&'a str>,
    pub role_names: Vec<&'a str>,
    pub teams: Vec<&'a str>,
    pub client: Option<&'a str>,
    /// The values of the claim that `auth.admin_override.claim` names.
    pub override_claim: Vec<String>,
    /// The role that the mechanism vouches for.
    pub least: Option<Role>,
}

impl<'a> Claimed<'a> {
    /// For a mechanism whose groups are both role names and teams.
    pub fn in_groups(name: &'a str, groups: impl IntoIterator<Item = &'a str>) -> Self {
        let teams: Vec<_> = groups.into_iter().collect();
        Self { name, role_names: teams.clone(), teams, ..Self::default() }
    }

    pub fn caller(self, settings: &AuthSettings) -> Result<Caller> {
        // Nobody takes a workload's grants by choosing its name.
        let is_free = |name: &&str| name.split_once(':').is_none_or(|(start, _)| !settings.issuers.contains_key(start));
        if check_name(self.name).is_err() || !is_free(&self.name) {
            return Err(refused("the name that the sign-in gives cannot be used"));
        }
        let roles = &settings.roles;
        let stated = match roles.source {
            RoleSource::Token => highest(&self.role_names, [&roles.admin, &roles.developer, &roles.reader]),
            RoleSource::Kubernetes => {
                highest(&self.teams, [&roles.kubernetes_admin, &roles.kubernetes_developer, &roles.kubernetes_reader])
            }
            RoleSource::Application | RoleSource::Header => None,
        };
        let others =
            [(!roles.required).then_some(Role::Developer), self.is_made_admin(settings).then_some(Role::Admin)];
        let identity = Identity {
            display_name: self.display_name.map(str::to_owned),
            role: others.into_iter().fold(stated.max(self.least), Option::max),
            teams: self.teams.into_iter().filter(is_free).map(Into::into).collect(),
            mapped: roles.source == RoleSource::Application,
            client: self.client.filter(is_free).map(Into::into),
        };
        Ok(Caller::signed_in(self.name, identity))
    }

    fn is_made_admin(&self, settings: &AuthSettings) -> bool {
        let rule = &settings.admin_override;
        rule.enabled
            && match rule.by {
                OverrideBy::Role => rule.role.iter().any(|role| self.role_names.contains(&role.as_str())),
                OverrideBy::Claim => self.override_claim.contains(&rule.claim_value),
                OverrideBy::User => self.name == rule.user,
            }
    }
}

/// The user that a trusted proxy names. From any other address the headers count for nothing.
pub(super) fn from_proxy(call: &Call) -> Result<Option<Caller>> {
    let settings = &call.app.settings.auth;
    let proxy = &settings.proxy;
    let name = match from_trusted(call, &proxy.user_header)[..] {
        [] | [""] => return Ok(None),
        [name] => name,
        _ => return Err(refused("the proxy names more than one user")),
    };
    let claimed = Claimed {
        display_name: from_trusted(call, &proxy.email_header).pop(),
        least: proxy.trust_authorization.then_some(Role::Developer),
        ..Claimed::in_groups(name, listed(call, &proxy.groups_header))
    };
    claimed.caller(settings).map(Some)
}

/// Adds the role that a trusted proxy states.
pub(super) fn with_header_role(call: &Call, caller: Caller) -> Caller {
    let roles = &call.app.settings.auth.roles;
    let role = highest(&listed(call, &roles.header), [&roles.admin, &roles.developer, &roles.reader]);
    match caller.identity() {
        Some(identity) if role > identity.role => {
            Caller::signed_in(&caller.name, Identity { role, ..identity.clone() })
        }
        _ => caller,
    }
}

fn from_trusted<'a>(call: &Call<'a>, header: &str) -> Vec<&'a str> {
    let values = call.head.headers.get_all(header).into_iter().filter(|_| call.is_from_trusted_proxy());
    values.map(|value| std::str::from_utf8(value.as_bytes()).unwrap_or_default().trim()).collect()
}

fn listed<'a>(call: &Call<'a>, header: &str) -> Vec<&'a str> {
    let items = from_trusted(call, header).into_iter().flat_map(|list| list.split(','));
    items.map(str::trim).filter(|item| !item.is_empty()).collect()
}

/// `names` holds those of an admin, a developer and a reader.
fn highest(held: &[&str], names: [&Vec<String>; 3]) -> Option<Role> {
    let mut roles = [Role::Admin, Role::Developer, Role::Reader].into_iter().zip(names);
    roles.find(|(_, names)| names.iter().any(|name| held.contains(&name.as_str()))).map(|(role, _)| role)
}
