//! What is read out of a skill's archive. It is kept by the archive's hash, so it is never stale.

use std::sync::{Arc, LazyLock};

use cardex_catalog::{Digest, Result, VersionEntry};
use cardex_formats::skill::{Finding, Skill};
use quick_cache::sync::Cache;
use serde_json::{Value, json};

use crate::App;
use crate::google::input;

/// Front matter takes at most 64 KiB, and is seldom over 1.
const KEPT_ARCHIVES: usize = 2048;

type Kept<T> = LazyLock<Cache<Digest, Arc<T>>>;

/// As Google's `Frontmatter`, in which every value is text.
pub(super) async fn front_matter(app: &App, revision: &VersionEntry) -> Result<Arc<Value>> {
    static KEPT: Kept<Value> = LazyLock::new(|| Cache::new(KEPT_ARCHIVES));
    read(app, revision, &KEPT, |skill| {
        let own = &skill.front_matter;
        let metadata = own["metadata"].as_object().into_iter().flatten().map(|(key, value)| (key, text(value)));
        input::without_empty(json!({
            "name": text(&own["name"]),
            "description": text(&own["description"]),
            "license": text(&own["license"]),
            "compatibility": text(&own["compatibility"]),
            "metadata": metadata.collect::<Value>(),
        }))
    })
    .await
}

pub(super) async fn findings(app: &App, revision: &VersionEntry) -> Result<Arc<Vec<Finding>>> {
    static KEPT: Kept<Vec<Finding>> = LazyLock::new(|| Cache::new(KEPT_ARCHIVES));
    read(app, revision, &KEPT, Skill::findings).await
}

async fn read<T: Default + Send + Sync + 'static>(
    app: &App,
    revision: &VersionEntry,
    kept: &Kept<T>,
    extract: fn(&Skill) -> T,
) -> Result<Arc<T>> {
    let work = async {
        let bytes = app.catalog.content(revision).await?;
        let extracted = tokio::task::spawn_blocking(move || Skill::read(&bytes).map(|skill| extract(&skill)));
        // An import may bring an archive that cannot be read, and that must not fail a whole page.
        Ok(Arc::new(extracted.await?.unwrap_or_default()))
    };
    kept.get_or_insert_async(&revision.version.content.blob, work).await
}

fn text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}
