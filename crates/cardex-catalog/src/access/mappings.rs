//! Roles that the registry gives out itself, by the name of a user or an OAuth client.

use serde::{Deserialize, Serialize};

use super::check_name;
use crate::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RoleMapping {
    pub role: Role,
    pub display_name: Option<String>,
}

impl<'a> Reader<'a> {
    /// In order of principal.
    pub fn role_mappings(&self) -> Result<impl Iterator<Item = (&'a str, &'a RoleMapping)> + use<'a>> {
        self.require(Action::Administer, Resource::Registry)?;
        Ok(self.view.all_rows())
    }

    pub fn role_mapping(&self, principal: &str) -> Result<&'a RoleMapping> {
        self.require(Action::Administer, Resource::Registry)?;
        let missing = || Error::not_found(Thing::RoleMapping, format_args!("role mapping for '{principal}'"));
        self.view.row(principal).ok_or_else(missing)
    }
}

impl Catalog {
    pub async fn create_role_mapping(&self, caller: &Caller, principal: String, mapping: RoleMapping) -> Result<()> {
        self.administer(caller, move |change| {
            change.reader().require(Action::Administer, Resource::Registry)?;
            check_name(&principal)?;
            mapping.display_name.as_deref().filter(|name| !name.is_empty()).map(check_name).transpose()?;
            if change.view.row::<RoleMapping>(&principal).is_some() {
                return Err(Error::already_exists(Thing::RoleMapping, format_args!("a mapping for '{principal}'")));
            }
            change.log("role.set", &principal);
            change.log_detail(mapping.role.name());
            change.set_row(principal, Some(mapping));
            Ok(())
        })
        .await
    }

    /// `None` removes the mapping.
    pub async fn update_role_mapping(&self, caller: &Caller, principal: String, role: Option<Role>) -> Result<()> {
        self.administer(caller, move |change| {
            let old = change.reader().role_mapping(&principal)?;
            change.log("role.set", &principal);
            change.log_detail(role.map_or("none", Role::name));
            change.set_row(principal, role.map(|role| RoleMapping { role, ..old.clone() }));
            Ok(())
        })
        .await
    }
}
