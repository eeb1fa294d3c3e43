//! The API server of the cluster that Cardex runs in.

use std::path::PathBuf;
use std::time::Duration;

use bytes::Bytes;
use cardex_catalog::{Error, ErrorKind, Result};
use reqwest::{Method, RequestBuilder};
use url::Url;

use crate::outbound::{Outbound, OutboundSettings};

const TIME_LIMIT: Duration = Duration::from_secs(10);

#[derive(Clone, Debug)]
pub struct ClusterAccess {
    pub url: Url,
    pub token_file: PathBuf,
    pub ca_file: PathBuf,
    pub outbound: OutboundSettings,
}

pub struct Cluster {
    access: ClusterAccess,
    outbound: Outbound,
}

impl Cluster {
    /// The operator names the API server, so it may have a private address, and no proxy stands before it.
    pub fn new(mut access: ClusterAccess) -> Result<Self> {
        access.outbound.proxy = None;
        access.outbound.ca_files.extend((access.url.scheme() == "https").then(|| access.ca_file.clone()));
        Ok(Self { outbound: Outbound::new(&access.outbound, true)?, access })
    }

    /// The body of a reply that must succeed. `complete` adds a query or a body.
    pub async fn ask(
        &self,
        method: Method,
        path: &str,
        complete: impl FnOnce(RequestBuilder) -> RequestBuilder,
        byte_limit: usize,
    ) -> Result<Bytes> {
        let ClusterAccess { url, token_file, .. } = &self.access;
        let unreadable = |error| Error::new(ErrorKind::Unavailable, format!("{}: {error}", token_file.display()));
        // The kubelet replaces the file as the token ages.
        let token = tokio::fs::read_to_string(token_file).await.map_err(unreadable)?;
        let url = format!("{}{path}", url.as_str().trim_end_matches('/')).parse().map_err(Error::internal)?;
        let request = self.outbound.request(method, &url)?.bearer_auth(token.trim()).timeout(TIME_LIMIT);
        Ok(self.outbound.fetch(complete(request), byte_limit).await?.success()?)
    }
}
