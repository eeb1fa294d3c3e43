//! Asks the API for what a page will ask first, so that the answers can come with the shell.

use std::collections::BTreeMap;

use super::Page;
use crate::http::Call;

/// The shell is not compressed, since it holds a caller's data beside text that a link can choose. A page fetches the rest.
const LIMIT_BYTES: usize = 48 << 10;

/// The bodies, by address. A request that fails is left for the page to make, and to explain.
pub(super) async fn of(page: &Page, call: &Call<'_>) -> BTreeMap<String, String> {
    let (mut answers, mut room) = (BTreeMap::new(), LIMIT_BYTES);
    for address in addresses(page, call) {
        if let Some(body) = call.get(&format!("/{address}"), room).await {
            room -= body.len();
            answers.insert(address, String::from_utf8_lossy(&body).into_owned());
        }
    }
    answers
}

/// None if the query has a parameter that they do not pass on, since the page then shows something else.
fn addresses(page: &Page, call: &Call) -> Vec<String> {
    let is_passed_on = |name: &str| page.asks.iter().any(|ask| ask.split(['?', '&']).any(|part| part == name));
    let mut given = form_urlencoded::parse(call.head.uri.query().unwrap_or_default().as_bytes());
    if !given.all(|(name, _)| is_passed_on(&name)) {
        return Vec::new();
    }
    page.asks.iter().map(|ask| filled(ask, page, call)).collect()
}

/// `{name}` takes that segment of the page's path, and a parameter without a value takes those of the page's query.
fn filled(ask: &str, page: &Page, call: &Call) -> String {
    let (path, parameters) = ask.split_once('?').unwrap_or((ask, ""));
    let segments = || page.path.split('/').zip(call.head.uri.path().split('/'));
    let segment = |part| segments().find(|(name, _)| *name == part).map_or(part, |(_, given)| given);
    let path = path.split('/').map(segment).collect::<Vec<_>>().join("/");
    let (given, mut query) = (call.query(), form_urlencoded::Serializer::new(String::new()));
    for parameter in parameters.split_terminator('&') {
        match parameter.split_once('=') {
            Some((name, value)) => query.append_pair(name, value),
            None => query.extend_pairs(given.all(parameter).map(|value| (parameter, value))),
        };
    }
    format!("{path}?{}", query.finish()).trim_end_matches('?').into()
}
