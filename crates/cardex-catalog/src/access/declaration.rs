//! Rules, grants and the controls on calls as a file states them, and making the catalog agree with it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Grants;
use crate::change::Change;
use crate::commands::{RuleScope, default_group_takes_no_rules};
use crate::governance::{Credential, Inspection, Policy, Quota, Ruling, Terms};
use crate::records::{Group, Metadata};
use crate::rules::{RuleType, Rules};
use crate::*;

const GROUP_LIMIT: usize = 1000;

/// What it states replaces what is there, and what it leaves out stays.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Declaration {
    /// The global rules.
    #[schemars(with = "Option<BTreeMap<String, String>>")]
    pub rules: Option<Rules>,
    pub groups: BTreeMap<String, DeclaredGroup>,
    /// By id. Here and in the next three, `null` removes one.
    pub policies: BTreeMap<String, Option<Policy>>,
    pub quotas: BTreeMap<String, Option<Quota>>,
    pub inspections: BTreeMap<String, Option<Inspection>>,
    pub credentials: BTreeMap<String, Option<Credential>>,
}

/// A group that is missing is created, or else whoever came first would own it.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct DeclaredGroup {
    #[schemars(with = "Option<BTreeMap<String, String>>")]
    pub rules: Option<Rules>,
    pub grants: Option<Grants>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Difference {
    /// None for the registry as a whole.
    pub group: Option<String>,
    /// `group`, or such as `rule:VALIDITY`, `user:release-bot`, `team:ops` or `policy:no-deletes`.
    pub item: String,
    pub old: Option<String>,
    pub new: Option<String>,
}

/// One change, with one audit record.
#[derive(Clone)]
enum Step {
    GlobalRules(Rules),
    Group(GroupId, DeclaredGroup),
    Control(Ruling),
}

impl Declaration {
    pub fn of_grants(group: GroupId, grants: Grants) -> Self {
        let groups = [(group.to_string(), DeclaredGroup { rules: None, grants: Some(grants) })].into();
        Self { groups, ..Self::default() }
    }

    fn steps(self, reader: Reader) -> Result<Vec<Step>> {
        if self.groups.len() > GROUP_LIMIT {
            return Err(Error::new(ErrorKind::TooLarge, format!("a declaration takes at most {GROUP_LIMIT} groups")));
        }
        let groups = self.groups.into_iter().map(|(id, group)| {
            group.grants.as_ref().map(Grants::check).transpose()?;
            Ok(Step::Group(id.parse()?, group))
        });
        // A credential comes into force after what guards its use.
        let controls = (rulings(reader, self.policies).chain(rulings(reader, self.quotas)))
            .chain(rulings(reader, self.inspections))
            .chain(rulings(reader, self.credentials));
        self.rules.map(Step::GlobalRules).map(Ok).into_iter().chain(groups).chain(controls).collect()
    }
}

/// Only an admin's conditions are compiled.
fn rulings<T: Terms>(reader: Reader, declared: BTreeMap<String, Option<T>>) -> impl Iterator<Item = Result<Step>> {
    declared.into_iter().map(move |(id, terms)| {
        reader.require(Action::Administer, Resource::Registry)?;
        Ruling::new(id, terms).map(Step::Control)
    })
}

impl Catalog {
    /// Tries all of it before it changes anything. Applying it again changes nothing more.
    pub async fn apply(&self, caller: &Caller, declaration: Declaration, dry_run: bool) -> Result<Vec<Difference>> {
        let (view, planner) = (self.fresh_view().await?, caller.clone());
        let plan = move || -> Result<Vec<_>> {
            let try_out = |step: Step| Ok((step.clone().take(&mut Change::new(&view, &planner))?, step));
            declaration.steps(view.reader(&planner))?.into_iter().map(try_out).collect()
        };
        let mut differences = Vec::new();
        for (planned, step) in tokio::task::spawn_blocking(plan).await?? {
            differences.extend(match dry_run || planned.is_empty() {
                true => planned,
                false => self.administer(caller, |change| step.take(change)).await?,
            });
        }
        Ok(differences)
    }
}

impl Step {
    fn take(self, change: &mut Change) -> Result<Vec<Difference>> {
        let differences = match self {
            Self::Control(ruling) => return ruling.take(change).map(Vec::from_iter),
            Self::Group(id, declared) => change.declare_group(&id, declared)?,
            Self::GlobalRules(new) => {
                let differences = compare_rules(None, change.view.global_rules(), &new);
                change.edit_rules(&RuleScope::Global, |rules, _| {
                    *rules = new;
                    Ok(())
                })?;
                differences
            }
        };
        // Access can be given and taken even while the catalog is read-only.
        let is_grant =
            |difference: &Difference| ["user:", "team:"].iter().any(|kind| difference.item.starts_with(kind));
        if !differences.iter().all(is_grant) {
            change.view.settings().require_writable()?;
        }
        let set =
            |difference: &Difference| format!("{}={}", difference.item, difference.new.as_deref().unwrap_or("none"));
        change.log_detail(differences.iter().map(set).collect::<Vec<_>>().join(" "));
        Ok(differences)
    }
}

impl Change<'_> {
    fn declare_group(&mut self, id: &GroupId, declared: DeclaredGroup) -> Result<Vec<Difference>> {
        let old = self.view.group(id);
        let is_new = old.is_none() && !id.is_default();
        let action = if declared.grants.is_some() && !is_new { Action::Administer } else { Action::Write };
        self.reader().require(action, Resource::Group(id))?;
        if id.is_default() && declared.rules.is_some() {
            return Err(default_group_takes_no_rules());
        }
        let old_rules = old.map_or(Rules::NONE, |group| &group.rules);
        let rules = declared.rules.unwrap_or_else(|| old_rules.clone());
        let mut differences =
            Vec::from_iter(is_new.then(|| Difference::of(Some(id), "group".into(), None, Some("created"))).flatten());
        differences.extend(compare_rules(Some(id), old_rules, &rules));
        if let Some(old) = old {
            self.update_group(old, Group { rules, ..Group::clone(old) });
        } else if is_new {
            let group = Group { rules, ..self.new_group(id.clone(), Metadata::default()) };
            self.put_group(group);
        }
        differences.extend(declared.grants.iter().flat_map(|grants| self.set_grants(id, grants)));
        self.log(if is_new { "group.create" } else { "group.apply" }, id);
        Ok(differences)
    }
}

impl Difference {
    /// `None` if the two are the same.
    pub(crate) fn of(group: Option<&GroupId>, item: String, old: Option<&str>, new: Option<&str>) -> Option<Self> {
        (old != new).then(|| Self {
            group: group.map(ToString::to_string),
            item,
            old: old.map(Into::into),
            new: new.map(Into::into),
        })
    }
}

fn compare_rules(group: Option<&GroupId>, old: &Rules, new: &Rules) -> Vec<Difference> {
    let compare = |rule| Difference::of(group, format!("rule:{rule}"), old.get(rule), new.get(rule));
    RuleType::ALL.into_iter().filter_map(compare).collect()
}
