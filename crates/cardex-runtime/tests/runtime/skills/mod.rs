//! The registry's own operations, and a terse way to run them.

mod conversations;
mod operations;
mod reading;

use cardex_catalog::{Caller, Catalog, Result};
use cardex_runtime::skills::{Input, Missing, Outcome, Request, Skill};
use cardex_store::{Location, Store};
use serde_json::{Value, json};
use tempfile::TempDir;

struct Registry {
    catalog: Catalog,
    caller: Caller,
    _folder: TempDir,
}

impl Registry {
    async fn open() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(&Location::Folder(folder.path().into())).unwrap();
        let catalog = Catalog::open(store, Default::default()).await.unwrap();
        Self { catalog, caller: Caller::UNRESTRICTED, _folder: folder }
    }

    async fn send(&self, input: Input) -> Result<Outcome> {
        Request::read(input)?.run(&self.catalog, &self.caller).await
    }

    /// The question goes through JSON, as it does when a task is stored.
    async fn reply(&self, missing: Missing, input: Input) -> Result<Outcome> {
        let stored: Missing = serde_json::from_value(json!(missing)).unwrap();
        stored.supply(input)?.run(&self.catalog, &self.caller).await
    }

    async fn ask(&self, arguments: Value) -> Value {
        done(self.send(data(arguments)).await).0
    }

    async fn publish(&self, entry: &str, content: Value) {
        self.ask(json!({"operation": "publish", "entry": entry, "content": content})).await;
    }
}

fn text(text: &str) -> Input {
    Input { text: text.into(), ..Input::default() }
}

fn data(data: Value) -> Input {
    Input { data: vec![data], ..Input::default() }
}

fn to(skill: Skill, input: Input) -> Input {
    Input { skill: Some(skill), ..input }
}

#[track_caller]
fn done(outcome: Result<Outcome>) -> (Value, String) {
    match outcome {
        Ok(Outcome::Done(answer)) => (json!(answer), answer.to_string()),
        other => panic!("{other:?}"),
    }
}

#[track_caller]
fn lacks(outcome: Result<Outcome>, fields: &[&str]) -> Missing {
    match outcome {
        Ok(Outcome::Missing(missing)) if missing.fields == fields => missing,
        other => panic!("{other:?}"),
    }
}

#[track_caller]
fn refused(outcome: Result<Outcome>, cause: &str) {
    let said = cardex_runtime::skills::refusal_text(&outcome.unwrap_err());
    assert!(said.contains(cause), "{said}");
}

fn greeting() -> Value {
    json!({
        "templateId": "greeting",
        "template": "Greet {{name}} {{times}} times{{#if loud}}!{{/if}}",
        "variables": {
            "name": {"type": "string", "required": true},
            "times": {"type": "integer", "required": true, "maximum": 5},
            "loud": {"type": "boolean"},
        },
    })
}
