//! One request, as a handler sees it.

use std::borrow::Cow;
use std::net::IpAddr;
use std::str::FromStr;
use std::sync::Arc;

use bytes::Bytes;
use cardex_catalog::{ArtifactId, Caller, Catalog, EntryName, Error, GroupId, Reader, Result, VersionPath, View};
use http::header::AsHeaderName;
use http::request::Parts;
use serde::de::DeserializeOwned;

use super::Query;
use super::body::{self, RequestBody};
use crate::App;

pub(crate) struct Call<'a> {
    pub app: &'a Arc<App>,
    pub head: &'a Parts,
    pub peer: IpAddr,
    pub caller: Caller,
    /// The catalog as it stood when the request arrived.
    pub view: Arc<View>,
    pub body: &'a RequestBody,
    pub(super) params: matchit::Params<'a, 'a>,
}

impl<'a> Call<'a> {
    pub fn catalog(&self) -> &'a Catalog {
        &self.app.catalog
    }

    pub fn reader(&self) -> Reader<'_> {
        self.view.reader(&self.caller)
    }

    /// For a read whose work grows with the catalog, and would hold up the other requests of its thread.
    pub async fn read_off_thread<T: Send + 'static>(
        &self,
        read: impl FnOnce(Reader) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (view, caller) = (self.view.clone(), self.caller.clone());
        tokio::task::spawn_blocking(move || read(view.reader(&caller))).await?
    }

    pub fn header(&self, name: impl AsHeaderName) -> Option<&'a str> {
        self.head.headers.get(name)?.to_str().ok()
    }

    pub fn query(&self) -> Query<'a> {
        Query::parse(self.head.uri.query().unwrap_or_default())
    }

    pub fn has_param(&self, name: &str) -> bool {
        self.params.get(name).is_some()
    }

    /// A parameter of the route's path, decoded.
    pub fn text_param(&self, name: &str) -> Result<Cow<'a, str>> {
        let raw =
            self.params.get(name).ok_or_else(|| Error::internal(format_args!("the route has no parameter {name}")))?;
        percent_encoding::percent_decode_str(raw)
            .decode_utf8()
            .map_err(|_| Error::bad_request(format!("the {name} in the path is not UTF-8")))
    }

    pub fn param<T: FromStr<Err: Into<Error>>>(&self, name: &str) -> Result<T> {
        self.text_param(name)?.parse().map_err(Into::into)
    }

    /// The path's `{groupId}` and `{artifactId}`.
    pub fn artifact_path(&self) -> Result<(GroupId, ArtifactId)> {
        Ok((self.param("groupId")?, self.param("artifactId")?))
    }

    /// The path's entry, with the version that a parameter of the query names.
    pub fn entry_name(&self, parameter: &str) -> Result<EntryName> {
        let (group, artifact) = self.artifact_path()?;
        Ok(EntryName { group, artifact, version: self.query().parsed(parameter)? })
    }

    /// The path's entry, at the query's `version` or else the latest.
    pub fn queried_version(&self) -> Result<VersionPath> {
        self.entry_name("version").map(Into::into)
    }

    /// The whole body, un-gzipped.
    pub async fn bytes(&self) -> Result<Bytes> {
        self.body.read(&self.head.headers, self.app).await
    }

    /// For a body that may be left out.
    pub async fn json_or_default<T: DeserializeOwned + Default + Send + 'static>(&self) -> Result<T> {
        let bytes = self.bytes().await?;
        if bytes.is_empty() { Ok(T::default()) } else { body::off_thread_if_large(bytes, body::parse_json).await }
    }

    pub async fn json<T: DeserializeOwned + Send + 'static>(&self) -> Result<T> {
        body::off_thread_if_large(self.bytes().await?, body::parse_json).await
    }
}
