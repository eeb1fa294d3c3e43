//! Agent discovery.

use std::io::Write;

use cardex_catalog::query::{Discovery, Paging};
use cardex_catalog::{Error, Result, Summary};
use cardex_formats::{ArtifactType, KeyKind};

use crate::http::{Access, Call, Face, Query, Response, reply};
use crate::relay;

pub(super) fn routes(face: &mut Face) {
    face.get("/agents", Access::Visible, search);
    face.get("/agents/{groupId}/{artifactId}", Access::Visible, card);
}

async fn search(call: &Call<'_>) -> Result<Response> {
    let query = call.query();
    let filters = [("skill", KeyKind::Skill), ("inputMode", KeyKind::InputMode), ("outputMode", KeyKind::OutputMode)];
    let mut discovery =
        filtered(&query, Discovery { artifact_type: Some(ArtifactType::AgentCard), ..Discovery::default() })?;
    for (parameter, kind) in filters {
        discovery.with.extend(query.all(parameter).map(|value| (kind, value)));
    }
    query.all("capability").for_each(|filter| discovery.add_capability(filter));
    let page = call.reader().discover(&discovery, &paging(&query)?);

    let mut body = Vec::with_capacity(64 + page.items.iter().map(|agent| agent.summary.size() + 1).sum::<usize>());
    write!(body, r#"{{"count":{},"agents":["#, page.count).map_err(Error::internal)?;
    for (index, agent) in page.items.iter().enumerate() {
        body.extend((index > 0).then_some(b','));
        match agent.latest.as_ref().filter(|_| agent.summary.size() == 0) {
            None => agent.summary.write_to(&mut body),
            Some(workflow) => {
                let interfaces = relay::interfaces(&call.base_url(), agent.scope.name());
                Summary::reached_at(&agent.artifact, &workflow.version, &interfaces).write_to(&mut body);
            }
        }
    }
    body.extend_from_slice(b"]}");
    Ok(reply::bytes(reply::JSON, body))
}

async fn card(call: &Call<'_>) -> Result<Response> {
    let stored = discovered(call, ArtifactType::AgentCard).await;
    let Err(absent) = stored else { return stored };
    let name = call.entry_name("version")?;
    let workflow = call.reader().discovered(ArtifactType::Workflow, &name.clone().into()).map_err(|_| absent)?;
    reply::json(&relay::workflow_card(call.app, &call.base_url(), name, &workflow.version))
}

/// With the filters that agents and tools share.
pub(super) fn filtered<'a>(query: &'a Query, discovery: Discovery<'a>) -> Result<Discovery<'a>> {
    let (name, healthy, signed) = (query.text("name"), query.boolean("healthy")?, query.boolean("signed")?);
    Ok(Discovery { name, healthy, signed, ..discovery })
}

pub(super) fn paging(query: &Query) -> Result<Paging> {
    Ok(Paging::newest_first(query.amount("offset", 0, 0..=usize::MAX)?, query.amount("limit", 20, 1..=500)?))
}

/// The stored bytes of the artifact in the path: its latest version, or the one that `version` names.
pub(super) async fn discovered(call: &Call<'_>, artifact_type: ArtifactType) -> Result<Response> {
    reply::content(call, call.reader().discovered(artifact_type, &call.queried_version()?)?).await
}
