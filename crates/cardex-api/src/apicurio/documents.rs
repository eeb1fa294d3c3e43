//! Operations on what a document says: rendering a prompt, and reading content that is not stored.

use std::collections::HashMap;

use cardex_catalog::rules::detect;
use cardex_catalog::{Error, Result};
use cardex_formats::{ArtifactType, Document, prompt_template};
use http::header::CONTENT_TYPE;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::content::attachment;
use super::references::ReferenceJson;
use super::requests::{VersionContent, required};
use super::{VERSION, params};
use crate::http::{Access, Call, Face, Response, reply};

pub(super) fn routes(face: &mut Face) {
    face.post(&format!("{VERSION}/render"), Access::Visible, render);
    face.post("/content/references", Access::Read, find_references);
    face.post("/content/canonicalize", Access::Read, canonicalize);
}

#[derive(Deserialize)]
struct Render {
    variables: Option<Map<String, Value>>,
}

async fn render(call: &Call<'_>) -> Result<Response> {
    let entry = call.reader().served_version(&params::version_path(call)?)?;
    let scope = &entry.scope;
    if scope.artifact_type != ArtifactType::PromptTemplate {
        let message =
            format!("only a PROMPT_TEMPLATE can be rendered, and {} is {}", scope.name(), scope.artifact_type);
        return Err(Error::bad_request(message));
    }
    let variables = required(call.json::<Render>().await?.variables, "variables")?;
    let render = move |prompt: &Document| prompt_template::render(prompt, &variables);
    let rendered = call.catalog().with_document(call.reader(), entry, render).await??;
    reply::json(&json!({
        "rendered": rendered.text,
        "groupId": scope.group,
        "artifactId": scope.id,
        "version": entry.version.id,
        "validationErrors": rendered.errors,
    }))
}

/// Where the request does not say what a name stands for, the ids are empty: the OpenAPI file requires them.
async fn find_references(call: &Call<'_>) -> Result<Response> {
    let stated: Option<ArtifactType> = call.query().parsed("artifactType")?;
    let upload = call.json::<VersionContent>().await?.into_upload()?;
    tokio::task::spawn_blocking(move || {
        let document = Document::new(&upload.bytes, &upload.media_type);
        let names = stated.map_or_else(|| detect(&document), Ok)?.analyze(&document)?.reference_names;
        let given: HashMap<_, _> = upload.references.iter().map(|reference| (&reference.name, reference)).collect();
        let describe = |name| match given.get(name) {
            Some(one) => json!(ReferenceJson { group_id: Some(&one.group()), ..ReferenceJson::of(one) }),
            None => json!({"groupId": "", "artifactId": "", "name": name}),
        };
        reply::json(&names.iter().map(describe).collect::<Vec<_>>())
    })
    .await?
}

async fn canonicalize(call: &Call<'_>) -> Result<Response> {
    let artifact_type: ArtifactType = required(call.query().parsed("artifactType")?, "artifactType")?;
    let (bytes, media_type) = (call.bytes().await?, call.header(CONTENT_TYPE).unwrap_or(reply::JSON).to_owned());
    if bytes.is_empty() {
        return Err(Error::bad_request("the content is empty"));
    }
    tokio::task::spawn_blocking(move || match artifact_type.analyze(&Document::new(&bytes, &media_type))?.canonical {
        Some(canonical) => attachment(media_type_of(&canonical, &media_type), reply::bytes(reply::JSON, canonical)),
        None => attachment(&media_type, reply::bytes(reply::JSON, bytes)),
    })
    .await?
}

/// What is made from YAML is JSON; other languages stay what they were.
pub(super) fn media_type_of<'a>(made: &[u8], original: &'a str) -> &'a str {
    if matches!(made, [b'{' | b'[', ..]) { reply::JSON } else { original }
}
