//! The fields that each kind of security scheme needs in a card older than 1.0.

use serde_json::Value;

use crate::agent_card::security::{Kind, unwrap_scheme};
use crate::manifest::lenient::Lenient;
use crate::manifest::shape::Shape::Text;
use crate::manifest::shape::{ANY_OBJECT, Member, Path, Report, required};

pub(super) fn flat_scheme(scheme: &Value, path: &Path, report: &mut Report) {
    const API_KEY: &[Member] = &[required("name", Text), required("in", Text)];
    const API_KEY_WITH_LOCATION: &[Member] = &[required("name", Text), required("location", Text)];
    const HTTP: &[Member] = &[required("scheme", Text)];
    const OAUTH2: &[Member] = &[required("flows", ANY_OBJECT)];
    const OPEN_ID_CONNECT: &[Member] = &[required("openIdConnectUrl", Text)];
    if !scheme.is_object() {
        return report.check(scheme, &ANY_OBJECT, path);
    }
    let Some((kind, body)) = unwrap_scheme(scheme) else {
        return report.fault(&Path::Member(path, "type"), "must be apiKey, http, oauth2, openIdConnect or mutualTLS");
    };
    let members = match kind {
        Kind::ApiKey if body.get("location").is_some() => API_KEY_WITH_LOCATION,
        Kind::ApiKey => API_KEY,
        Kind::Http => HTTP,
        Kind::OAuth2 => OAUTH2,
        Kind::OpenIdConnect => OPEN_ID_CONNECT,
        Kind::MutualTls => &[],
    };
    let wrapper = scheme.members().find(|(_, member)| std::ptr::eq(*member, body));
    match wrapper {
        Some((key, _)) => report.check_members(body, members, &Path::Member(path, key)),
        None => report.check_members(body, members, path),
    }
}
