//! Publishes a document as it is, compares one with what is stored, and deletes entries.

use cardex_catalog::Result;
use cardex_catalog::commands::{IfExists, Naming, NewVersion, Publish};
use cardex_catalog::records::Metadata;
use cardex_catalog::rules::Upload;
pub use cardex_runtime::skills::answers::{Compared, Deleted, ProblemSchema, Published};
use cardex_runtime::skills::arguments::reference;
use http::Method;
use http::header::CONTENT_TYPE;

use super::Api;
use crate::http::{Access, Call, Response, reply};

pub(super) const ENTRY: &str = "/groups/{groupId}/entries/{artifactId}";
const REFERENCE_HELP: &str = "What the document refers to, as `NAME=GROUP/ID@VERSION`.";

pub(super) fn routes(api: &mut Api) {
    api.add(Method::POST, "/groups/{groupId}/entries", Access::Write, publish)
        .named("publish", "Makes a document the latest version of its entry. The same again changes nothing.")
        .query::<String>(
            "id",
            "By default the slug of `name`, else of the document's own name, else of `fallbackName`.",
        )
        .query::<String>("name", "A name to make the id from, in place of the document's own.")
        .query::<String>("fallbackName", "A name to make the id from if the document has none.")
        .query::<String>("type", "By default it is told from the document.")
        .query::<String>("version", "By default the document's own, with `+2` and so on once that is taken.")
        .query::<Vec<String>>("label", "A label to set on the entry, as `KEY=VALUE`.")
        .query::<Vec<String>>("reference", REFERENCE_HELP)
        .query::<bool>("draft", "Stores it as a draft.")
        .query::<bool>("dryRun", "Runs every check, and stores nothing.")
        .takes_content()
        .returns::<Published>();
    api.add(Method::POST, &format!("{ENTRY}/compare"), Access::Visible, compare)
        .named("compare", "Lists what a document would change for users of a stored version.")
        .query::<String>("version", "By default the latest.")
        .query::<Vec<String>>("reference", REFERENCE_HELP)
        .takes_content()
        .returns::<Compared>();
    api.add(Method::DELETE, ENTRY, Access::Write, delete)
        .named("delete", "Takes an entry out of discovery. Its history stays, and publishing it again revives it.")
        .returns::<Deleted>();
}

async fn publish(call: &Call<'_>) -> Result<Response> {
    reply::json(&Published::by(call.catalog(), &call.caller, publication(call).await?).await?)
}

/// What the path, the query and the body ask to have published.
pub(super) async fn publication(call: &Call<'_>) -> Result<Publish> {
    let query = call.query();
    let owned = |name| query.text(name).map(str::to_owned);
    let derived = || Naming::Derived { origin: "publish".into(), name: owned("name"), fallback: owned("fallbackName") };
    let labels = query.all("label").map(|label| label.split_once('=').unwrap_or((label, "")));
    let labels = labels.map(|(key, value)| (key.to_owned(), value.to_owned())).collect();
    let version =
        NewVersion { id: query.parsed("version")?, draft: query.flag("draft")?, ..NewVersion::of(upload(call).await?) };
    Ok(Publish {
        group: call.param("groupId")?,
        naming: query.parsed("id")?.map_or_else(derived, Naming::Given),
        artifact_type: query.parsed("type")?,
        metadata: Metadata { labels, ..Metadata::default() },
        version: Some(version),
        if_exists: IfExists::Update,
        dry_run: query.flag("dryRun")?,
    })
}

async fn compare(call: &Call<'_>) -> Result<Response> {
    let older = call.reader().served_version(&call.queried_version()?)?;
    let comparison = call.catalog().compare(call.reader(), older, &upload(call).await?).await?;
    reply::json(&Compared::new(older.name().to_string(), comparison))
}

async fn delete(call: &Call<'_>) -> Result<Response> {
    reply::json(&Deleted::by(call.catalog(), &call.caller, call.artifact_path()?).await?)
}

async fn upload(call: &Call<'_>) -> Result<Upload> {
    // curl calls whatever it posts a form, unless it is told otherwise.
    let stated = call.header(CONTENT_TYPE).filter(|stated| *stated != "application/x-www-form-urlencoded");
    let references = call.query().all("reference").map(reference).collect::<Result<_>>()?;
    Ok(Upload { bytes: call.bytes().await?, media_type: stated.unwrap_or(reply::JSON).into(), references })
}
