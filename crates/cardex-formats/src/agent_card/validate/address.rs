//! The form of the URLs in a card. None is ever contacted.

use serde_json::Value;
use url::Url;

use crate::manifest::lenient::Lenient;
use crate::manifest::shape::Shape::Text;
use crate::manifest::shape::{Path, Report};

/// Checks the `url` of `holder`, if it has one, for the binding that `binding_member` names.
pub(crate) fn address(holder: &Value, binding_member: &str, path: &Path, report: &mut Report) {
    let Some(url) = holder.get("url") else { return };
    let path = Path::Member(path, "url");
    let is_grpc = holder.field(binding_member).as_str().is_some_and(|binding| binding.eq_ignore_ascii_case("GRPC"));
    match url.as_str() {
        Some(text) if is_grpc && !is_host_and_port(text) && !is_http_url(text) => {
            report.fault(&path, format_args!("must be host:port or an http or https URL, but is '{text:.100}'"));
        }
        Some(_) if is_grpc => {}
        _ => http_url(url, &path, report),
    }
}

pub(super) fn http_url(value: &Value, path: &Path, report: &mut Report) {
    match value.as_str() {
        Some(text) if is_http_url(text) => {}
        Some(text) => {
            report.fault(path, format_args!("must be an http or https URL with a host, but is '{text:.100}'"))
        }
        None => report.check(value, &Text, path),
    }
}

fn is_http_url(text: &str) -> bool {
    // The URL parser repairs much, as browsers do. What needs repair will trip other clients.
    text.split_once("://").is_some_and(|(scheme, rest)| {
        (scheme.eq_ignore_ascii_case("https") || scheme.eq_ignore_ascii_case("http"))
            && !rest.starts_with('/')
            && !rest.bytes().any(|byte| matches!(byte, 0..=b' ' | b'{' | b'}' | b'<' | b'>' | b'\\'))
            && Url::parse(text).is_ok()
    })
}

fn is_host_and_port(text: &str) -> bool {
    let has_port = text.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
    has_port && !text.contains(['/', '?', '#', '@']) && is_http_url(&format!("http://{text}"))
}
