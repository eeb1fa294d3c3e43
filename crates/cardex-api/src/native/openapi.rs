//! Adds a route and its description in one step, so that `/api/v1/openapi.json` cannot fall behind.

use bytes::Bytes;
use cardex_catalog::Result;
use futures_util::future::BoxFuture;
use http::Method;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Value, json};

use super::{BASE, ProblemDetails};
use crate::http::{Access, Call, Face, Handler, Response, reply};

pub(super) struct Api<'a> {
    face: Face<'a>,
    paths: Value,
    schemas: SchemaGenerator,
}

/// The description of one route.
pub(super) struct Operation<'a> {
    json: &'a mut Value,
    schemas: &'a mut SchemaGenerator,
}

struct Document(Bytes);

impl<'a> Api<'a> {
    pub fn new(face: Face<'a>) -> Self {
        let settings =
            SchemaSettings::draft2020_12().with(|settings| settings.definitions_path = "/components/schemas".into());
        Self { face, paths: json!({}), schemas: settings.into_generator() }
    }

    pub fn add(
        &mut self,
        method: Method,
        path: &str,
        access: Access,
        handler: impl for<'c> Handler<'c> + 'static,
    ) -> Operation<'_> {
        let in_path = path.split('/').filter_map(|segment| segment.strip_prefix('{')?.strip_suffix('}'));
        let parameters: Vec<_> = in_path
            .map(|name| json!({"name": name, "in": "path", "required": true, "schema": {"type": "string"}}))
            .collect();
        let error = json!({"application/problem+json": {"schema": self.schemas.subschema_for::<ProblemDetails>()}});
        let json = &mut self.paths[path][method.as_str().to_lowercase()];
        *json = json!({"parameters": parameters, "responses": {"default": {"description": "Refused or failed", "content": error}}});
        self.face.add(method, path, access, handler);
        Operation { json, schemas: &mut self.schemas }
    }

    pub fn finish(mut self) {
        let document = json!({
            "openapi": "3.1.0",
            "info": {"title": "Cardex", "version": env!("CARGO_PKG_VERSION")},
            "servers": [{"url": BASE}],
            "paths": self.paths,
            "components": {"schemas": self.schemas.take_definitions(true)},
        });
        self.face.get("/openapi.json", Access::Open, Document(document.to_string().into()));
    }
}

impl Operation<'_> {
    pub fn named(self, id: &str, summary: &str) -> Self {
        self.json["operationId"] = id.into();
        self.json["summary"] = summary.into();
        self
    }

    /// A query parameter. One that may be repeated is a `Vec`.
    pub fn query<T: JsonSchema>(self, name: &str, description: &str) -> Self {
        let parameter = json!({"name": name, "in": "query", "description": description, "schema": self.schemas.subschema_for::<T>()});
        self.json["parameters"].as_array_mut().expect("it was made a list").push(parameter);
        self
    }

    /// The body is a document, as it is.
    pub fn takes_content(self) -> Self {
        self.json["requestBody"] = json!({"required": true, "content": {"*/*": {}}});
        self
    }

    pub fn takes<T: JsonSchema>(self) -> Self {
        let content = json!({reply::JSON: {"schema": self.schemas.subschema_for::<T>()}});
        self.json["requestBody"] = json!({"required": true, "content": content});
        self
    }

    pub fn returns_nothing(self) {
        self.json["responses"]["204"] = json!({"description": "Done"});
    }

    /// Server-sent events, the data of each of which is a `T`.
    pub fn streams<T: JsonSchema>(self) {
        let data = json!({"contentMediaType": reply::JSON, "contentSchema": self.schemas.subschema_for::<T>()});
        let content = json!({"text/event-stream": {"schema": {"type": "object", "properties": {"data": data}}}});
        self.json["responses"]["200"] = json!({"description": "A stream", "content": content});
    }

    pub fn returns<T: JsonSchema>(self) {
        let content = json!({reply::JSON: {"schema": self.schemas.subschema_for::<T>()}});
        self.json["responses"]["200"] = json!({"description": "Done", "content": content});
    }
}

impl<'a> Handler<'a> for Document {
    fn handle(&self, _: &'a Call<'a>) -> BoxFuture<'a, Result<Response>> {
        Box::pin(std::future::ready(Ok(reply::bytes(reply::JSON, self.0.clone()))))
    }
}
