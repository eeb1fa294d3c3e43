//! What a credential says: where it may go, who may use it, and how it is obtained. It names secrets and holds none.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{check_reference, check_url, require};
use crate::{GroupId, Result};

/// They frame a request, or are the gateway's own.
const RESERVED_HEADERS: &str = "host connection content-length content-type transfer-encoding te upgrade x-cardex-hops";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Credential {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// It is sent only to this origin, at this path or below.
    pub prefix: String,
    /// Each is `GROUP/ID`, where either may be `*`. None means every entry whose URL has the prefix.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub targets: Vec<String>,
    /// Who may use it, as a condition in CEL. It must be given; `true` is every caller.
    #[serde(default)]
    #[schemars(required)]
    pub when: Option<String>,
    /// If any are given, it is used only where a binding of one of these groups names it for the target.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(with = "Vec<String>")]
    pub bindings: Vec<GroupId>,
    pub auth: Auth,
}

/// Each `secret` says where the server finds it: `env:NAME` or `file:PATH`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", deny_unknown_fields, rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub enum Auth {
    /// The secret, in a header.
    ApiKey {
        secret: String,
        #[serde(default = "key_header")]
        header: String,
    },
    Bearer {
        secret: String,
    },
    Basic {
        username: String,
        secret: String,
    },
    /// An access token, by OAuth 2's client credentials grant.
    ClientCredentials(Grant),
    /// An OpenID Connect ID token, by the same grant.
    IdToken(Grant),
    /// An ID token for a service account. The secret is its key file, as Google Cloud issues it.
    ServiceAccount {
        secret: String,
        audience: String,
    },
    /// The workload's own token, exchanged by RFC 8693.
    WorkloadExchange(Grant),
    /// The calling user's token, exchanged by RFC 8693.
    UserExchange(Grant),
    /// A short-lived token that Cardex signs, and that says who called.
    CallerToken {
        #[serde(default = "caller_header")]
        header: String,
        /// The prefix, unless given.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        audience: Option<String>,
    },
}

/// What is asked of a token endpoint.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Grant {
    pub token_url: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub client_id: Option<String>,
    /// Where the client's secret is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub secret: Option<String>,
    #[serde(default)]
    pub client_auth: ClientAuth,
    /// A binding may ask for fewer of them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub scopes: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub audience: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub resource: Option<String>,
    /// Where the workload's token is, for `workload-exchange`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subject_token: Option<String>,
    /// Unless given, that of a JWT for a workload, and of an access token for a user.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subject_token_type: Option<String>,
}

/// Where the client's id and secret go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ClientAuth {
    #[default]
    Header,
    Body,
}

impl Credential {
    pub(super) fn check(&self) -> Result<()> {
        let prefix = check_url("the prefix", &self.prefix)?;
        require(prefix.query().or(prefix.fragment()).is_none(), "the prefix takes no query or fragment")?;
        require(self.when.is_some(), "say who may use it in `when`; `true` is every caller")?;
        self.auth.secrets().try_for_each(check_reference)?;
        self.auth.check()
    }
}

impl Auth {
    /// The header that it sets.
    pub fn header(&self) -> &str {
        match self {
            Self::ApiKey { header, .. } | Self::CallerToken { header, .. } => header,
            _ => "authorization",
        }
    }

    pub fn grant(&self) -> Option<&Grant> {
        match self {
            Self::ClientCredentials(grant)
            | Self::IdToken(grant)
            | Self::WorkloadExchange(grant)
            | Self::UserExchange(grant) => Some(grant),
            _ => None,
        }
    }

    /// The references to its secrets.
    pub fn secrets(&self) -> impl Iterator<Item = &str> {
        let own = match self {
            Self::ApiKey { secret, .. }
            | Self::Bearer { secret }
            | Self::Basic { secret, .. }
            | Self::ServiceAccount { secret, .. } => Some(secret),
            _ => None,
        };
        let of_grant = self.grant().into_iter().flat_map(|grant| grant.secret.iter().chain(&grant.subject_token));
        own.into_iter().chain(of_grant).map(String::as_str)
    }

    fn check(&self) -> Result<()> {
        let header = self.header();
        let is_name =
            !header.is_empty() && header.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        require(is_name, "a header's name takes letters, digits, hyphens and underscores")?;
        let is_reserved = RESERVED_HEADERS.split(' ').any(|reserved| reserved.eq_ignore_ascii_case(header));
        require(!is_reserved, "that header cannot carry a credential")?;
        if let Self::Basic { username, .. } = self {
            require(!username.contains(':'), "a username holds no colon")?;
        }
        let Some(grant) = self.grant() else { return Ok(()) };
        check_url("tokenUrl", &grant.token_url)?;
        let needs_client = matches!(self, Self::ClientCredentials(_) | Self::IdToken(_));
        require(!needs_client || grant.secret.is_some(), "this kind needs `clientId` and `secret`")?;
        require(grant.secret.is_none() || grant.client_id.is_some(), "a `secret` needs its `clientId`")?;
        let is_workload = matches!(self, Self::WorkloadExchange(_));
        require(
            is_workload == grant.subject_token.is_some(),
            "workload-exchange, and no other kind, needs `subjectToken`",
        )
    }
}

fn key_header() -> String {
    "X-API-Key".into()
}

fn caller_header() -> String {
    "X-Cardex-Caller".into()
}
