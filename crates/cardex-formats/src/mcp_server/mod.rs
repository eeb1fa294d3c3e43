//! An MCP server: its `server.json`, its tools, or both in one document.

mod compare;
mod listing;
mod validate;

use serde_json::{Value, json};

pub use self::listing::Listing;
pub use self::validate::{is_one_version, is_registry_name};
use crate::format::Format;
use crate::manifest::index::{Keys, links};
use crate::manifest::lenient::Lenient;
use crate::manifest::{self, shape};
use crate::{
    Analysis, Comparison, Description, Document, Interface, KeyKind, Part, Problem, Unreadable, endpoint, syntax,
};

const MAX_BYTES: usize = 4 << 20;

/// A document of the type `MCP_SERVER`, in whichever shape it was published.
#[derive(Clone, Debug, Default)]
pub struct Server {
    /// An object, with any tools under `tools`.
    root: Value,
    /// The members that lead to the tools in the published document.
    tools_at: &'static [&'static str],
}

impl Server {
    pub fn read(bytes: &[u8]) -> Result<Self, Unreadable> {
        if bytes.len() > MAX_BYTES {
            return Err(Unreadable::Limit(format!("the MCP server has {} bytes, and the limit is 4 MiB", bytes.len())));
        }
        let refuse = |message: String| Err(Unreadable::Syntax(Problem::new("", message).at(1, 1)));
        let (root, tools_at): (_, &[_]) = match syntax::json(&syntax::text(bytes)?)? {
            tools @ Value::Array(_) => (json!({"tools": tools}), &[]),
            mut reply if reply["result"].get("tools").is_some() => {
                (json!({"tools": reply["result"]["tools"].take()}), &["result", "tools"])
            }
            reply if reply.get("jsonrpc").is_some() => {
                return refuse("the JSON-RPC reply has no 'result.tools'".into());
            }
            object @ Value::Object(_) => (object, &["tools"]),
            other => {
                let kind = shape::kind_of(&other);
                return refuse(format!(
                    "an MCP server must be an object or a list of tools, but the content is {kind}"
                ));
            }
        };
        Ok(Self { root, tools_at })
    }

    /// The name and version of a valid `server.json`, or else all that keeps it from being one.
    pub fn identity(&self) -> Result<(&str, &str), Vec<Problem>> {
        let problems = validate::problems(self, true);
        let identity = self.root["name"].as_str().zip(self.root["version"].as_str());
        identity.filter(|_| problems.is_empty()).ok_or(problems)
    }

    /// An object with any tools under `tools`, unless nothing could be read.
    pub fn document(&self) -> &Value {
        &self.root
    }

    /// The tools that have a name, each as `tools/list` gives it.
    pub fn tools(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.root["tools"].items().iter().filter_map(|tool| Some((tool["name"].filled()?, tool)))
    }

    /// Its `remotes` and then its `interfaces`. Streamable HTTP is the binding `JSONRPC`, and the old transport `SSE`.
    fn interfaces(&self) -> Vec<Interface> {
        let remote = |remote: &Value| {
            let is_sse = remote["type"] == "sse" || remote.field("transportType") == "sse";
            Some(Interface {
                url: remote["url"].filled()?.into(),
                protocol_binding: if is_sse { "SSE" } else { "JSONRPC" }.into(),
                protocol_version: "".into(),
                tenant: None,
            })
        };
        self.root["remotes"].items().iter().filter_map(remote).chain(endpoint::interfaces(&self.root)).collect()
    }

    /// The identifier of each package, under the present key or that of early drafts.
    fn packages(&self) -> impl Iterator<Item = &str> {
        self.root["packages"].items().iter().filter_map(|each| each["identifier"].filled().or(each["name"].filled()))
    }

    /// A tool list, or a server that is known by its interfaces, need not be one.
    fn is_server_json(&self) -> bool {
        let has = |name: &&str| self.root.get(name).is_some();
        ["$schema", "remotes", "packages"].iter().any(has) || !["tools", "interfaces"].iter().any(has)
    }

    fn describe(&self) -> Description {
        let (root, interfaces) = (&self.root, self.interfaces());
        let keys = Keys::new()
            .with(KeyKind::RegistryName, root["name"].as_str().filter(|name| is_registry_name(name)))
            .with(KeyKind::Tool, self.tools().map(|(name, _)| name))
            .with(KeyKind::Package, self.packages())
            .with(KeyKind::Url, endpoint::urls(&interfaces))
            .finish();
        Description {
            name: root["name"].label(),
            title: root["title"].label(),
            text: root["description"].filled().map(Into::into),
            version: root["version"].label().or_else(|| root.field("versionDetail")["version"].label()),
            parts: self.tools().map(part).collect(),
            links: links(root),
            interfaces,
            keys,
            ..Description::default()
        }
    }
}

fn part<'a>((id, tool): (&'a str, &'a Value)) -> Part<'a> {
    let name = tool["title"].filled().or(tool["annotations"]["title"].filled()).unwrap_or_default();
    Part { id, name, description: tool["description"].as_str().unwrap_or_default(), ..Part::default() }
}

pub(crate) struct McpServer;

impl Format for McpServer {
    fn detects(&self, document: &Document) -> bool {
        let clues = ["\"tools\"", "\"inputSchema\"", "\"packages\"", "\"remotes\"", "modelcontextprotocol.io"];
        manifest::detects(document, &clues, syntax::json, |root| {
            let has = |name: &&str| root.get(name).is_some();
            if ["skills", "capabilities", "supportedInterfaces", "templateId", "modelId"].iter().any(has) {
                return false;
            }
            let lists_tools = |list: &Value| list[0]["name"].is_string() && list[0]["inputSchema"].is_object();
            let schema = root["$schema"].as_str().unwrap_or_default();
            [root, &root["tools"], &root["result"]["tools"]].into_iter().any(lists_tools)
                || (root["tools"].is_array() && has(&"interfaces"))
                || (schema.contains("modelcontextprotocol.io") && schema.contains("/server"))
                || (has(&"name") && (root["packages"][0].is_object() || root["remotes"][0].is_object()))
        })
    }

    fn analyze(&self, document: &Document) -> Result<Analysis, Unreadable> {
        let server = Server::read(document.bytes)?;
        let (description, problems) = (server.describe(), validate::problems(&server, server.is_server_json()));
        let canonical = Some(syntax::canonical_json(server.root));
        Ok(Analysis { description, problems, canonical, ..Analysis::default() })
    }

    fn compare(&self, older: &Document, newer: &Document) -> Option<Result<Comparison, Unreadable>> {
        Some(manifest::compare(Server::read(older.bytes), Server::read(newer.bytes), compare::servers))
    }
}
