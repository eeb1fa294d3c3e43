//! Redirects. Within an origin a request is repeated as it is. Only a read leaves it, and without its credentials.

use std::time::Duration;

use reqwest::header::{ACCEPT, HeaderMap, IF_MODIFIED_SINCE, IF_NONE_MATCH, LOCATION, RANGE};
use reqwest::redirect::Policy;
use reqwest::{Method, Request, Response};

use super::Failure;

pub(super) const LIMIT: usize = 5;

/// What of a request may go on to another origin. Any header that is not known to be harmless may be a credential.
pub(super) struct Onward {
    method: Method,
    headers: HeaderMap,
    timeout: Option<Duration>,
}

pub(super) fn within_origin() -> Policy {
    Policy::custom(|attempt| match attempt.previous() {
        previous if previous.len() > LIMIT => attempt.error(too_many()),
        [first, ..] if first.origin() == attempt.url().origin() => attempt.follow(),
        _ => attempt.stop(),
    })
}

pub(super) fn too_many() -> Failure {
    Failure::Broken(format!("there were more than {LIMIT} redirects"))
}

impl Onward {
    pub fn of(request: &Request) -> Option<Self> {
        let kept = |name| request.headers().get(&name).cloned().map(|value| (name, value));
        matches!(*request.method(), Method::GET | Method::HEAD).then(|| Self {
            method: request.method().clone(),
            headers: [ACCEPT, RANGE, IF_NONE_MATCH, IF_MODIFIED_SINCE].into_iter().filter_map(kept).collect(),
            timeout: request.timeout().copied(),
        })
    }

    /// The next request, if the reply is a redirect.
    pub fn after(self, response: &Response) -> Option<Result<Request, Failure>> {
        let location = response.headers().get(LOCATION).filter(|_| response.status().is_redirection())?;
        let url = response.url().join(location.to_str().ok()?).ok()?;
        if response.url().scheme() == "https" && url.scheme() != "https" {
            return Some(Err(Failure::Refused("a redirect from https to http is not followed".into())));
        }
        let mut request = Request::new(self.method, url);
        (*request.headers_mut(), *request.timeout_mut()) = (self.headers, self.timeout);
        Some(Ok(request))
    }
}
