//! Where a request was sent, and whether a web page that is not ours sent it.

use std::net::{IpAddr, SocketAddr};

use cardex_catalog::{Error, ErrorKind, Result};
use http::header::{HOST, ORIGIN};
use http::request::Parts;
use http::uri::Authority;

use super::{Call, cors};
use crate::ServerSettings;

/// Any page in the user's browser can reach a local server: directly, which shows in `Origin`,
/// or by pointing its own name at this machine, which shows in `Host`.
pub(super) fn refuse_foreign(head: &Parts, settings: &ServerSettings, any_origin: bool) -> Result<()> {
    let public = settings.public_url.as_ref();
    let authority = authority(head).unwrap_or("localhost");
    let host = host_of(authority);
    let is_ours = || {
        is_local(host) || public.and_then(|url| url.host_str()).is_some_and(|public| public.eq_ignore_ascii_case(host))
    };
    if settings.listen.ip().is_loopback() && !settings.open && !is_ours() {
        let message = "the Host header names another machine; set server.public_url if this server goes by that name";
        return Err(Error::new(ErrorKind::Forbidden, message));
    }
    if any_origin { Ok(()) } else { refuse_foreign_origin(head, settings) }
}

pub(super) fn refuse_foreign_origin(head: &Parts, settings: &ServerSettings) -> Result<()> {
    if !head.headers.contains_key(ORIGIN)
        || is_own_page(head, settings)
        || cors::allowed_origin(head, settings).is_some()
    {
        return Ok(());
    }
    Err(Error::new(
        ErrorKind::Forbidden,
        "the Origin header names another site, which server.cors_origins does not list",
    ))
}

fn is_own_page(head: &Parts, settings: &ServerSettings) -> bool {
    let origin = head.headers.get(ORIGIN).and_then(|origin| origin.to_str().ok()).unwrap_or_default();
    let authority = authority(head).unwrap_or("localhost");
    origin.split_once("://").is_some_and(|(_, origin)| origin.eq_ignore_ascii_case(authority))
        || settings.public_url.as_ref().is_some_and(|url| url.origin().ascii_serialization() == origin)
}

impl Call<'_> {
    /// The address that this server goes by for this client, without a final slash.
    pub fn base_url(&self) -> String {
        let settings = &self.app.settings.server;
        if let Some(public) = &settings.public_url {
            return public.as_str().trim_end_matches('/').to_owned();
        }
        let secure = self.forwarded("x-forwarded-proto").unwrap_or(settings.scheme()).eq_ignore_ascii_case("https");
        let (scheme, usual_port) = if secure { ("https", ":443") } else { ("http", ":80") };
        let named = [self.forwarded("x-forwarded-host"), authority(self.head)].into_iter().flatten();
        match named.into_iter().find(|authority| !authority.contains('@') && authority.parse::<Authority>().is_ok()) {
            Some(authority) => format!("{scheme}://{}", authority.strip_suffix(usual_port).unwrap_or(authority)),
            None => format!("{scheme}://{}", settings.listen),
        }
    }

    pub fn is_from_own_page(&self) -> bool {
        is_own_page(self.head, &self.app.settings.server)
    }

    pub fn is_from_trusted_proxy(&self) -> bool {
        self.is_trusted(self.peer)
    }

    /// The nearest hop that is no listed proxy. What stands before it in `X-Forwarded-For` is the client's own word.
    pub fn client_address(&self) -> IpAddr {
        let lists = self.head.headers.get_all("x-forwarded-for").iter().rev();
        let hops = lists.flat_map(|list| list.to_str().unwrap_or_default().rsplit(',')).map(str::trim);
        let mut hops = hops.map_while(|hop| hop.parse().or_else(|_| hop.parse().map(|hop: SocketAddr| hop.ip())).ok());
        let mut address = self.peer;
        while self.is_trusted(address)
            && let Some(hop) = hops.next()
        {
            address = IpAddr::to_canonical(&hop);
        }
        address
    }

    /// What limits are counted by: the client's address, or in IPv6 its /64, since one host may have all of that.
    pub fn client(&self) -> IpAddr {
        match self.client_address() {
            IpAddr::V6(address) => IpAddr::V6((address.to_bits() >> 64 << 64).into()),
            address => address,
        }
    }

    fn is_trusted(&self, address: IpAddr) -> bool {
        self.app.settings.server.trusted_proxies.iter().any(|range| range.contains(&address))
    }

    /// The first value of a proxy's header, if a listed proxy sent it.
    fn forwarded(&self, name: &'static str) -> Option<&str> {
        self.header(name).filter(|_| self.is_from_trusted_proxy())?.split(',').next().map(str::trim)
    }
}

fn authority(head: &Parts) -> Option<&str> {
    let header = || head.headers.get(HOST).map(|host| host.to_str().unwrap_or_default());
    head.uri.authority().map(Authority::as_str).or_else(header)
}

fn host_of(authority: &str) -> &str {
    match authority.rsplit_once(':') {
        Some((host, port)) if !port.ends_with(']') => host,
        _ => authority,
    }
}

fn is_local(host: &str) -> bool {
    let address = || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|address| address.is_loopback());
    host == "127.0.0.1"
        || host.rsplit('.').next().is_some_and(|last| last.eq_ignore_ascii_case("localhost"))
        || address()
}
