//! Turns any route into requests about one entry. A new face needs nothing here to be walked; to be reached in depth,
//! it adds a line to [`kind_for`], [`Entry::parameter`] or [`Entry::bodies`].

use cardex_api::RouteInfo;
use cardex_catalog::Digest;
use cardex_testkit::cards::card;
use cardex_testkit::skills::{server, skill};
use reqwest::Method;
use serde_json::{Value, json};

use super::{Person, on_loopback};
use crate::harness::{Reply, V3};

/// It stands in the content and the metadata of every entry, and in no request that the walks send.
pub const MARKER: &str = "m4rk3r";
/// Every entry is found by it.
pub const WORD: &str = "zebra";
pub const KINDS: [Kind; 4] = [Kind::Agent, Kind::Server, Kind::Skill, Kind::Schema];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Agent,
    Server,
    Skill,
    Schema,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub kind: Kind,
    pub group: String,
    pub id: String,
    global_id: String,
    content_id: String,
    hash: String,
}

/// The kind of entry that a route serves.
pub fn kind_for(route: &RouteInfo) -> Kind {
    let kinds = [
        ("/v0", Kind::Server),
        ("/gateway/mcp/", Kind::Server),
        ("/mcp-servers/", Kind::Server),
        ("/mcpServers", Kind::Server),
        ("/agent-skills/", Kind::Skill),
        ("{location}/skills", Kind::Skill),
        ("/schemas/", Kind::Schema),
    ];
    kinds.into_iter().find(|(part, _)| route.path.contains(part)).map_or(Kind::Agent, |(_, kind)| kind)
}

impl Entry {
    /// Publishes version 1.0.0, on a branch and under a rule.
    pub async fn publish(owner: &Person<'_>, kind: Kind, group: &str, visibility: &str) -> Self {
        let id = format!("{WORD}-{kind:?}-{visibility}").to_lowercase();
        let mut entry = Self { id, ..Self::absent(kind, group) };
        let content = entry.content("1.0.0", MARKER);
        let labels = format!("label=apicurio.agent.visibility={visibility}&label={MARKER}={MARKER}");
        let path = format!("/api/v1/groups/{group}/entries?id={}&version=1.0.0&{labels}", entry.id);
        Reply::to(owner.request(Method::POST, &path).body(content.clone())).await.ok();
        let path = entry.path();
        owner.post(&format!("{path}/branches"), json!({"branchId": "stable", "versions": ["1.0.0"]})).await.ok();
        owner.post(&format!("{path}/rules"), json!({"ruleType": "VALIDITY", "config": "NONE"})).await.expect(204);
        let version = owner.get(&format!("{path}/versions/1.0.0")).await.ok();
        (entry.global_id, entry.content_id) = (version["globalId"].to_string(), version["contentId"].to_string());
        entry.hash = Digest::of(&[content.as_bytes()]).to_string();
        entry
    }

    pub fn absent(kind: Kind, group: &str) -> Self {
        let (global_id, content_id, hash) = ("987654321".into(), "987654321".into(), "ab".repeat(32));
        Self { kind, group: group.into(), id: format!("{WORD}-is-absent"), global_id, content_id, hash }
    }

    pub fn path(&self) -> String {
        format!("{V3}/groups/{}/artifacts/{}", self.group, self.id)
    }

    /// A reply about this entry, as it would read for `other`.
    pub fn renamed(&self, route: &RouteInfo, text: &str, other: &Self) -> String {
        let by_number =
            [("{globalId}", &self.global_id, &other.global_id), ("{contentId}", &self.content_id, &other.content_id)];
        let mut text = text.replace(&self.id, &other.id).replace(&self.hash, &other.hash);
        for (_, ours, theirs) in by_number.into_iter().filter(|(name, ..)| route.path.contains(name)) {
            text = text.replace(&format!("id {ours}"), &format!("id {theirs}"));
        }
        text
    }

    /// The route's path with each parameter filled in.
    pub fn fill(&self, route: &RouteInfo) -> String {
        let mut parts = route.path.split(['{', '}']);
        let mut path = String::new();
        while let Some(text) = parts.next() {
            path.extend([text.to_owned()].into_iter().chain(parts.next().map(|name| self.parameter(name))));
        }
        path
    }

