//! The id for an item that has no entry yet.

use cardex_catalog::commands::Naming;
use cardex_catalog::sources::SourceItem;
use cardex_catalog::{ArtifactId, Digest, EntryName, Error, ErrorKind, Result, slug};

use super::item::Item;
use super::pass::Pass;
use crate::lock;

/// It leaves room for a suffix within the longest slug.
const STEM_BYTES: usize = 100;

impl Pass<'_> {
    /// Also gives the item that had this entry until it left, as a file does that is renamed.
    /// Where another item of this source has the name, the id gains a suffix.
    pub fn name(&self, item: &Item, own_name: Option<&str>) -> Result<(Naming, Option<SourceItem>)> {
        let names = [item.name.as_deref(), own_name, Some(&item.key)].into_iter().flatten();
        let plain = names.map(slug).find(|name| !name.is_empty()).unwrap_or_else(|| "entry".into());
        let suffixed = format!("{plain:.STEM_BYTES$} {:.6}", Digest::of(&[item.key.as_bytes()]).to_string());
        let (view, group) = (self.around.catalog.view(), &self.source.terms.group);
        let (reader, origin) = (view.reader(&self.source.caller), origin_name(self.id));
        let conflict = |what: String| Err(Error::new(ErrorKind::Conflict, what));
        for name in [plain, slug(&suffixed)] {
            let id: ArtifactId = name.parse()?;
            let entry = reader.artifact(group, &id).ok();
            let holder = entry.and_then(|entry| reader.origin(entry));
            let is_foreign = match holder {
                Some(holder) => holder.source_id != self.id,
                None => entry.is_some_and(|entry| entry.artifact.origin.as_deref() != Some(&origin)),
            };
            if is_foreign {
                let name = EntryName::new(group, &id, None);
                return conflict(format!("{name} came from elsewhere; rename one of them, or take another group"));
            }
            let is_taken = holder.is_some_and(|holder| holder.key != item.key && self.may_list(holder.key));
            if !is_taken && lock(&self.claimed).insert(id) {
                let naming = Naming::Derived { origin: origin.into(), name: Some(name), fallback: None };
                return Ok((naming, holder.map(|holder| holder.item.clone())));
            }
        }
        conflict("other items of this source have its name".into())
    }
}

/// What the entries that a source makes are marked with.
pub(super) fn origin_name(source_id: &str) -> String {
    format!("source:{source_id}")
}
