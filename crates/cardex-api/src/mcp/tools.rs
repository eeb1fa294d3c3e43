//! The list of tools. Whatever goes wrong inside one is its result, so that the model can put it right.

use std::sync::LazyLock;

use cardex_catalog::{Error, Result, Thing};
use cardex_runtime::skills::{Operation, Outcome, Request, refusal_text};
use futures_util::future::BoxFuture;
use schemars::schema_for;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value, json};

use super::{Named, Output, call_agent, starts_sign_in};
use crate::http::{Call, reply};

static TOOLS: LazyLock<Vec<Tool>> = LazyLock::new(|| {
    vec![
        Tool::of(Operation::Search, "Search the registry"),
        Tool::of(Operation::Get, "Read an entry"),
        Tool::of(Operation::Publish, "Publish a document"),
        Tool::of(Operation::Validate, "Validate a document"),
        Tool::of(Operation::Compare, "Compare two versions"),
        Tool::of(Operation::Render, "Render a prompt template"),
        Tool::call_agent(),
    ]
});

struct Tool {
    /// Its item in `tools/list`.
    definition: Value,
    run: Box<Run>,
}

/// Readable text, and the data that the output schema describes.
pub(super) type Answer = (String, Box<RawValue>);
type Run = dyn for<'a> Fn(&'a Call<'a>, Map<String, Value>) -> BoxFuture<'a, Result<Answer>> + Send + Sync;

impl Tool {
    fn of(operation: Operation, title: &str) -> Self {
        let hints = json!({
            "readOnlyHint": operation.only_reads(),
            "destructiveHint": operation == Operation::Delete,
            "idempotentHint": true,
            "openWorldHint": false,
        });
        let definition =
            definition(operation.name(), title, [operation.input_schema(), operation.output_schema()], hints);
        Self {
            definition,
            run: Box::new(move |call, arguments| Box::pin(run(call, Request::new(operation, arguments)))),
        }
    }

    /// What an agent does with a message is not known here, so the hints promise nothing.
    fn call_agent() -> Self {
        let hints =
            json!({"readOnlyHint": false, "destructiveHint": true, "idempotentHint": false, "openWorldHint": true});
        let schemas = [schema_for!(call_agent::Arguments), schema_for!(call_agent::Answer)].map(Value::from);
        let definition = definition("call_agent", "Call an agent", schemas, hints);
        Self { definition, run: Box::new(|call, arguments| Box::pin(call_agent::run(call, arguments))) }
    }
}

fn definition(name: &str, title: &str, [mut input, output]: [Value; 2], mut hints: Value) -> Value {
    let description = input.as_object_mut().and_then(|schema| schema.shift_remove("description"));
    hints["title"] = title.into();
    json!({
        "name": name,
        "title": title,
        "description": description,
        "inputSchema": input,
        "outputSchema": output,
        "annotations": hints,
    })
}

async fn run(call: &Call<'_>, request: Request) -> Result<Answer> {
    match request.run(call.catalog(), &call.caller).await? {
        Outcome::Done(answer) => Ok((answer.to_string(), to_raw_value(&answer).map_err(Error::internal)?)),
        Outcome::Missing(missing) => {
            Err(Error::bad_request(format!("{} Call again with `{}`.", missing.question, missing.fields.join("`, `"))))
        }
    }
}

pub(super) fn list() -> Value {
    json!({"tools": TOOLS.iter().map(|tool| &tool.definition).collect::<Vec<_>>()})
}

pub(super) async fn call(call: &Call<'_>, params: Value) -> Result<Output> {
    let Named { name, arguments } = Named::of(params)?;
    let tool = TOOLS.iter().find(|tool| tool.definition["name"] == name);
    let tool = tool.ok_or_else(|| Error::not_found(Thing::Other, format_args!("tool '{name:.80}'")))?;
    let output = |text: String, data: Option<_>| Output {
        members: json!({"content": [{"type": "text", "text": text}], "isError": data.is_none()}),
        structured_content: data,
    };
    match (tool.run)(call, arguments.unwrap_or_default()).await {
        Ok((text, data)) => Ok(output(text, Some(data))),
        Err(error) if starts_sign_in(call, &error) => Err(error),
        Err(error) => {
            // The reply is a 200, so the dispatcher cannot tell that a right was missing.
            call.app.audit.observe(call, None, reply::status(error.kind));
            Ok(output(refusal_text(&error), None))
        }
    }
}
