//! The FULL level for an MCP server: the `server.json` schema of 2025-12-11, and that of a tool.

use std::collections::HashSet;

use serde_json::Value;
use url::Url;

use super::Server;
use crate::manifest::lenient::Lenient;
use crate::manifest::shape::Shape::{self, Custom, Filled, Flag, List, MapOf, Object, Text};
use crate::manifest::shape::{ANY_OBJECT, Member, Path, Report, STRINGS, optional, required};
use crate::{Problem, endpoint, mcp_tool};

/// The most characters in a description or a title.
pub(super) const TEXT_LIMIT: usize = 100;

/// A string with one of these values.
macro_rules! one_of {
    ($($value:literal),+) => {
        Custom("a string", |value, path, report| report.one_of(value, &[$($value),+], path))
    };
}

/// A string that passes the test. The words finish the sentence "it must …".
macro_rules! text_that {
    ($must:literal, $test:expr) => {
        Custom("a string", |value, path, report| match value.as_str().map($test) {
            Some(true) => {}
            Some(false) => report.fault(path, concat!("must ", $must)),
            None => report.check(value, &Text, path),
        })
    };
}

const SHORT_TEXT: Shape =
    text_that!("have 1 to 100 characters", |text| (1..=TEXT_LIMIT).contains(&text.chars().count()));
const URI: Shape = text_that!("be a URL", is_uri);

const IDENTITY: &[Member] = &[
    required("name", text_that!("be a reverse-DNS name and one slash, such as com.example/server", is_registry_name)),
    required("description", SHORT_TEXT),
    required(
        "version",
        text_that!("be one version of up to 255 characters, not a range or a placeholder", is_one_version),
    ),
];

/// The members of a `server.json` that may be left out.
pub(super) const DETAILS: [(&str, Shape); 7] = [
    ("title", SHORT_TEXT),
    ("websiteUrl", URI),
    ("repository", Object(REPOSITORY)),
    ("icons", List(&Object(ICON))),
    ("remotes", List(&Object(REMOTE))),
    ("packages", List(&Object(PACKAGE))),
    ("_meta", Object(&[optional("io.modelcontextprotocol.registry/publisher-provided", ANY_OBJECT)])),
];

const REPOSITORY: &[Member] =
    &[required("url", URI), required("source", Text), optional("id", Text), optional("subfolder", Text)];

const ICON: &[Member] = &[
    required("src", text_that!("be a URL of up to 255 characters", |url| is_uri(url) && url.len() <= 255)),
    optional("mimeType", one_of!("image/png", "image/jpeg", "image/jpg", "image/svg+xml", "image/webp")),
    optional("sizes", List(&text_that!("be 'any' or a size such as 48x48", is_size))),
    optional("theme", one_of!("light", "dark")),
];

const REMOTE: &[Member] = &[
    required("type", one_of!("streamable-http", "sse")),
    required("url", text_that!("be an http or https URL", is_url_template)),
    optional("headers", List(&NAMED_INPUT)),
    optional("variables", MapOf(&Object(INPUT))),
];

const PACKAGE: &[Member] = &[
    required("registryType", Text),
    required("identifier", Text),
    required("transport", Custom("an object", transport)),
    optional("version", text_that!("be one version, not a range", |text| !text.is_empty() && !is_version_range(text))),
    optional("registryBaseUrl", URI),
    optional("fileSha256", text_that!("be 64 lower-case hex digits", is_sha256)),
    optional("runtimeHint", Text),
    optional("runtimeArguments", List(&Custom("an object", argument))),
    optional("packageArguments", List(&Custom("an object", argument))),
    optional("environmentVariables", List(&NAMED_INPUT)),
];

const INPUT: &[Member] = &[
    optional("description", Text),
    optional("value", Text),
    optional("default", Text),
    optional("placeholder", Text),
    optional("choices", STRINGS),
    optional("format", one_of!("string", "number", "boolean", "filepath")),
    optional("isRequired", Flag),
    optional("isSecret", Flag),
    optional("isRepeated", Flag),
];

