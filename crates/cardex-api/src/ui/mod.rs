//! The web UI: one shell for every page, and the files of the crate's `ui` folder. Its pages use the other faces' routes.

mod assets;
mod shell;

use serde::{Deserialize, Serialize};

use crate::http::{Access, Routes, reply};

/// A row of `ui/pages.json`. The browser's router is handed the same rows.
#[derive(Clone, Serialize, Deserialize)]
struct Page {
    path: String,
    module: String,
}

/// Only the listed paths are pages, so that a mistyped address of an API still gets that API's error.
pub(crate) fn routes(routes: &mut Routes) {
    let mut face = routes.face("", reply::problem);
    let table = assets::file("pages.json").expect("the table of pages is embedded");
    let pages: Vec<Page> = serde_json::from_slice(&table.data).expect("the table of pages is well formed");
    for page in &pages {
        face.get(&page.path, Access::Open, shell::Shell { module: page.module.clone(), pages: pages.clone() });
    }
    face.get("/ui/{build}/{*file}", Access::Open, assets::serve);
}
