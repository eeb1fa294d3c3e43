//! The route table. Every route states who may use it, and which face words its errors.

use std::collections::HashMap;

use cardex_catalog::{Error, Result};
use futures_util::future::BoxFuture;
use http::Method;

use super::metrics::RouteMetrics;
use super::{Call, Response};
use crate::Settings;

/// The least that a caller needs. The catalog then checks each group and artifact that is touched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// It shows nothing from the catalog.
    Open,
    /// Anyone may ask, and gets only what they may see.
    Visible,
    Read,
    Write,
    Admin,
}

#[derive(Clone, Debug)]
pub struct RouteInfo {
    pub method: Method,
    /// Parameters are in braces.
    pub path: String,
    pub access: Access,
}

/// Words an error in a face's own format.
pub(crate) type Render = fn(&Error, &Settings) -> Response;

pub(crate) struct Route {
    pub info: RouteInfo,
    pub handler: Box<dyn for<'a> Handler<'a>>,
    pub render: Render,
    pub metrics: RouteMetrics,
    /// Pages of any site may read it.
    pub any_origin: bool,
}

/// Any `async fn(&Call) -> Result<Response>`.
pub(crate) trait Handler<'a>: Send + Sync {
    fn handle(&self, call: &'a Call<'a>) -> BoxFuture<'a, Result<Response>>;
}

impl<'a, F, Answer> Handler<'a> for F
where
    F: Fn(&'a Call<'a>) -> Answer + Send + Sync,
    Answer: Future<Output = Result<Response>> + Send + 'a,
{
    fn handle(&self, call: &'a Call<'a>) -> BoxFuture<'a, Result<Response>> {
        Box::pin(self(call))
    }
}

#[derive(Default)]
pub(crate) struct Routes {
    /// From a path to its place in `paths`. Paths are matched before they are decoded, so `%2F` divides nothing.
    matcher: matchit::Router<usize>,
    places: HashMap<String, usize>,
    paths: Vec<Vec<Route>>,
    /// Each face's base, for paths below it that match nothing.
    bases: Vec<(&'static str, Render)>,
}

/// Adds routes below a base.
pub(crate) struct Face<'a> {
    routes: &'a mut Routes,
    base: &'static str,
    render: Render,
}

impl Routes {
    pub fn face(&mut self, base: &'static str, render: Render) -> Face<'_> {
        self.bases.push((base, render));
        Face { routes: self, base, render }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Route> {
        self.paths.iter().flatten()
    }

    /// The routes of a path, one for each method, and the path's parameters.
    pub fn find<'a>(&'a self, path: &'a str) -> Option<(&'a [Route], matchit::Params<'a, 'a>)> {
        let found = self.matcher.at(path).ok().or_else(|| self.matcher.at(path.strip_suffix('/')?).ok())?;
        Some((&self.paths[*found.value], found.params))
    }

    /// How the nearest face words errors.
    pub fn render_for(&self, path: &str) -> Render {
        let nearest = self
            .bases
            .iter()
            .filter(|(base, _)| path.starts_with(base))
            .min_by_key(|(base, _)| path.len() - base.len());
        nearest.map_or(super::reply::problem, |(_, render)| *render)
    }
}

impl Face<'_> {
    /// Also answers HEAD.
    pub fn get(&mut self, path: &str, access: Access, handler: impl for<'a> Handler<'a> + 'static) {
        self.add(Method::GET, path, access, handler);
    }

    pub fn post(&mut self, path: &str, access: Access, handler: impl for<'a> Handler<'a> + 'static) {
        self.add(Method::POST, path, access, handler);
    }

    pub fn put(&mut self, path: &str, access: Access, handler: impl for<'a> Handler<'a> + 'static) {
        self.add(Method::PUT, path, access, handler);
    }

    pub fn delete(&mut self, path: &str, access: Access, handler: impl for<'a> Handler<'a> + 'static) {
        self.add(Method::DELETE, path, access, handler);
    }

    pub fn add(
        &mut self,
        method: Method,
        path: &str,
        access: Access,
        handler: impl for<'a> Handler<'a> + 'static,
    ) -> &mut Route {
        let path = format!("{}{path}", self.base);
        let Routes { matcher, places, paths, .. } = self.routes;
        let place = *places.entry(path.clone()).or_insert_with(|| {
            matcher.insert(&path, paths.len()).unwrap_or_else(|error| panic!("the route {path} clashes: {error}"));
            paths.push(Vec::new());
            paths.len() - 1
        });
        assert!(paths[place].iter().all(|route| route.info.method != method), "{method} {path} is added twice");
        let (handler, metrics) = (Box::new(handler), RouteMetrics::default());
        let info = RouteInfo { method, path, access };
        paths[place].push_mut(Route { info, handler, render: self.render, metrics, any_origin: false })
    }
}