const NAMED_INPUT: Shape = Custom("an object", |value, path, report| input(value, "name", path, report));

pub(super) fn problems(server: &Server, needs_identity: bool) -> Vec<Problem> {
    let (root, mut report) = (&server.root, Report::default());
    if needs_identity {
        report.check_members(root, IDENTITY, &Path::Root);
    }
    for (name, shape) in DETAILS.iter().filter(|(name, _)| !root[name].is_null()) {
        report.check(&root[name], shape, &Path::Member(&Path::Root, name));
    }
    report.check_members(root, &[optional("interfaces", List(&endpoint::INTERFACE))], &Path::Root);
    if root.get("tools").is_some() {
        tools(&root["tools"], server.tools_at, &Path::Root, &mut report);
    }
    report.finish()
}

/// `way` leads from `path` to the list.
fn tools(list: &Value, way: &[&str], path: &Path, report: &mut Report) {
    if let [member, rest @ ..] = way {
        return tools(list, rest, &Path::Member(path, member), report);
    }
    report.check(list, &List(&Object(mcp_tool::TOOL)), path);
    let mut names = HashSet::new();
    for (index, tool) in list.items().iter().enumerate() {
        if tool["name"].filled().is_some_and(|name| !names.insert(name)) {
            report.fault(&Path::Member(&Path::Item(path, index), "name"), "is the name of an earlier tool");
        }
    }
}

fn transport(value: &Value, path: &Path, report: &mut Report) {
    match value["type"].as_str() {
        Some("stdio") => {}
        Some("streamable-http" | "sse") => report.check_members(value, REMOTE, path),
        _ => report.check(
            value,
            &Object(const { &[required("type", one_of!("stdio", "streamable-http", "sse"))] }),
            path,
        ),
    }
}

fn argument(value: &Value, path: &Path, report: &mut Report) {
    report.check_members(value, &[required("type", one_of!("named", "positional"))], path);
    let needed = match value["type"] == "named" {
        true => "name",
        false if value.get("valueHint").is_some() => "valueHint",
        false => "value",
    };
    input(value, needed, path, report);
}

fn input(value: &Value, needed: &'static str, path: &Path, report: &mut Report) {
    report.check(value, &Object(INPUT), path);
    report.check_members(value, &[required(needed, Filled), optional("variables", MapOf(&Object(INPUT)))], path);
}

/// Whether the MCP Registry API can carry this name.
pub fn is_registry_name(name: &str) -> bool {
    let is_made_of = |part: &str, marks: &[u8]| {
        !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || marks.contains(&byte))
    };
    name.len() <= 200
        && name.split_once('/').is_some_and(|(space, own)| is_made_of(space, b".-") && is_made_of(own, b"._-"))
}

/// Whether this stands for several versions, as `^1.2`, `1.x`, `1 - 2` and `latest` do.
fn is_version_range(version: &str) -> bool {
    let release = version.split(['-', '+']).next().unwrap_or_default();
    version == "latest"
        || version.starts_with(['^', '~', '>', '<', '='])
        || version.contains("||")
        || version.contains(" - ")
        || release.split('.').any(|part| matches!(part, "x" | "X" | "*"))
}

/// Whether the MCP Registry API can carry this version.
pub fn is_one_version(text: &str) -> bool {
    (1..=255).contains(&text.chars().count()) && !is_version_range(text) && !text.contains(['{', '<'])
}

fn is_uri(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_graphic() && !b"<>{}\"\\^`|".contains(&byte)) && Url::parse(text).is_ok()
}

/// It may hold `{variables}`, even for its host.
fn is_url_template(text: &str) -> bool {
    let rest = text.strip_prefix("https://").or(text.strip_prefix("http://"));
    rest.is_some_and(|rest| !rest.is_empty() && !rest.contains(char::is_whitespace))
}

fn is_size(text: &str) -> bool {
    let is_number = |digits: &str| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    text == "any" || text.split_once('x').is_some_and(|(width, height)| is_number(width) && is_number(height))
}

fn is_sha256(text: &str) -> bool {
    text.len() == 64 && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}
