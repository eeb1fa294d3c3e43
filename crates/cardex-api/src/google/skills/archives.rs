//! A skill's front matter, as Google's API shows it.

use std::sync::{Arc, LazyLock};

use cardex_catalog::{Result, VersionEntry};
use quick_cache::sync::Cache;
use serde_json::{Value, json};

use crate::App;
use crate::google::input;
use crate::skill_archives::{KEPT_ARCHIVES, Kept, read};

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

fn text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}
