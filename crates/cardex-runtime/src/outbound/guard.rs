//! Which addresses may be contacted. It is the client's resolver too, so what is checked is what is dialled.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::{Arc, LazyLock};

use ipnet::IpNet;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use url::{Host, Url};

use super::Failure;

/// Link-local, the clouds' metadata services outside it, and what is no single host.
static NEVER: LazyLock<Vec<IpNet>> = LazyLock::new(|| {
    ranges(
        "169.254.0.0/16 fe80::/10 100.100.100.200/32 168.63.129.16/32 192.0.0.0/24 fd00:ec2::/32 fd20:ce::254/128 \
         fd00:c1::a9fe:a9fe/128 0.0.0.0/8 ::/128 224.0.0.0/4 255.255.255.255/32 ff00::/8 2001::/32",
    )
});

static PRIVATE: LazyLock<Vec<IpNet>> = LazyLock::new(|| {
    ranges(
        "127.0.0.0/8 ::1/128 10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 100.64.0.0/10 198.18.0.0/15 240.0.0.0/4 \
         fc00::/7 fec0::/10 64:ff9b:1::/48",
    )
});

#[derive(Clone)]
pub(super) struct Guard {
    allowed: Arc<[IpNet]>,
}

impl Guard {
    pub fn new(allowed: &[IpNet], allow_private: bool) -> Self {
        Self { allowed: if allow_private { PRIVATE.as_slice() } else { allowed }.into() }
    }

    pub fn check_url(&self, url: &Url) -> Result<(), Failure> {
        match (url.scheme(), url.host()) {
            ("http" | "https", Some(Host::Domain(_))) => Ok(()),
            ("http" | "https", Some(Host::Ipv4(address))) => self.check(address.into(), &address.to_string()),
            ("http" | "https", Some(Host::Ipv6(address))) => self.check(address.into(), &address.to_string()),
            _ => Err(Failure::Refused("only http and https URLs are contacted".into())),
        }
    }

    /// A name is refused if any of its addresses is.
    pub async fn lookup(&self, host: &str, port: u16) -> Result<Vec<SocketAddr>, Failure> {
        let addresses: Vec<_> = tokio::net::lookup_host((host, port)).await.map_err(Failure::unreachable)?.collect();
        addresses.iter().try_for_each(|address| self.check(address.ip(), host))?;
        Ok(addresses)
    }

    /// The refusal names the host as it was given, since what a name resolves to is not the caller's to learn.
    fn check(&self, address: IpAddr, host: &str) -> Result<(), Failure> {
        let address = unwrapped(address);
        let is_in = |ranges: &[IpNet]| ranges.iter().any(|range| range.contains(&address));
        let reason = if is_in(&NEVER) {
            "a link-local, metadata or reserved address, which is never contacted"
        } else if is_in(&PRIVATE) && !is_in(&self.allowed) {
            "a loopback or private address; an admin can list its range in outbound.allowed_ranges"
        } else {
            return Ok(());
        };
        Err(Failure::Refused(format!("{host} is {reason}")))
    }
}

impl Resolve for Guard {
    fn resolve(&self, name: Name) -> Resolving {
        let guard = self.clone();
        Box::pin(async move { Ok(Box::new(guard.lookup(name.as_str(), 0).await?.into_iter()) as Addrs) })
    }
}

/// The IPv4 address that an IPv6 address leads to: mapped, compatible, NAT64 or 6to4.
fn unwrapped(address: IpAddr) -> IpAddr {
    let IpAddr::V6(six) = address else { return address };
    match six.segments() {
        _ if six.is_loopback() || six.is_unspecified() => address,
        [0, 0, 0, 0, 0, 0 | 0xffff, high, low] | [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
            Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)).into()
        }
        _ => address,
    }
}

fn ranges(list: &str) -> Vec<IpNet> {
    list.split_whitespace().map(|range| range.parse().expect("a valid range")).collect()
}
