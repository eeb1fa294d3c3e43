//! Registers one agent or MCP server by its URL. Unlike adding a source, it stores nothing unless that works.

use std::time::Instant;

use cardex_catalog::commands::{IfExists, Naming, NewVersion, Publish};
use cardex_catalog::records::{Labels, Metadata};
use cardex_catalog::rules::Upload;
use cardex_catalog::sources::{SourceKind, SourceTerms};
use cardex_catalog::{ArtifactId, Caller, Digest, Error, ErrorKind, GroupId, Reader, Result, VersionId, slug};
use cardex_formats::{ArtifactType, Problem};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use super::item::ONLY_KEY;
use super::status::{Outcome, Status};
use super::{Sources, follow, listing, naming, reading, settle};
use crate::files;
use crate::finder::{Finder, Found, NotFound, Place};
use crate::health::Observation;
use crate::skills::answers::Published;

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Registration {
    /// An agent's base, endpoint or card, or the endpoint of an MCP server.
    pub url: String,
    /// By default the slug of the name that is found there.
    #[schemars(with = "Option<String>")]
    pub id: Option<ArtifactId>,
    /// For what is found now; by default its own.
    #[schemars(with = "Option<String>")]
    pub version: Option<VersionId>,
    /// Looks for this type alone.
    #[serde(rename = "type")]
    #[schemars(with = "Option<String>")]
    pub artifact_type: Option<ArtifactType>,
    #[serde(default)]
    pub labels: Labels,
    /// Publishes what is there now, and does not follow it.
    #[serde(default)]
    pub once: bool,
    /// How often it is read again; by default every 30 seconds.
    pub interval_seconds: Option<u32>,
    /// Where the server finds a bearer token for the URL's origin: `env:NAME` or `file:PATH`. It takes an admin.
    pub secret: Option<String>,
    /// Fetches and checks it, and stores nothing.
    #[serde(default)]
    pub dry_run: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Registered {
    #[serde(flatten)]
    pub published: Published,
    /// Where the card or the server was found.
    pub address: String,
    /// The source that follows it, if one does.
    pub source: Option<String>,
}

impl Sources {
    pub async fn register(&self, caller: &Caller, group: GroupId, request: Registration) -> Result<Registered> {
        let Registration { url, id, version, artifact_type, labels, once, interval_seconds, secret, dry_run } = request;
        let (kind, select, types) = (SourceKind::Url, None, Vec::from_iter(artifact_type));
        let terms = SourceTerms { kind, location: url, group, interval_seconds, select, types, labels, secret };
        let (url, around) = (listing::url_of(&terms)?, &self.0.around);
        let source_id = source_id(caller, &terms.group, &url);
        self.admit(caller, &source_id, &terms).await?;

        let (headers, started) = (reading::credentials(&terms).await?, Instant::now());
        let finder = Finder { outbound: &around.outbound, headers: &headers, time_limit: around.settings.timeout() };
        let Found { place, artifact_type, download } = finder.find(&url, artifact_type).await.map_err(refusal)?;
        let (latency, digest) = (started.elapsed(), Digest::of(&[&download.bytes]));

        let earlier = followed_by(self.catalog().view().reader(caller), &source_id);
        let origin = naming::origin_name(&source_id).into();
        let derived = Naming::Derived { origin, name: None, fallback: url.host_str().map(Into::into) };
        let media_type = files::media_type_in(&download.bytes, download.media_type.as_deref()).into();
        let upload = Upload { bytes: download.bytes, media_type, references: Vec::new() };
        let request = Publish {
            group: terms.group.clone(),
            naming: id.or(earlier).map_or(derived, Naming::Given),
            artifact_type: Some(artifact_type),
            metadata: Metadata { labels: terms.labels.clone(), ..Metadata::default() },
            version: Some(NewVersion { id: version, ..NewVersion::of(upload) }),
            if_exists: IfExists::Update,
            dry_run,
        };
        if !once {
            self.refuse_takeover(caller, &request, &place).await?;
        }
        let published = self.catalog().publish(caller, request).await?;
        let source = (!once && !dry_run).then_some(source_id);
        if let Some(source) = &source {
            let (mut link, next_in) = (settle::link_to(&published, digest)?, follow::pause(&terms, 0));
            settle::locate(&mut link, Some(&place));
            self.catalog().set_source(caller, source.clone(), terms).await?;
            self.catalog().link_items(caller, source.clone(), vec![(ONLY_KEY.into(), link)]).await?;
            self.save([(source.clone(), Status::default().after(Outcome::default(), None))]).await?;
            around.tell_health(published.artifact.number, artifact_type, Observation::up(latency), next_in);
        }
        Ok(Registered { published: Published::of(published, dry_run)?, address: place.address().into(), source })
    }

    /// Publishing the bytes that an entry from elsewhere has is harmless, but following would hand the entry to
    /// whoever serves a copy. So it has to be read from this place already, or name it as its own.
    async fn refuse_takeover(&self, caller: &Caller, request: &Publish, place: &Place) -> Result<()> {
        let Naming::Derived { origin, .. } = &request.naming else { return Ok(()) };
        let artifact = self.catalog().publish(caller, Publish { dry_run: true, ..request.clone() }).await?.artifact;
        if artifact.origin.as_ref() == Some(origin) {
            return Ok(());
        }
        let view = self.catalog().view();
        let reader = view.reader(caller);
        let entry = reader.artifact(&artifact.group, &artifact.id)?;
        let is_here = match reader.origin(entry) {
            Some(holder) => holder.item.address.iter().any(|url| url.split('?').next() == Some(place.address())),
            None => entry
                .description()
                .into_iter()
                .flat_map(|own| &own.interfaces)
                .any(|interface| interface.url.parse().is_ok_and(|url: Url| url.origin() == place.url().origin())),
        };
        if is_here {
            return Ok(());
        }
        let advice = "give that id to have it follow this address all the same, or another id for a new entry";
        Err(Error::new(ErrorKind::Conflict, format!("{} came from elsewhere; {advice}", entry.scope.name())))
    }
}

/// The entry that an earlier registration made, unless that was erased: its id may be another's by now.
fn followed_by(reader: Reader, source_id: &str) -> Option<ArtifactId> {
    let entry = reader.entry_of(reader.source(source_id).ok()?, reader.source_item(source_id, ONLY_KEY)?)?;
    Some(entry.scope.id.clone())
}

/// The same for as long as one caller registers one URL in one group.
fn source_id(caller: &Caller, group: &GroupId, url: &Url) -> String {
    let name = slug(&url[url::Position::BeforeHost..url::Position::AfterPath]);
    let whole = format!("{}\n{group}\n{}", caller.name, url.as_str().trim_end_matches('/'));
    format!("{:.48}-{:.10}", name, Digest::of(&[whole.as_bytes()]).to_string())
}

fn refusal(missing: NotFound) -> Error {
    if missing.0.len() == 1 {
        return Error::bad_request(missing.to_string());
    }
    let tried = missing.0.iter().map(|(place, failure)| Problem::new(place.to_string(), failure.to_string()));
    Error::bad_request("no Agent Card or MCP server was found at any address that was tried")
        .with_problems(tried.collect())
}
