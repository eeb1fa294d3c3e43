//! What the faces read out of a skill's archive. It is kept by the archive's hash, so it is never stale.

use std::sync::{Arc, LazyLock};

use cardex_catalog::rules::RuleType;
use cardex_catalog::{ArtifactEntry, Digest, Error, ErrorKind, Reader, Result, VersionEntry};
use cardex_formats::skill::{Finding, Skill};
use quick_cache::sync::Cache;

use crate::App;

/// The levels of the SCANNING rule.
pub(crate) const LEVELS: [&str; 3] = [UNSCANNED, BLOCKING, "WARN"];
pub(crate) const UNSCANNED: &str = "NONE";
pub(crate) const BLOCKING: &str = "BLOCK";

/// Front matter takes at most 64 KiB, and is seldom over 1.
pub(crate) const KEPT_ARCHIVES: usize = 2048;

pub(crate) type Kept<T> = LazyLock<Cache<Digest, Arc<T>>>;

/// The level of the SCANNING rule in force.
pub(crate) fn scanning(reader: Reader, entry: &ArtifactEntry) -> &'static str {
    let rules = reader.rules_in_force(entry);
    LEVELS.into_iter().find(|level| rules.get(RuleType::Scanning) == Some(level)).unwrap_or(BLOCKING)
}

/// Holds back what was let in under a milder level.
pub(crate) async fn refuse_blocked(app: &App, level: &str, revision: &VersionEntry) -> Result<()> {
    if level != BLOCKING {
        return Ok(());
    }
    let findings = findings(app, revision).await?;
    let blocking: Vec<_> = findings.iter().filter(|finding| finding.blocks()).map(Finding::problem).collect();
    let Some(first) = blocking.first() else { return Ok(()) };
    let message = format!("the scan blocks version '{}': {}", revision.version.id, first.message);
    Err(Error::new(ErrorKind::RuleViolation, message).with_problems(blocking))
}

pub(crate) async fn findings(app: &App, revision: &VersionEntry) -> Result<Arc<Vec<Finding>>> {
    static KEPT: Kept<Vec<Finding>> = LazyLock::new(|| Cache::new(KEPT_ARCHIVES));
    read(app, revision, &KEPT, Skill::findings).await
}

pub(crate) async fn read<T: Default + Send + Sync + 'static>(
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
