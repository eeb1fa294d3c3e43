//! A version as files: those in a skill's archive, or the one document of any other type.

use cardex_catalog::{Error, Result, Thing, VersionEntry};
use cardex_formats::skill::{File, Finding, MAIN_FILE, Skill};
use cardex_formats::{ArtifactType, syntax};
use http::Method;
use schemars::JsonSchema;
use serde::Serialize;

use super::markdown::{self, Node};
use crate::http::{Access, Call, Response, gzip};
use crate::native::Api;
use crate::native::entries::ENTRY;
use crate::skill_archives;

const SHOWN_BYTES: usize = 256 << 10;

#[derive(Serialize, JsonSchema)]
struct Files {
    files: Vec<FileInfo>,
    /// The file that is open.
    path: String,
    /// Its first 256 KiB, or null if it is not text.
    text: Option<String>,
    truncated: bool,
    /// The same, for a file whose name ends in `.md`.
    markdown: Option<Vec<Node>>,
    /// What the scan of a skill found, in any of its files.
    #[schemars(with = "Vec<serde_json::Value>")]
    findings: Vec<Finding>,
}

#[derive(Serialize, JsonSchema)]
struct FileInfo {
    /// Empty for a document that is no archive.
    path: String,
    size: usize,
    executable: bool,
}

pub(super) fn routes(api: &mut Api) {
    api.add(Method::GET, &format!("{ENTRY}/files"), Access::Visible, files)
        .named("getFiles", "Lists a version's files, and gives one of them as text.")
        .query::<String>("version", "By default the latest.")
        .query::<String>("path", "By default `SKILL.md`, or the only one.")
        .returns::<Files>();
}

async fn files(call: &Call<'_>) -> Result<Response> {
    let entry = super::served(call, "version")?;
    let (files, asked) = (unpacked(call, entry).await?, call.query().text("path").map(str::to_owned));
    let mut listing = tokio::task::spawn_blocking(move || Files::opened_at(&files, asked.as_deref())).await??;
    if entry.scope.artifact_type == ArtifactType::AgentSkill {
        listing.findings = skill_archives::findings(call.app, entry).await?.to_vec();
    }
    gzip::json(call, &listing).await
}

pub(super) async fn unpacked(call: &Call<'_>, entry: &VersionEntry) -> Result<Vec<File>> {
    let bytes = call.catalog().content(entry).await?;
    if entry.scope.artifact_type != ArtifactType::AgentSkill {
        return Ok(vec![File { path: String::new(), bytes: bytes.into(), executable: false }]);
    }
    Ok(tokio::task::spawn_blocking(move || Skill::read(&bytes)).await??.files)
}

/// With plain line ends. JSON on one line is laid out, so that it can be read and compared line by line.
pub(in crate::native) fn readable(bytes: &[u8]) -> Option<String> {
    let text = syntax::text(bytes).ok().filter(|text| !text.contains('\0'))?;
    let is_one_line = !text.trim_end().contains('\n') && text.starts_with(['{', '[']);
    let laid_out = is_one_line.then(|| syntax::json(&text).ok()).flatten().map(|json| syntax::indented(&json));
    Some(laid_out.unwrap_or_else(|| text.replace("\r\n", "\n")))
}

impl Files {
    fn opened_at(files: &[File], asked: Option<&str>) -> Result<Self> {
        let is_wanted = |file: &&File| asked.map_or(matches!(&*file.path, MAIN_FILE | ""), |path| file.path == path);
        let open = files.iter().find(is_wanted).ok_or_else(|| Error::not_found(Thing::Other, "such file"))?;
        let mut text = readable(&open.bytes);
        let truncated = text.as_ref().is_some_and(|text| text.len() > SHOWN_BYTES);
        text.iter_mut().for_each(|text| text.truncate(text.floor_char_boundary(SHOWN_BYTES)));
        let info =
            |file: &File| FileInfo { path: file.path.clone(), size: file.bytes.len(), executable: file.executable };
        Ok(Self {
            files: files.iter().map(info).collect(),
            path: open.path.clone(),
            markdown: text.as_deref().filter(|_| open.path.ends_with(".md")).map(markdown::parse),
            text,
            truncated,
            findings: Vec::new(),
        })
    }
}
