//! Makes descriptions again when the code that makes them has changed.

use cardex_formats::DESCRIBER;

use crate::records::{Content, Version};
use crate::rules::Reading;
use crate::{Caller, Catalog, Result};

const VERSIONS_PER_CHANGE: usize = 1000;

impl Catalog {
    /// Newer descriptions are left alone, so that two releases can share a database during an upgrade.
    pub(crate) async fn redescribe(&self) -> Result<()> {
        let view = self.view();
        let outdated: Vec<_> =
            view.versions.iter().filter(|entry| entry.version.content.describer < DESCRIBER).collect();
        for entries in outdated.chunks(VERSIONS_PER_CHANGE) {
            let mut contents = Vec::with_capacity(entries.len());
            for entry in entries {
                let old = &entry.version.content;
                let closure = view.reader(&Caller::UNRESTRICTED).closure(&old.references).unwrap_or_default();
                let document = self.load_version(entry, &closure).await?;
                // What is past a limit by now keeps the description that it had.
                let (artifact_type, references) = (Some(entry.scope.artifact_type), old.references.clone());
                let reading =
                    tokio::task::spawn_blocking(move || Reading::of(artifact_type, document, references, closure))
                        .await?;
                let Content { description, canonical_hash, .. } =
                    reading.map_or_else(|_| old.clone(), |reading| reading.content);
                contents.push((
                    entry.version.number,
                    Content { description, canonical_hash, describer: DESCRIBER, ..old.clone() },
                ));
            }
            self.administer(&Caller::UNRESTRICTED, |change| {
                for (number, content) in contents {
                    // Another replica may have changed or described it meanwhile.
                    let current = change.view.versions.get(number).map(|entry| &*entry.version);
                    if let Some(version) = current.filter(|version| {
                        version.content.describer < DESCRIBER
                            && (version.content.id, version.content.hash) == (content.id, content.hash)
                    }) {
                        change.put_version(Version { content, ..version.clone() });
                    }
                }
                change.log("catalog.redescribe", "");
                Ok(())
            })
            .await?;
        }
        Ok(())
    }
}
