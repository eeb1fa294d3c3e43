//! The `[outbound]` section of `cardex.toml`.

use std::path::PathBuf;

use ipnet::IpNet;
use serde::{Deserialize, Serialize};
use url::Url;

#[derive(Clone, Debug, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct OutboundSettings {
    /// The loopback and private addresses that may be contacted by a server that listens beyond loopback.
    #[schemars(with = "Vec<String>")]
    pub allowed_ranges: Vec<IpNet>,
    /// An HTTP proxy, with any user and password in the URL.
    #[schemars(with = "Option<String>")]
    pub proxy: Option<Url>,
    /// The domains and ranges that are contacted without the proxy.
    pub no_proxy: Vec<String>,
    /// PEM files of CAs to trust beside the system's.
    pub ca_files: Vec<PathBuf>,
    /// A PEM file with the certificate chain to show to servers that ask for one.
    pub client_certificate: Option<PathBuf>,
    /// A PEM file with its key, unless that is in the same file.
    pub client_key: Option<PathBuf>,
    /// How long connecting may take.
    pub connect_seconds: u64,
    /// How long an exchange that is no stream may take.
    pub timeout_seconds: u64,
    /// How long a stream may be silent.
    pub idle_seconds: u64,
}

impl Default for OutboundSettings {
    fn default() -> Self {
        Self {
            allowed_ranges: Vec::new(),
            proxy: None,
            no_proxy: Vec::new(),
            ca_files: Vec::new(),
            client_certificate: None,
            client_key: None,
            connect_seconds: 10,
            timeout_seconds: 30,
            idle_seconds: 300,
        }
    }
}
