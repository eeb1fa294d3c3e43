//! Skills and MCP servers for tests.

use std::io::{Cursor, Write};

use serde_json::{Value, json};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

/// A valid `SKILL.md`, whose instructions start on line 5.
pub fn skill(name: &str, instructions: &str) -> String {
    format!("---\nname: {name}\ndescription: The skill called {name}\n---\n{instructions}\n")
}

/// A compressed archive with exactly these paths. A content that starts with `->` makes a link.
pub fn archive(files: &[(&str, &str)]) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, content) in files {
        match content.strip_prefix("->") {
            Some(target) => writer.add_symlink(path, target, SimpleFileOptions::default()).unwrap(),
            None => {
                writer.start_file(path, SimpleFileOptions::default()).unwrap();
                writer.write_all(content.as_bytes()).unwrap();
            }
        }
    }
    writer.finish().unwrap().into_inner()
}

/// What a scan takes for a GitHub token. It is put together here, so that no scanner finds it in this file.
pub fn made_up_token() -> String {
    ["ghp", &"a1B2c3D4e".repeat(4)].join("_")
}

/// A valid `server.json` with these tools.
pub fn server(name: &str, version: &str, tools: &[&str]) -> Value {
    let input = json!({"type": "object", "properties": {"query": {"type": "string"}}});
    let tool = |name: &&str| json!({"name": name, "description": format!("Does {name}"), "inputSchema": input});
    json!({
        "name": name,
        "description": format!("The server called {name}"),
        "version": version,
        "remotes": [{"type": "streamable-http", "url": "https://server.example/mcp"}],
        "tools": tools.iter().map(tool).collect::<Vec<_>>(),
    })
}
