//! The JSON-RPC binding.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::{Json, to_text};
use crate::error::REFUSED;
use crate::{Error, ErrorKind, Operation, Protocol, Result};

#[derive(Deserialize)]
pub(crate) struct Envelope<'a> {
    jsonrpc: Option<compact_str::CompactString>,
    #[serde(default)]
    pub id: Value,
    method: Option<compact_str::CompactString>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
}

impl<'a> Envelope<'a> {
    pub fn read(body: &'a [u8]) -> Result<Self> {
        let invalid =
            |cause: &str| Error::new(ErrorKind::InvalidRequest, format!("this is no JSON-RPC request: {cause}"));
        if body.trim_ascii_start().starts_with(b"[") {
            return Err(invalid("A2A has no batches"));
        }
        let envelope: Self = serde_json::from_slice(body).map_err(|error| match error.is_data() {
            true => invalid(&error.to_string()),
            false => Error::new(ErrorKind::Parse, format!("the body is not JSON: {error}")),
        })?;
        match envelope.id {
            Value::Null | Value::Number(_) | Value::String(_) => Ok(envelope),
            _ => Err(invalid("id is neither a string nor a number")),
        }
    }

    /// The method's name tells the version too, since the two share none.
    pub fn operation(&self) -> Result<(Operation, Protocol)> {
        let (Some("2.0"), Some(method)) = (self.jsonrpc.as_deref(), self.method.as_deref()) else {
            return Err(Error::new(ErrorKind::InvalidRequest, r#"a request needs "jsonrpc": "2.0" and a method"#));
        };
        let unknown = || Error::new(ErrorKind::MethodNotFound, format!("A2A has no method '{method:.64}'"));
        let operation = Operation::of_method(method).ok_or_else(unknown)?;
        Ok((operation, if operation.name() == method { Protocol::JsonRpc } else { Protocol::JsonRpc03 }))
    }

    pub fn params(&self) -> Json<'a> {
        Json::Text(self.params.map_or("{}", RawValue::get).as_bytes())
    }
}

pub(crate) fn write_request(method: &str, params: &impl Serialize) -> Vec<u8> {
    #[derive(Serialize)]
    struct Call<'a, T> {
        jsonrpc: &'a str,
        id: u8,
        method: &'a str,
        params: T,
    }
    // HTTP pairs the reply with its request, so one id serves for all.
    to_text(&Call { jsonrpc: "2.0", id: 1, method, params })
}

pub(crate) fn write_result(id: &Value, result: &impl Serialize) -> Vec<u8> {
    #[derive(Serialize)]
    struct Success<'a, T> {
        jsonrpc: &'a str,
        id: &'a Value,
        result: T,
    }
    to_text(&Success { jsonrpc: "2.0", id, result })
}

pub(crate) fn write_error(id: &Value, error: &Error) -> Vec<u8> {
    let error = json!({"code": error.kind.codes().json_rpc, "message": error.message, "data": error.all_details()});
    to_text(&json!({"jsonrpc": "2.0", "id": id, "error": error}))
}

pub(crate) fn read_result(body: &[u8]) -> Result<Json<'_>> {
    #[derive(Deserialize)]
    struct Response<'a> {
        #[serde(borrow)]
        result: Option<&'a RawValue>,
        error: Option<Value>,
    }
    // The cause is left out, as it could quote whatever answers at the agent's address.
    let response: Response = serde_json::from_slice(body).map_err(|_| Error::bad_reply("it is not JSON-RPC"))?;
    match response.error {
        Some(error) => Err(read_error(&error).unwrap_or_else(|| Error::bad_reply("its error has no code"))),
        None => Ok(Json::Text(response.result.map_or("null", RawValue::get).as_bytes())),
    }
}

/// `None` unless it has a JSON-RPC code.
pub(crate) fn read_error(error: &Value) -> Option<Error> {
    let code = error["code"].as_i64()?;
    let kind = ErrorKind::find(|codes| codes.json_rpc == code && code != REFUSED).unwrap_or(ErrorKind::Other(code));
    Some(Error::received(kind, error["message"].as_str().unwrap_or_default(), &error["data"]))
}
