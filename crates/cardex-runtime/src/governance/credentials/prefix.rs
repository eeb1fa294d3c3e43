//! Where a credential may be sent: one origin, and a path of whole segments.

use url::Url;

pub(in crate::governance) struct Prefix(Url);

impl Prefix {
    pub fn parse(text: &str) -> Option<Self> {
        text.parse().ok().map(Self)
    }

    pub fn depth(&self) -> usize {
        self.path().len()
    }

    /// Parsing has put both in one case, and resolved their dots and default ports.
    pub fn covers(&self, url: &Url) -> bool {
        let own = &self.0;
        let is_at_origin = (own.scheme(), own.host(), own.port()) == (url.scheme(), url.host(), url.port());
        let is_below = |rest: &str| rest.is_empty() || rest.starts_with('/');
        is_at_origin && url.username().is_empty() && url.path().strip_prefix(self.path()).is_some_and(is_below)
    }

    fn path(&self) -> &str {
        self.0.path().trim_end_matches('/')
    }
}

/// The URL, unless a server could take its path for another: it is sent as it is written, and servers differ in
/// whether they resolve `..`, and in what they decode or drop before that.
pub(in crate::governance) fn destination(text: &str) -> Option<Url> {
    let path = text.split(['?', '#']).next().unwrap_or_default();
    let may_climb = || {
        let path = path.to_ascii_lowercase().replace("%2e", ".").replace("%2f", "/").replace("%5c", "/");
        path.contains("%25") || path.split(['/', ';']).any(|segment| segment == "..")
    };
    let is_unclear = path.contains('\\') || ((path.contains('%') || path.contains("..")) && may_climb());
    if is_unclear { None } else { text.parse().ok() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prefix_covers_its_origin_and_whole_segments() {
        let prefix = Prefix::parse("https://Agents.example:443/team/a/").unwrap();
        let covers = |url: &str| destination(url).is_some_and(|url| prefix.covers(&url));
        for path in ["/team/a", "/team/a/", "/team/a/b?c=d", "/team/./a/b..c", "/team/a/My%20Agent"] {
            assert!(covers(&format!("https://agents.EXAMPLE{path}")), "{path}");
        }
        for rest in [
            "/team/ab",
            "/team",
            "/team/b/../a",
            "/team/a/../b",
            "/team/a/%2E%2e/b",
            "/team/a/..%2Fb",
            "/team/a/..;/b",
            "/team/a/%252e%252e/b",
            "/team/a\\..\\b",
            ":8443/team/a",
            ".other.example/team/a",
            "@other.example/team/a",
        ] {
            assert!(!covers(&format!("https://agents.example{rest}")), "{rest}");
        }
        assert!(!covers("http://agents.example/team/a"));
    }
}
