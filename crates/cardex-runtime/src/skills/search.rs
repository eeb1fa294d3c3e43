//! Finds entries by words and filters.

use cardex_catalog::health::HealthState;
use cardex_catalog::query::{Discovery, Ranked};
use cardex_catalog::trust::SignatureState;
use cardex_catalog::{ArtifactEntry, Catalog, Error, Reader, Result};
use cardex_formats::{KeyKind, Part};

use super::answers::{Found, Hit};
use super::arguments::{Search, page_size};
use super::facets;

const FILTER_LIMIT: usize = 100;

/// What a hit is made of.
pub struct Match<'a> {
    pub entry: &'a ArtifactEntry,
    pub health: HealthState,
    pub signature: SignatureState,
    pub score: f32,
    pub part: Option<Part<'a>>,
}

pub async fn search<'a, H>(
    catalog: &Catalog,
    reader: Reader<'a>,
    search: &Search,
    hit: impl Fn(Match<'a>) -> Result<H>,
) -> Result<Found<H>> {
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
    let matched = |ranked: Ranked<'a>| Match {
        entry: ranked.entry,
        health: reader.health_state(ranked.entry),
        signature: reader.signature_state(ranked.entry),
        score: ranked.score(),
        part: ranking.best_part(&ranked),
    };
    Ok(Found {
        count: ranking.count(),
        facets: facets::count(catalog, facets, &ranking).await?,
        hits: page.into_iter().map(matched).map(hit).collect::<Result<_>>()?,
        semantic: ranking.used_model(),
    })
}

impl From<Match<'_>> for Hit {
    fn from(Match { entry, health, signature, score, part }: Match) -> Self {
        let (scope, latest) =
            (&entry.scope, &entry.latest.as_ref().expect("what is found has a version to serve").version);
        let description = &latest.content.description;
        Self {
            entry: scope.name().to_string(),
            group_id: (*scope.group).into(),
            artifact_id: (*scope.id).into(),
            artifact_type: scope.artifact_type,
            version: (*latest.id).into(),
            name: entry.display_name().map(Into::into),
            description: entry.display_description().map(Into::into),
            skills: description.values(KeyKind::Skill).map(Into::into).collect(),
            url: description.interfaces.first().map(|interface| interface.url.to_string()),
            health,
            signature,
            score,
            matched: part.map(|part| if part.id.is_empty() { part.name } else { part.id }.into()),
        }
    }
}
