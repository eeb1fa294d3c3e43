//! Runs a write once for its `requestId`, and answers with its operation.

use std::sync::Arc;

use cardex_catalog::commands::{Revise, Revised};
use cardex_catalog::records::now;
use cardex_catalog::{ArtifactEntry, Caller, Digest, Error, GroupId, Reader, Result, View};
use cardex_formats::Problem;
use cardex_runtime::receipts::{self, Receipt};
use uuid::Uuid;

use super::input::{self, Patch};
use super::names::{Collection, Parent, Place};
use super::operations::operation;
use super::{services, skills};
use crate::App;
use crate::http::{Call, Response, reply};

const SHOWN_WARNINGS: usize = 10;

/// What a write has to work with. It outlives its request.
pub(super) struct Writer {
    pub app: Arc<App>,
    pub caller: Caller,
}

#[derive(Default)]
pub(super) struct Done {
    /// The last segment of the target's name, if that was not known beforehand.
    pub segment: Option<String>,
    pub warnings: Vec<Problem>,
}

/// The service or skill that a write's path names.
pub(super) struct Target {
    collection: Collection,
    group: GroupId,
    segment: String,
}

impl From<Revised> for Done {
    fn from(revised: Revised) -> Self {
        Self { segment: None, warnings: revised.warnings }
    }
}

impl Writer {
    /// Retires or erases the target, unless `check` refuses it.
    pub async fn delete(
        &self,
        target: &Target,
        check: impl FnOnce(Reader, &ArtifactEntry) -> Result<()>,
    ) -> Result<Done> {
        let view = self.app.catalog.fresh_view().await?;
        let entry = target.find(view.reader(&self.caller))?;
        check(view.reader(&self.caller), entry)?;
        self.app.catalog.delete_artifact(&self.caller, (target.group.clone(), entry.scope.id.clone())).await?;
        Ok(Done::default())
    }
}

impl Target {
    pub fn of(call: &Call) -> Result<Self> {
        let (collection, segment) = (Collection::of_route(call)?, call.text_param("id")?.into());
        Ok(Self { collection, group: Place::group_of(call)?, segment })
    }

    pub fn name(&self) -> String {
        let id = self.collection.id_in(&self.segment);
        self.collection.resource_name(&self.group, id.as_deref().unwrap_or_default())
    }

    pub fn find<'a>(&self, reader: Reader<'a>) -> Result<&'a Arc<ArtifactEntry>> {
        self.collection.find(reader, &Place::Group(self.group.clone()), &self.segment)
    }
}

/// Runs a write, unless its `requestId` has been seen. A `target` that ends with `/` is completed by the write.
pub(super) async fn operate<F: Future<Output = Result<Done>> + Send + 'static>(
    call: &Call<'_>,
    verb: &str,
    target: String,
    write: impl FnOnce(Writer) -> F,
) -> Result<Response> {
    let (request_id, place) = (request_id(call)?, Parent::of(&Place::group_of(call)?).to_string());
    let (principal, key) = (call.caller.name.to_string(), request_id.unwrap_or_else(Uuid::new_v4));
    let digest = Digest::of(&[key.as_bytes(), place.as_bytes(), b"\0", principal.as_bytes()]);
    let id = format!("operation-{}", hex::encode(&digest.0[..16]));
    let receipt =
        Receipt { id, principal, place, verb: verb.into(), target: target.clone(), started_at: now(), ended_at: 0 };

    let (app, stem) = (call.app.clone(), target.clone());
    let write = write(Writer { app: app.clone(), caller: call.caller.clone() });
    let write = async move { write.await.map(|done| (done.segment.map(|segment| stem + &segment), done.warnings)) };
    let once = async move { receipts::once(app.catalog.store(), receipt, request_id.is_some(), write).await };
    let (receipt, warnings) = tokio::spawn(once).await??;

    let is_same_target = receipt.target == target || (target.ends_with('/') && receipt.target.starts_with(&target));
    if receipt.verb != verb || !is_same_target {
        let message = format!("this requestId was used to {} {}; take a new one", receipt.verb, receipt.target);
        return Err(Error::bad_request(message));
    }
    let view = if warnings.is_some() { call.catalog().view() } else { call.catalog().fresh_view().await? };
    let mut operation = operation(call, view.reader(&call.caller), &receipt).await?;
    if let Some(warnings) = warnings.filter(|warnings| !warnings.is_empty()) {
        let shown = warnings.iter().take(SHOWN_WARNINGS).map(|each| format!("{} ({})", each.message, each.path));
        operation["metadata"]["statusMessage"] = format!("warnings: {}", shown.collect::<Vec<_>>().join("; ")).into();
    }
    reply::json(&operation)
}

/// Updates a service or a skill.
pub(super) async fn update(call: &Call<'_>) -> Result<Response> {
    let target = Target::of(call)?;
    let fields = if target.collection == Collection::Skills { skills::FIELDS } else { services::FIELDS };
    let patch = fields.patch(call).await?;
    operate(call, "update", target.name(), |writer| async move {
        writer.app.catalog.revise(&writer.caller, |view| updated(&writer, view, &target, &patch)).await.map(Done::from)
    })
    .await
}

async fn updated(writer: &Writer, view: Arc<View>, target: &Target, patch: &Patch) -> Result<Revise> {
    let reader = view.reader(&writer.caller);
    match target.collection {
        Collection::Skills => skills::updated(&writer.app, reader, target.find(reader)?, patch).await,
        _ => services::updated(&writer.app, reader, target.find(reader)?, patch).await,
    }
}

fn request_id(call: &Call) -> Result<Option<Uuid>> {
    let invalid = || Error::bad_request("requestId must be a UUID other than zero");
    let parse = |text: &str| text.parse().ok().filter(|id: &Uuid| !id.is_nil()).ok_or_else(invalid);
    input::parameter(&call.query(), "requestId").map(parse).transpose()
}
