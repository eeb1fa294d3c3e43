//! Hashes and describes the content of an archive on every core, and keeps none of its bytes.

use std::collections::HashMap;
use std::path::Path;

use cardex_formats::ArtifactType;

use super::entities::{ContentEntity, DRAFT_HASH};
use super::unpack::{Packed, Unpacker};
use super::{at, malformed};
use crate::records::Content;
use crate::references::{Closure, Loaded};
use crate::rules::{Reading, Upload};
use crate::settings::within;
use crate::{Limits, Result};

/// A content id, and the type of an artifact that uses it.
pub type Usage = (i64, ArtifactType);

pub fn describe(
    path: &Path,
    contents: &HashMap<i64, (ContentEntity, Packed)>,
    usages: &[Usage],
    limits: &Limits,
) -> Result<HashMap<Usage, Content>> {
    let work = |share: &[Usage]| -> Result<Vec<_>> {
        let mut file = Unpacker::open(path)?;
        let one = |&(id, artifact_type): &Usage| {
            let (entity, packed) =
                contents.get(&id).ok_or_else(|| malformed(format_args!("content {id} is missing")))?;
            let content =
                read(entity, file.bytes(packed)?, artifact_type, limits).map_err(at(format_args!("content {id}")))?;
            Ok(((id, artifact_type), content))
        };
        share.iter().map(one).collect()
    };
    let share = usages.len().div_ceil(std::thread::available_parallelism().map_or(1, usize::from)).max(1);
    std::thread::scope(|scope| {
        let workers: Vec<_> = usages.chunks(share).map(|share| scope.spawn(|| work(share))).collect();
        let mut described = HashMap::with_capacity(usages.len());
        for worker in workers {
            described.extend(worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);
        }
        Ok(described)
    })
}

fn read(entity: &ContentEntity, bytes: Vec<u8>, artifact_type: ArtifactType, limits: &Limits) -> Result<Content> {
    within(limits.content_bytes, bytes.len(), "content_bytes")?;
    let references = entity.serialized_references.as_deref().filter(|json| !json.trim().is_empty()).unwrap_or("[]");
    let references =
        serde_json::from_str(references).map_err(|error| malformed(format_args!("its references: {error}")))?;
    let media_type = entity.content_type.clone().unwrap_or_else(|| guess_media_type(artifact_type, &bytes).into());
    let upload = Upload { bytes: bytes.into(), media_type, references };
    upload.check()?;
    let document = Loaded::alone(upload.bytes, upload.media_type);
    let mut content = Reading::of(Some(artifact_type), document, upload.references, Closure::default())?.content;
    content.id = entity.content_id;
    content.provisional = entity.content_hash.as_ref().is_some_and(|hash| hash.starts_with(DRAFT_HASH));
    // It was read without what it refers to, so it is due to be described again once that is there.
    if !content.references.is_empty() {
        content.describer = 0;
    }
    Ok(content)
}

/// The 2.x layout states none.
fn guess_media_type(artifact_type: ArtifactType, bytes: &[u8]) -> &'static str {
    use ArtifactType::*;
    match (artifact_type, bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii_start()) {
        (Protobuf, _) => "application/x-protobuf",
        (GraphQl, _) => "application/graphql",
        (Xml | Xsd | Wsdl, _) => "application/xml",
        (Avro | JsonSchema, _) | (_, [b'{' | b'[', ..]) => "application/json",
        _ => "application/x-yaml",
    }
}
