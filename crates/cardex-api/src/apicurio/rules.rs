//! Rules, which work alike for the registry, a group and an artifact.

use cardex_catalog::Result;
use cardex_catalog::commands::{RuleEdit, RuleScope};
use cardex_catalog::rules::{RuleType, Rules};
use serde::Deserialize;
use serde_json::json;

use super::requests::{non_blank, required};
use super::{ARTIFACT, GROUP};
use crate::http::{Access, Call, Face, Response, reply};

pub(super) fn routes(face: &mut Face) {
    let places = [
        ("/admin", Access::Read, Access::Admin),
        (GROUP, Access::Read, Access::Write),
        (ARTIFACT, Access::Visible, Access::Write),
    ];
    for (place, read, write) in places {
        let (rules, rule) = (&format!("{place}/rules"), &format!("{place}/rules/{{ruleType}}"));
        face.get(rules, read, list);
        face.post(rules, write, create);
        face.delete(rules, write, delete_all);
        face.get(rule, read, get);
        face.put(rule, write, update);
        face.delete(rule, write, delete);
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Rule {
    rule_type: Option<String>,
    config: Option<String>,
}

async fn list(call: &Call<'_>) -> Result<Response> {
    reply::json(&call.reader().rules(&scope(call)?)?.iter().map(|(rule, _)| rule.name()).collect::<Vec<_>>())
}

async fn create(call: &Call<'_>) -> Result<Response> {
    let Rule { rule_type, config } = call.json().await?;
    edit(call, RuleEdit::Add(required(rule_type, "ruleType")?.parse()?, required(non_blank(config), "config")?))
        .await?;
    reply::no_content()
}

async fn delete_all(call: &Call<'_>) -> Result<Response> {
    edit(call, RuleEdit::RemoveAll).await?;
    reply::no_content()
}

async fn get(call: &Call<'_>) -> Result<Response> {
    let rule = call.param("ruleType")?;
    describe(rule, &call.reader().rule(&scope(call)?, rule)?)
}

async fn update(call: &Call<'_>) -> Result<Response> {
    let (rule, Rule { config, .. }) = (call.param("ruleType")?, call.json().await?);
    let rules = edit(call, RuleEdit::Replace(rule, required(non_blank(config), "config")?)).await?;
    describe(rule, rules.get(rule).unwrap_or_default())
}

async fn delete(call: &Call<'_>) -> Result<Response> {
    edit(call, RuleEdit::Remove(call.param("ruleType")?)).await?;
    reply::no_content()
}

async fn edit(call: &Call<'_>, edit: RuleEdit) -> Result<Rules> {
    call.catalog().edit_rules(&call.caller, scope(call)?, edit).await
}

fn describe(rule: RuleType, config: &str) -> Result<Response> {
    reply::json(&json!({"ruleType": rule.name(), "config": config}))
}

fn scope(call: &Call) -> Result<RuleScope> {
    if call.has_param("artifactId") {
        call.artifact_path().map(|(group, id)| RuleScope::Artifact(group, id))
    } else if call.has_param("groupId") {
        call.param("groupId").map(RuleScope::Group)
    } else {
        Ok(RuleScope::Global)
    }
}
