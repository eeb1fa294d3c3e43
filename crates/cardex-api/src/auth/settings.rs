//! The `[auth]` section of `cardex.toml`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use cardex_catalog::Role;
use serde::{Deserialize, Serialize};
use url::Url;

/// Declares sections with each default beside its field. They have no `Debug` of their contents, which may be secret.
macro_rules! sections {
    ($($(#[$meta:meta])* $name:ident { $($(#[$note:meta])* $field:ident: $kind:ty $(= $default:expr)?,)* })*) => {$(
        $(#[$meta])*
        #[derive(Clone, Serialize, Deserialize, schemars::JsonSchema)]
        #[serde(default, deny_unknown_fields)]
        pub struct $name {
            $($(#[$note])* pub $field: $kind,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: sections!(@value $($default)?),)* }
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                formatter.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    )*};
    (@value) => { Default::default() };
    (@value $default:expr) => { $default };
}

sections! {
    AuthSettings {
        /// Switches API keys on, with this as an admin's key.
        admin_key: Option<String>,
        /// Switches API keys on.
        api_keys: bool,
        /// The order in which a request's credentials are tried. What is on but not listed comes last.
        priority: Vec<Mechanism> = vec![Mechanism::Basic, Mechanism::ProxyHeader, Mechanism::Oidc],
        oidc: OidcSettings,
        /// Further issuers, for workloads. Their names and teams start with the issuer's key and a colon.
        issuers: BTreeMap<String, IssuerSettings>,
        client_credentials: ClientCredentialsSettings,
        /// Local users sign in with HTTP Basic.
        basic: bool,
        /// Local users sign in with a form, and get a cookie.
        form: bool,
        /// Local users, by name.
        users: BTreeMap<String, LocalUser>,
        /// Local users' passwords may be written out, in place of an Argon2 hash.
        plain_passwords: bool,
        session: SessionSettings,
        proxy: ProxySettings,
        kubernetes: KubernetesSettings,
        roles: RoleSettings,
        admin_override: AdminOverride,
        limits: RateLimits,
    }

    /// The identity provider of the registry's users.
    OidcSettings {
        /// Accepts the provider's tokens.
        enabled: bool,
        /// Where `/.well-known/openid-configuration` is found below.
        #[schemars(with = "Option<String>")]
        url: Option<Url>,
        /// The `iss` of its tokens, where that is not what its discovery document says.
        issuer: Option<String>,
        /// The registry's id at the provider.
        client_id: Option<String>,
        /// Its secret, for browsers' sign-ins.
        client_secret: Option<String>,
        /// The token endpoint, whole or below `url`, where that is not what its discovery document says.
        token_path: Option<String>,
        /// A token must be for one of these; by default, for or from `client_id`. `any` accepts all.
        audiences: Vec<String>,
        /// By default the first of `upn`, `preferred_username` and `sub`.
        name_claim: Option<String>,
        /// Paths with `/` between steps; by default `groups`, `realm_access/roles` and the client's own roles.
        role_claims: Vec<String>,
        /// The claim that lists a user's teams.
        teams_claim: String = "groups".into(),
        /// Browsers sign in at the provider, and get a cookie.
        login: bool,
        /// What a browser's sign-in asks for, beside `openid`.
        scopes: Vec<String> = vec!["profile".into()],
        /// How long the provider's keys are used without hearing from it.
        key_cache_seconds: u64 = 3600,
    }

    IssuerSettings {
        /// Where its discovery document is found below.
        #[schemars(with = "Option<String>")]
        url: Option<Url>,
        /// A token must be for one of these.
        audiences: Vec<String>,
        /// The claim that names a workload.
        name_claim: String = "sub".into(),
        /// The claim that lists its teams.
        teams_claim: Option<String>,
        /// Claims that a token must have. A value may end in `*`.
        claims: BTreeMap<String, String>,
        /// The role of all its tokens. Without one they hold only what is granted or mapped to them.
        role: Option<Role>,
    }

    /// HTTP Basic with an OAuth client's id and secret, which are exchanged for a token at `[auth.oidc]`'s provider.
    ClientCredentialsSettings {
        /// Exchanges an OAuth client's id and secret, sent as HTTP Basic, for a token.
        enabled: bool,
        /// What the exchange asks for.
        scopes: Vec<String>,
        /// How long its outcome is remembered.
        cache_minutes: u64 = 10,
    }

    LocalUser {
        /// An Argon2 hash, as `cardex keys hash-password` prints it.
        password: String,
        /// Role names as `[auth.roles]` lists them, and teams.
        groups: Vec<String>,
    }

    SessionSettings {
        /// How long a browser stays signed in.
        minutes: u64 = 480,
        /// The cookie's name.
        cookie: String = "cardex-session".into(),
    }

    /// A proxy in `server.trusted_proxies` says who the user is.
    ProxySettings {
        /// Believes a proxy in `server.trusted_proxies` about who the user is.
        enabled: bool,
        /// The header with the user's name.
        user_header: String = "X-Forwarded-User".into(),
        /// The header with their email address.
        email_header: String = "X-Forwarded-Email".into(),
        /// The header with their roles and teams.
        groups_header: String = "X-Forwarded-Groups".into(),
        /// Whoever the proxy lets through is at least a developer.
        trust_authorization: bool,
    }

    /// The cluster says whose a bearer token is.
    KubernetesSettings {
        /// Asks the cluster whose a bearer token is.
        enabled: bool,
        /// A token must be for one of these.
        audiences: Vec<String>,
        /// How long its answer is remembered.
        cache_minutes: u64 = 5,
        /// The API server.
        #[schemars(with = "String")]
        url: Url = "https://kubernetes.default.svc".parse().expect("a valid URL"),
        /// The registry's own token, which must be allowed to create TokenReviews.
        token_file: PathBuf = "/var/run/secrets/kubernetes.io/serviceaccount/token".into(),
        /// The API server's CA.
        ca_file: PathBuf = "/var/run/secrets/kubernetes.io/serviceaccount/ca.crt".into(),
    }

    RoleSettings {
        /// If off, everyone who signs in is at least a developer.
        required: bool = true,
        /// Where roles come from.
        source: RoleSource,
        /// The names that mean reader.
        reader: Vec<String> = vec!["sr-readonly".into()],
        /// The names that mean developer.
        developer: Vec<String> = vec!["sr-developer".into()],
        /// The names that mean admin.
        admin: Vec<String> = vec!["sr-admin".into()],
        /// Where the `header` source finds role names.
        header: String = "X-Registry-Role".into(),
        /// The cluster's groups that mean reader, for the `kubernetes` source.
        kubernetes_reader: Vec<String>,
        /// The groups that mean developer.
        kubernetes_developer: Vec<String>,
        /// The groups that mean admin.
        kubernetes_admin: Vec<String>,
    }

    /// Makes someone an admin whatever the source of roles says.
    AdminOverride {
        /// Makes someone an admin whatever the source of roles says.
        enabled: bool,
        /// What they are known by.
        by: OverrideBy,
        /// The role names, for `role`.
        role: Vec<String> = vec!["sr-admin".into()],
        /// The claim, for `claim`.
        claim: String = "org-admin".into(),
        /// The value that it must have.
        claim_value: String = "true".into(),
        /// The name, for `user`.
        user: String = "admin".into(),
    }

    /// Each process counts for itself. 0 is no limit.
    RateLimits {
        /// For each caller, or each address of those who are not signed in.
        requests_per_second: u32,
        /// How many may come at once; by default a second's worth.
        burst: u32,
        /// For each address.
        failed_sign_ins_per_minute: u32 = 30,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Mechanism {
    ApiKey,
    Basic,
    ProxyHeader,
    Oidc,
    Kubernetes,
    /// The cookie from a form or from the identity provider's own page.
    Form,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum RoleSource {
    /// What the sign-in itself says.
    #[default]
    Token,
    /// Role mappings.
    Application,
    Header,
    Kubernetes,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum OverrideBy {
    #[default]
    Role,
    Claim,
    User,
}

impl AuthSettings {
    pub fn uses(&self, mechanism: Mechanism) -> bool {
        match mechanism {
            Mechanism::ApiKey => self.api_keys || self.admin_key.is_some(),
            Mechanism::Basic => self.basic || self.client_credentials.enabled,
            Mechanism::ProxyHeader => self.proxy.enabled,
            Mechanism::Oidc => self.oidc.enabled || !self.issuers.is_empty(),
            Mechanism::Kubernetes => self.kubernetes.enabled,
            Mechanism::Form => self.form || self.oidc.login,
        }
    }

    /// Those that are on, in the order in which they are tried.
    pub fn mechanisms(&self) -> Vec<Mechanism> {
        use Mechanism::*;
        let mut on = vec![Basic, ProxyHeader, Oidc, Kubernetes, Form];
        on.sort_by_key(|mechanism| self.priority.iter().position(|listed| listed == mechanism).unwrap_or(usize::MAX));
        on.insert(0, ApiKey);
        on.retain(|mechanism| self.uses(*mechanism));
        on
    }

    pub fn is_on(&self) -> bool {
        !self.mechanisms().is_empty()
    }

    /// Refuses what would sign nobody in, or everybody.
    pub(super) fn check(&self) -> Result<(), String> {
        let require = |holds: bool, what: &str| if holds { Ok(()) } else { Err(what.to_owned()) };
        let oidc = &self.oidc;
        require(
            self.admin_key.as_ref().is_none_or(|key| !key.trim().is_empty() && key.is_ascii()),
            "auth.admin_key is ASCII, and not blank",
        )?;
        require(!oidc.enabled || oidc.url.is_some(), "auth.oidc.enabled needs auth.oidc.url")?;
        let has_audience = oidc.client_id.is_some() || !oidc.audiences.is_empty();
        require(!oidc.enabled || has_audience, "auth.oidc.enabled needs auth.oidc.client_id or auth.oidc.audiences")?;
        require(oidc.key_cache_seconds > 0, "auth.oidc.key_cache_seconds is at least 1")?;
        require(
            !oidc.login || (oidc.enabled && oidc.client_id.is_some()),
            "auth.oidc.login needs auth.oidc.enabled and auth.oidc.client_id",
        )?;
        require(!self.client_credentials.enabled || oidc.enabled, "auth.client_credentials needs auth.oidc.enabled")?;
        let has_users = !self.users.is_empty();
        require(!self.form || has_users, "auth.form needs auth.users")?;
        require(!self.basic || has_users || self.client_credentials.enabled, "auth.basic needs auth.users")?;
        for header in [
            &self.proxy.user_header,
            &self.proxy.email_header,
            &self.proxy.groups_header,
            &self.roles.header,
            &self.session.cookie,
        ] {
            require(
                header.parse::<http::HeaderName>().is_ok(),
                &format!("'{header}' in [auth] cannot name a header or a cookie"),
            )?;
        }
        for (key, issuer) in &self.issuers {
            // Anyone with an account at a shared issuer gets its tokens, for any audience that they like.
            let is_complete = issuer.url.is_some() && !issuer.audiences.is_empty() && !issuer.claims.is_empty();
            require(
                is_complete,
                &format!("auth.issuers.{key} needs url, audiences, and claims that say whose tokens count"),
            )?;
            require(!key.contains(':'), &format!("the key of auth.issuers.{key} cannot hold a colon"))?;
        }
        Ok(())
    }

    /// The OIDC issuers whose tokens are accepted, the users' own first.
    pub fn issuer_urls(&self) -> Vec<&str> {
        let main = self.oidc.issuer.as_deref().or(self.oidc.url.as_ref().map(without_slash));
        let others = self.issuers.values().filter_map(|issuer| issuer.url.as_ref().map(without_slash));
        main.filter(|_| self.oidc.enabled).into_iter().chain(others).collect()
    }
}

impl OidcSettings {
    /// What a browser's sign-in asks for.
    pub(crate) fn scope(&self) -> String {
        format!("openid {}", self.scopes.join(" ")).trim().into()
    }
}

pub(super) fn discovery_url(issuer: &Url) -> String {
    format!("{}/.well-known/openid-configuration", without_slash(issuer))
}

pub(super) fn without_slash(url: &Url) -> &str {
    url.as_str().trim_end_matches('/')
}
