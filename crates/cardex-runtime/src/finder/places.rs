//! Where a card or an MCP server may be, given any address of it.

use std::fmt;

use cardex_formats::ArtifactType;
use url::Url;

use crate::mcp_client::Generation;

const CARD_FILES: [&str; 2] = ["/.well-known/agent-card.json", "/.well-known/agent.json"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    Document(Url),
    /// With the generation that it spoke last.
    Mcp(Url, Option<Generation>),
}

impl Place {
    pub fn url(&self) -> &Url {
        let (Self::Document(url) | Self::Mcp(url, _)) = self;
        url
    }

    /// Without the query, which may hold a secret.
    pub fn address(&self) -> &str {
        &self.url()[..url::Position::AfterPath]
    }

    /// Whether a search from `url` looks here.
    pub fn is_reached_from(&self, url: &Url) -> bool {
        Self::candidates(url, None).iter().any(|place| place.url() == self.url())
    }

    pub(super) fn is_well_known(&self) -> bool {
        CARD_FILES.iter().any(|file| self.url().path().ends_with(file))
    }

    /// The card's other file name, to which an agent moves when it takes up another release of A2A.
    pub fn sibling(&self) -> Option<Self> {
        let [new, old] = CARD_FILES;
        let renamed = |(from, to)| Some(at(self.url(), self.url().path().strip_suffix(from)?, to));
        [(new, old), (old, new)].into_iter().find_map(renamed).map(Self::Document)
    }

    /// All on the origin of `url`. What is at or below its path comes first, since an origin may hold many agents.
    pub(super) fn candidates(url: &Url, wanted: Option<ArtifactType>) -> Vec<Self> {
        let (itself, path) = (Self::Document(url.clone()), url.path().trim_end_matches('/'));
        let cards = |base| CARD_FILES.map(|file| Self::Document(at(url, base, file)));
        if path.ends_with(".json") || !matches!(wanted, None | Some(ArtifactType::AgentCard | ArtifactType::McpServer))
        {
            let sibling = itself.sibling();
            return [itself].into_iter().chain(sibling).collect();
        }
        let mut places = Vec::from(cards(path));
        places.extend([Self::Mcp(url.clone(), None), itself]);
        if !path.is_empty() {
            places.extend(cards(""));
        }
        if !path.ends_with("/mcp") {
            places.push(Self::Mcp(at(url, path, "/mcp"), None));
        }
        places.retain(|place| match wanted {
            Some(ArtifactType::AgentCard) => matches!(place, Self::Document(_)),
            Some(_) => !place.is_well_known(),
            None => true,
        });
        places
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let manner = if matches!(self, Self::Mcp(..)) { "MCP" } else { "GET" };
        write!(formatter, "{manner} {}", self.address())
    }
}

fn at(url: &Url, base: &str, path: &str) -> Url {
    let mut url = url.clone();
    url.set_path(&format!("{base}{path}"));
    url
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        /// Credentials for the given origin are sent to each of them.
        #[test]
        fn no_candidate_leaves_the_origin(path in r"[/a-z.@:\\%?#]{0,24}") {
            let url: Url = format!("https://agent.example:8443/{path}").parse().unwrap();
            let places = Place::candidates(&url, None);
            prop_assert!(!places.is_empty() && places.iter().all(|place| place.url().origin() == url.origin()));
        }
    }
}
