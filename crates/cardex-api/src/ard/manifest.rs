//! The static manifest: one document that passes the schemas of AI Catalog and of both ARD drafts.

use cardex_catalog::Result;
use serde::Serialize;

use super::entries::{Entry, REGISTRY, Site};
use super::filter::Filter;
use super::{ArdSettings, list};
use crate::http::{Call, Detached, Response, reply};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Manifest<'a, Entries> {
    spec_version: &'a str,
    host: Host<'a>,
    entries: Entries,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Host<'a> {
    display_name: &'a str,
    identifier: &'a str,
}

impl<'a, Entries> Manifest<'a, Entries> {
    pub fn new(settings: &'a ArdSettings, site: &'a Site, entries: Entries) -> Self {
        let host = Host { display_name: &settings.host_name, identifier: &site.publisher };
        Self { spec_version: &settings.spec_version, host, entries }
    }
}

pub(super) async fn ai_catalog(call: &Call<'_>) -> Result<Response> {
    let part = call.query().amount("part", 1, 1..=u32::MAX as usize)?;
    call.detach_if(true, |call| write(call, part)).await
}

/// The first part names the registry, and every further part as a nested catalog.
async fn write(call: Detached, part: usize) -> Result<Response> {
    let (site, settings) = (Site::of(&call), &call.app.settings.ard);
    let size = settings.manifest_entries.get();
    let page = list::in_usual_order(call.reader(), &site, &Filter::default(), (part - 1).saturating_mul(size), size);
    let own = |id: &str, name: String, r#type, path: &str| Entry {
        identifier: site.identifier("system", id),
        display_name: name.into(),
        r#type,
        url: format!("{}/.well-known/{path}", site.base_url),
        ..Entry::default()
    };

    let mut entries = Vec::with_capacity(page.items.len() + 1);
    if part == 1 && settings.enabled {
        entries.push(own("registry", settings.host_name.clone(), REGISTRY, "ard/search"));
    }
    entries.extend(page.items.into_iter().filter_map(|entry| site.entry(entry)));
    entries.extend((2..=page.count.div_ceil(size)).filter(|_| part == 1).map(|further| {
        let (name, path) =
            (format!("{}, part {further}", settings.host_name), format!("ai-catalog.json?part={further}"));
        own(&format!("catalog-{further}"), name, "application/ai-catalog+json", &path)
    }));
    reply::json(&Manifest::new(settings, &site, entries))
}
