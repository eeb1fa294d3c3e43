//! The web UI: one shell for every page, and the files of the crate's `ui` folder. Its pages use the other faces' routes.

mod answers;
mod assets;
mod script;
mod shell;

use std::sync::Arc;

use http::Method;
use serde::{Deserialize, Serialize};

use crate::http::{Access, Routes, reply};

/// A row of `ui/pages.json`. The browser's router is handed the same rows.
#[derive(Serialize, Deserialize)]
struct Page {
    path: String,
    module: String,
    /// The addresses that the module gets first.
    #[serde(default, skip_serializing)]
    asks: Vec<String>,
}

/// Only the listed paths are pages, so that a mistyped address of an API still gets that API's error.
pub(crate) fn routes(routes: &mut Routes) {
    let mut face = routes.face("", reply::problem);
    let pages: Arc<Vec<Page>> =
        Arc::new(serde_json::from_str(&assets::text("pages.json")).expect("the table of pages is well formed"));
    for (place, page) in pages.iter().enumerate() {
        let access = if page.asks.is_empty() { Access::Open } else { Access::Visible };
        // It is set on the route, since the face's way is also that of every address that matches nothing.
        face.add(Method::GET, &page.path, access, shell::Shell { pages: pages.clone(), place }).render = shell::refusal;
    }
    face.get("/ui/{build}/{file}", Access::Open, assets::serve);
}
