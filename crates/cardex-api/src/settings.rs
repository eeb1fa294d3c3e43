//! How the server and its faces behave. Each field of [`Settings`] is a section of `cardex.toml`.

use std::net::{Ipv4Addr, SocketAddr};

use cardex_runtime::kubernetes::ClusterAccess;
use ipnet::IpNet;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::AgentSettings;

#[derive(Clone, Debug, Default, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub server: ServerSettings,
    pub overload: crate::http::OverloadSettings,
    pub replicas: crate::http::ReplicaSettings,
    pub retention: cardex_runtime::retention::RetentionSettings,
    pub auth: crate::AuthSettings,
    pub audit: crate::AuditSettings,
    pub outbound: cardex_runtime::outbound::OutboundSettings,
    pub health: cardex_runtime::health::HealthSettings,
    pub search: cardex_runtime::search::SearchSettings,
    pub sources: cardex_runtime::sources::SourceSettings,
    pub agent: AgentSettings,
    pub gateway: cardex_runtime::calls::GatewaySettings,
    pub ard: crate::ArdSettings,
    pub apicurio: ApicurioSettings,
}

#[derive(Clone, Debug, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ServerSettings {
    /// The address and port for HTTP/1.1 and HTTP/2.
    pub listen: SocketAddr,
    /// The address that clients use, if it is not the one that requests arrive with.
    #[schemars(with = "Option<String>")]
    pub public_url: Option<Url>,
    /// Allows listening beyond loopback with no authentication. Anyone who reaches the port is then an admin.
    pub open: bool,
    /// The addresses whose `X-Forwarded-*` headers are believed.
    #[schemars(with = "Vec<String>")]
    pub trusted_proxies: Vec<IpNet>,
    /// The sites, such as `https://portal.example.com`, whose pages may use the API.
    #[schemars(with = "Vec<String>")]
    pub cors_origins: Vec<Url>,
    /// A PEM file with the certificate chain. It switches TLS on.
    pub tls_certificate: Option<std::path::PathBuf>,
    /// A PEM file with its key, unless that is in the same file.
    pub tls_key: Option<std::path::PathBuf>,
    /// Logs every request. Otherwise only changes and failures of the server are logged.
    pub log_requests: bool,
    /// How long a shutdown waits for requests in progress.
    pub shutdown_seconds: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ApicurioSettings {
    /// Serves `/.well-known/mcp-tools`.
    pub mcp_tools: bool,
    /// A rule violation is 409, as in Apicurio 2, and not 400.
    pub legacy_error_codes: bool,
}

impl Settings {
    /// Sign-in and sources reach Kubernetes in the same way.
    pub(crate) fn cluster_access(&self) -> ClusterAccess {
        let cluster = self.auth.kubernetes.clone();
        let (url, token_file, ca_file) = (cluster.url, cluster.token_file, cluster.ca_file);
        ClusterAccess { url, token_file, ca_file, outbound: self.outbound.clone() }
    }
}

impl ServerSettings {
    pub fn scheme(&self) -> &'static str {
        if self.tls_certificate.is_some() { "https" } else { "http" }
    }
}

impl Default for ApicurioSettings {
    fn default() -> Self {
        Self { mcp_tools: true, legacy_error_codes: false }
    }
}

impl Default for ServerSettings {
    fn default() -> Self {
        Self {
            listen: (Ipv4Addr::LOCALHOST, 8080).into(),
            public_url: None,
            open: false,
            trusted_proxies: ["127.0.0.0/8", "::1/128"].map(|range| range.parse().expect("a valid range")).into(),
            cors_origins: Vec::new(),
            tls_certificate: None,
            tls_key: None,
            log_requests: false,
            shutdown_seconds: 25,
        }
    }
}
