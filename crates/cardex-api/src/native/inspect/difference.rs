//! Two stored versions side by side, with what the newer one breaks.

use std::collections::BTreeMap;

use cardex_catalog::{ErrorKind, Result};
use cardex_formats::skill::File;
use cardex_formats::{Change, Problem, syntax};
use http::Method;
use schemars::JsonSchema;
use serde::Serialize;

use super::files::{readable, unpacked};
use super::side_by_side::{self, Allowance, Row};
use crate::http::{Access, Call, Response, gzip};
use crate::native::Api;
use crate::native::entries::{Compared, ENTRY};

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "VersionDifference")]
struct Difference {
    /// What changes for users of the older version. Null if that cannot be told.
    verdict: Option<Compared>,
    /// Why it cannot.
    unjudged: Option<String>,
    /// Those that differ.
    files: Vec<FileDifference>,
    /// Whether rows past the first 2,000 were left out.
    truncated: bool,
}

#[derive(Serialize, JsonSchema)]
struct FileDifference {
    /// Empty for a document that is no archive.
    path: String,
    /// Null if the file is not text.
    rows: Option<Vec<Row>>,
}

pub(super) fn routes(api: &mut Api) {
    api.add(Method::GET, &format!("{ENTRY}/difference"), Access::Visible, difference)
        .named("getDifference", "Sets two versions side by side, and marks what breaks users of the older.")
        .query::<String>("from", "The older version; by default the latest.")
        .query::<String>("to", "The newer version; by default the latest.")
        .returns::<Difference>();
}

async fn difference(call: &Call<'_>) -> Result<Response> {
    let (catalog, older, newer) = (call.catalog(), super::served(call, "from")?, super::served(call, "to")?);
    let (verdict, unjudged) = match catalog.compare(call.reader(), older, &catalog.upload_of(newer).await?).await {
        Ok(comparison) => (Some(Compared::new(older.name().to_string(), comparison)), None),
        Err(error) if error.kind == ErrorKind::Incomparable => (None, Some(error.message)),
        Err(error) => return Err(error),
    };
    let sides = [unpacked(call, older).await?, unpacked(call, newer).await?];
    let difference = tokio::task::spawn_blocking(move || {
        let (changes, mut allowance) = (verdict.as_ref().map_or(&[][..], |verdict| &verdict.changes), Allowance::new());
        let files = differing(&sides).map(|(path, pair)| FileDifference::of(path, pair, changes, &mut allowance));
        Difference { files: files.collect(), truncated: allowance.overdrawn, verdict, unjudged }
    });
    gzip::json(call, &difference.await?).await
}

/// Each path with its file on either side, unless both are the same.
fn differing(sides: &[Vec<File>; 2]) -> impl Iterator<Item = (&str, [Option<&File>; 2])> {
    let mut pairs = BTreeMap::<&str, [Option<&File>; 2]>::new();
    for (side, files) in sides.iter().enumerate() {
        files.iter().for_each(|file| pairs.entry(&file.path).or_default()[side] = Some(file));
    }
    pairs.into_iter().filter(|(_, [old, new])| old.map(|file| &file.bytes) != new.map(|file| &file.bytes))
}

impl FileDifference {
    fn of(path: &str, pair: [Option<&File>; 2], changes: &[Change], allowance: &mut Allowance) -> Self {
        let [old, new] = pair.map(|file| file.map_or(Some(String::new()), |file| readable(&file.bytes)));
        let rows = old.zip(new).map(|(old, new)| {
            let breaks = if path.is_empty() { breaks_by_line(&old, changes) } else { BTreeMap::new() };
            side_by_side::rows(&old, &new, breaks, allowance)
        });
        Self { path: path.into(), rows }
    }
}

/// Leaves out those that name no place in the older text.
fn breaks_by_line(old: &str, changes: &[Change]) -> BTreeMap<usize, Vec<String>> {
    let breaks = changes.iter().filter(|change| change.breaking);
    let mut problems: Vec<_> = breaks.map(|change| Problem::new(&change.path, &change.message)).collect();
    syntax::locate(old.as_bytes(), &mut problems);
    let mut lines = BTreeMap::<_, Vec<_>>::new();
    for Problem { message, position, .. } in problems {
        if let Some(position) = position.filter(|position| position.line > 1) {
            lines.entry(position.line).or_default().push(message);
        }
    }
    lines
}
