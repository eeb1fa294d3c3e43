//! Which calls a control is for: its targets, and the variables of its condition.

use std::collections::BTreeMap;

use cardex_formats::condition::{Condition, Mention};
use cardex_formats::{Position, Problem};
use serde_json::{Value, json};

use super::Terms;
use crate::{EntryName, Error, Reader, Result, Role, Scope, VersionEntry};

const ANY: &str = "*";
/// Each variable, with the fields that it has if those are fixed.
const VARIABLES: [(&str, &[&str]); 6] = [
    ("caller", &["name", "role", "teams", "client"]),
    ("target", &["group", "id", "version", "type", "owner", "skills"]),
    ("labels", &[]),
    ("skill", &[]),
    ("tool", &[]),
    ("operation", &[]),
];

/// Whether any of the patterns names the entry, or there are none.
pub fn covers(targets: &[String], scope: &Scope) -> bool {
    let names = |pattern: &String| {
        parse(pattern).is_some_and(|EntryName { group, artifact, .. }| {
            (*group == *ANY || group == scope.group) && (*artifact == *ANY || artifact == scope.id)
        })
    };
    targets.is_empty() || targets.iter().any(names)
}

/// What a condition is told of a call by this reader.
pub fn variables(reader: Reader, target: &VersionEntry, operation: &str, skill: &str, tool: &str) -> Value {
    let (scope, version, identity) = (&target.scope, &target.version, reader.caller.identity());
    let of_entry = reader.view.artifact(&scope.group, &scope.id).map(|entry| &entry.artifact.metadata.labels);
    let labels: BTreeMap<_, _> = version.metadata.labels.iter().chain(of_entry.into_iter().flatten()).collect();
    json!({
        "caller": {
            "name": reader.caller.name,
            "role": reader.role().map_or("none", Role::name),
            "teams": identity.map_or(&[][..], |identity| &identity.teams),
            "client": identity.and_then(|identity| identity.client.as_deref()).unwrap_or_default(),
        },
        "target": {
            "group": scope.group,
            "id": scope.id,
            "version": version.id,
            "type": scope.artifact_type,
            "owner": scope.owner,
            "skills": version.content.description.parts.iter().map(|part| part.id).collect::<Vec<_>>(),
        },
        "labels": labels,
        "skill": skill,
        "tool": tool,
        "operation": operation,
    })
}

pub(super) fn check(terms: &impl Terms) -> Result<()> {
    let are_valid = terms.targets().iter().all(|pattern| parse(pattern).is_some());
    super::require(are_valid, "a target is GROUP/ID without a version, where either half may be '*'")?;
    let Some(source) = terms.when() else { return Ok(()) };
    let compiled = Condition::compile(source);
    compiled.and_then(|condition| condition.mentions().iter().try_for_each(check_mention)).map_err(|problem| {
        let place = |Position { line, column }| format!(" at line {line}, column {column}");
        let message =
            format!("its condition is faulty{}: {}", problem.position.map(place).unwrap_or_default(), problem.message);
        Error::bad_request(message).with_problems(vec![Problem { path: "/when".into(), ..problem }])
    })
}

/// A misspelt name would fail, and so deny, on every call.
fn check_mention(Mention { path, position }: &Mention) -> Result<(), Problem> {
    let message = match (VARIABLES.iter().find(|(name, _)| *name == path[0]), path.get(1)) {
        (None, _) => {
            format!("there is no variable '{}'; there are {}", path[0], VARIABLES.map(|each| each.0).join(", "))
        }
        (Some((name, fields @ [_, ..])), Some(field)) if !fields.contains(&field.as_str()) => {
            format!("{name} has no field '{field}'; it has {}", fields.join(", "))
        }
        _ => return Ok(()),
    };
    Err(Problem::new("", message).at(position.line, position.column))
}

/// A bare name is refused, since it could be taken for a group or for an id.
fn parse(pattern: &str) -> Option<EntryName> {
    let is_whole = |half: &str| half == ANY || !half.contains(ANY);
    let name: EntryName =
        if pattern == ANY { "*/*" } else { Some(pattern).filter(|it| it.contains('/'))? }.parse().ok()?;
    (name.version.is_none() && is_whole(&name.group) && is_whole(&name.artifact)).then_some(name)
}
