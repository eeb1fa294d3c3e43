//! Reads and sets the rules of the registry, a group or an artifact.

use crate::change::Change;
use crate::records::{Artifact, GlobalRules, Group, SINGLE_ROW};
use crate::rules::{RuleType, Rules};
use crate::*;

#[derive(Clone, Debug)]
pub enum RuleScope {
    Global,
    Group(GroupId),
    Artifact(GroupId, ArtifactId),
}

#[derive(Clone, Debug)]
pub enum RuleEdit {
    /// The rule must not be set yet.
    Add(RuleType, String),
    /// The rule must be set already.
    Replace(RuleType, String),
    Remove(RuleType),
    RemoveAll,
}

impl Reader<'_> {
    /// The rules set right there. The global ones include the defaults from the settings.
    pub fn rules(&self, scope: &RuleScope) -> Result<Rules> {
        Ok(match scope {
            RuleScope::Global => {
                self.require(Action::Read, Resource::Registry)?;
                self.view.global_rules().clone().or(&self.view.settings().default_rules)
            }
            RuleScope::Group(id) => self.group(id)?.rules.clone(),
            RuleScope::Artifact(group, id) => self.artifact(group, id)?.artifact.rules.clone(),
        })
    }

    /// For each type, the nearest rule.
    pub fn rules_in_force(&self, entry: &ArtifactEntry) -> Rules {
        self.view.rules_in_force(&entry.scope.group, Some(&entry.artifact))
    }

    pub fn rule(&self, scope: &RuleScope, rule: RuleType) -> Result<String> {
        self.rules(scope)?.get(rule).map(str::to_owned).ok_or_else(|| not_set(rule))
    }
}

impl Catalog {
    /// Returns the rules as they then stand there.
    pub async fn edit_rules(&self, caller: &Caller, scope: RuleScope, edit: RuleEdit) -> Result<Rules> {
        self.write(caller, move |change| change.edit_rules(&scope, |rules, defaults| edit.apply(rules, defaults))).await
    }
}

impl Change<'_> {
    /// `edit` is handed the rules set there, and the defaults that show through them.
    pub(crate) fn edit_rules(
        &mut self,
        scope: &RuleScope,
        edit: impl FnOnce(&mut Rules, &Rules) -> Result<()>,
    ) -> Result<Rules> {
        let (view, reader) = (self.view, self.reader());
        let edited = |old: &Rules, defaults| {
            let mut rules = old.clone();
            edit(&mut rules, defaults).map(|()| rules)
        };

        let rules;
        match scope {
            RuleScope::Global => {
                reader.require(Action::Administer, Resource::Registry)?;
                rules = edited(view.global_rules(), &view.settings().default_rules)?;
                if rules != *view.global_rules() {
                    self.set_row(SINGLE_ROW, Some(GlobalRules(rules.clone())));
                }
                self.log("rules.set", "");
            }
            RuleScope::Group(id) => {
                reader.require(Action::Write, Resource::Group(id))?;
                if id.is_default() {
                    return Err(default_group_takes_no_rules());
                }
                let group = reader.group(id)?;
                rules = edited(&group.rules, Rules::NONE)?;
                self.update_group(group, Group { rules: rules.clone(), ..group.clone() });
                self.log("rules.set", id);
            }
            RuleScope::Artifact(group, id) => {
                let entry = self.writable(group, id)?;
                rules = edited(&entry.artifact.rules, Rules::NONE)?;
                self.update_artifact(
                    &entry.artifact,
                    Artifact { rules: rules.clone(), ..Artifact::clone(&entry.artifact) },
                );
                self.log("rules.set", entry.scope.name());
            }
        }
        self.log_detail(rules.iter().map(|(rule, config)| format!("{rule}={config}")).collect::<Vec<_>>().join(" "));
        Ok(rules)
    }
}

impl RuleEdit {
    fn apply(&self, rules: &mut Rules, defaults: &Rules) -> Result<()> {
        match *self {
            Self::Add(rule, _) if rules.get(rule).is_some() => {
                return Err(Error::already_exists(Thing::Rule, format_args!("the {rule} rule")));
            }
            Self::Replace(rule, _) | Self::Remove(rule) if rules.get(rule).or(defaults.get(rule)).is_none() => {
                return Err(not_set(rule));
            }
            Self::Remove(rule) if rules.get(rule).is_none() => {
                let message = format!("the {rule} rule comes from the server's settings; set it to NONE instead");
                return Err(Error::new(ErrorKind::DefaultRule, message));
            }
            Self::Add(rule, ref config) | Self::Replace(rule, ref config) => rules.set(rule, config)?,
            Self::Remove(rule) => rules.remove(rule),
            Self::RemoveAll => *rules = Rules::default(),
        }
        Ok(())
    }
}

pub(crate) fn default_group_takes_no_rules() -> Error {
    Error::new(ErrorKind::SystemOwned, "the default group takes no rules; set a global rule")
}

fn not_set(rule: RuleType) -> Error {
    Error::not_found(Thing::Rule, format_args!("{rule} rule set here"))
}