    /// For a path, or for an argument of an MCP tool.
    pub fn parameter(&self, name: &str) -> String {
        match name.trim_start_matches('*') {
            "groupId" | "group" | "project" => self.group.clone(),
            "artifactId" | "id" | "service" | "agent" => self.id.clone(),
            "entry" => format!("{}/{}", self.group, self.id),
            "serverName" => format!("{}%2F{}", self.group, self.id),
            "identifier" => format!("urn:air:cardex.localhost:{}:{}", self.group, self.id),
            "version" | "versionExpression" => "1.0.0".into(),
            "globalId" => self.global_id.clone(),
            "contentId" => self.content_id.clone(),
            "contentHash" => self.hash.clone(),
            "content" => self.content("2.0.0", "new"),
            "branchId" => "stable".into(),
            "ruleType" => "VALIDITY".into(),
            "location" => "global".into(),
            "propertyName" => "apicurio.semver.branching.coerce".into(),
            _ => WORD.into(),
        }
    }

    /// One request for each. The first is what the route takes, where it is known.
    pub fn bodies(&self, route: &RouteInfo) -> Vec<String> {
        if route.method.is_safe() || route.method == Method::DELETE {
            return vec![String::new()];
        }
        let document = self.content("2.0.0", "new");
        let content = json!({"content": document, "contentType": "application/json"});
        let body = match route.path.rsplit(['/', ':']).next().unwrap_or_default() {
            "entries" | "compare" | "publish" => return vec![document],
            _ if route.path.contains("/search/") => return vec![document],
            "a2a" => return self.messages(),
            "groups" => json!({"groupId": format!("{}-too", self.group)}),
            "artifacts" => json!({"artifactId": "another", "firstVersion": {"content": content}}),
            "versions" if route.path.contains("/branches/") => json!({"version": "1.0.0", "versions": ["1.0.0"]}),
            "versions" => json!({"content": content}),
            "content" => content,
            "branches" => json!({"branchId": "next"}),
            "rules" => json!({"ruleType": "INTEGRITY", "config": "NONE"}),
            "{ruleType}" => json!({"ruleType": "VALIDITY", "config": "SYNTAX_ONLY"}),
            "state" => json!({"state": "DEPRECATED"}),
            "status" => json!({"status": "deprecated"}),
            "comments" | "{commentId}" | "{propertyName}" => json!({"value": "false"}),
            "keys" => json!({"name": "another"}),
            "grants" => json!({"users": {"another": "reader"}}),
            "apply" => json!({"groups": {&self.group: {"grants": {"users": {"another": "reader"}}}}}),
            "roleMappings" | "{principalId}" => json!({"principalId": WORD, "role": "READ_ONLY"}),
            "search" => json!({"query": {"text": WORD}}),
            "explore" => {
                json!({"resultType": {"facets": [{"field": "type"}, {"field": "tags"}, {"field": "capabilities"}]}})
            }
            "searchAgents" | "searchMcpServers" => json!({"searchString": WORD}),
            _ => json!({"description": "changed"}),
        };
        vec![body.to_string()]
    }

    /// A call of each tool in an MCP `tools/list`, with its required arguments.
    pub fn tool_calls(&self, tools: &Value) -> Vec<String> {
        let call = |tool: &Value| {
            let schema = &tool["inputSchema"];
            let names = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
            let optional =
                ["query", "groupId", "artifactId"].into_iter().filter(|name| schema["properties"].get(name).is_some());
            let arguments: Value = names.chain(optional).map(|name| (name, self.parameter(name))).collect();
            json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool["name"], "arguments": arguments}})
        };
        tools["result"]["tools"].as_array().unwrap().iter().map(|tool| call(tool).to_string()).collect()
    }

    /// For the registry's own agent.
    fn messages(&self) -> Vec<String> {
        let entry = self.parameter("entry");
        let send = |text: String| {
            let message =
                json!({"kind": "message", "messageId": "1", "role": "user", "parts": [{"kind": "text", "text": text}]});
            json!({"jsonrpc": "2.0", "id": 1, "method": "message/send", "params": {"message": message}}).to_string()
        };
        [format!("find agents for {WORD}"), format!("get {entry}"), format!("delete {entry}")].map(send).into()
    }

    fn content(&self, version: &str, secret: &str) -> String {
        let (id, group) = (&self.id, &self.group);
        match self.kind {
            Kind::Agent => on_loopback(&card(&format!("{id} {group} {secret}"), version, &[WORD, secret])),
            Kind::Server => on_loopback(&server(&format!("{group}/{id}"), version, &[WORD, secret])),
            Kind::Skill => skill(id, group).replace("The skill", secret),
            Kind::Schema => {
                json!({"$schema": "http://json-schema.org/draft-07/schema#", "title": format!("{id} {group} {secret}")})
                    .to_string()
            }
        }
    }
}
