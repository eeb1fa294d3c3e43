//! Finds entries by words and filters.

use cardex_catalog::query::{Discovery, Ranked, Ranking};
use cardex_catalog::{Catalog, Error, Reader, Result};
use cardex_formats::KeyKind;

use super::answers::{Found, Hit};
use super::arguments::{Search, page_size};
use super::facets;

const FILTER_LIMIT: usize = 100;

pub async fn search(catalog: &Catalog, reader: Reader<'_>, search: &Search) -> Result<Found> {
    let mut filters = Discovery {
        artifact_type: search.artifact_type.map(|name| name.0),
        group: search.group.as_deref().map(str::parse).transpose()?,
        healthy: search.healthy,
        signed: search.signed,
        ..Discovery::default()
    };
    for (kind, values) in [
        (KeyKind::Skill, &search.skills),
        (KeyKind::Tool, &search.tools),
        (KeyKind::Tag, &search.tags),
        (KeyKind::InputMode, &search.input_modes),
        (KeyKind::OutputMode, &search.output_modes),
    ] {
        filters.with.extend(values.iter().flatten().map(|value| (kind, value.as_str())));
    }
    search.capabilities.iter().flatten().for_each(|filter| filters.add_capability(filter));
    if filters.with.len() + filters.without.len() > FILTER_LIMIT {
        return Err(Error::bad_request(format!("there are more filters than the limit of {FILTER_LIMIT}")));
    }
    let facets = search.facets.iter().flatten().map(|name| facets::named(name)).collect::<Result<_>>()?;
    let ranking = catalog.rank(search.query.as_deref().unwrap_or_default(), reader.candidates(&filters)).await?;
    let page = ranking.page(search.offset.unwrap_or(0), page_size(search.limit, 10));
    Ok(Found {
        count: ranking.count(),
        hits: page.into_iter().filter_map(|ranked| hit(reader, &ranking, ranked)).collect(),
        semantic: ranking.used_model(),
        facets: facets::count(catalog, facets, &ranking).await?,
    })
}

fn hit<'a>(reader: Reader, ranking: &Ranking<'a>, ranked: Ranked<'a>) -> Option<Hit> {
    let (entry, score, part) = (ranked.entry, ranked.score(), ranking.best_part(&ranked));
    let (scope, latest) = (&entry.scope, &entry.latest.as_ref()?.version);
    let description = &latest.content.description;
    Some(Hit {
        entry: scope.name().to_string(),
        group_id: scope.group.to_string(),
        artifact_id: scope.id.to_string(),
        artifact_type: scope.artifact_type,
        version: latest.id.to_string(),
        name: entry.display_name().map(Into::into),
        description: entry.display_description().map(Into::into),
        skills: description.values(KeyKind::Skill).map(Into::into).collect(),
        url: description.interfaces.first().map(|interface| interface.url.to_string()),
        health: reader.health_state(entry),
        signature: reader.signature_state(entry),
        score,
        matched: part.map(|part| if part.id.is_empty() { part.name } else { part.id }.into()),
    })
}
