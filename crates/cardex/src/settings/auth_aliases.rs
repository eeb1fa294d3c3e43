//! Apicurio's and Quarkus's names for the settings of authentication, TLS and CORS.

use anyhow::{Result, ensure};
use serde_json::json;

use super::sources::variable_name;
use super::tree::Tree;

/// Their property, and our key.
pub const ALIASES: &[(&str, &str)] = &[
    ("quarkus.oidc.tenant-enabled", "auth.oidc.enabled"),
    ("quarkus.oidc.auth-server-url", "auth.oidc.url"),
    ("quarkus.oidc.client-id", "auth.oidc.client_id"),
    ("quarkus.oidc.client-secret", "auth.oidc.client_secret"),
    ("quarkus.oidc.credentials.secret", "auth.oidc.client_secret"),
    ("quarkus.oidc.token-path", "auth.oidc.token_path"),
    ("quarkus.oidc.token.issuer", "auth.oidc.issuer"),
    ("quarkus.oidc.token.audience", "auth.oidc.audiences"),
    ("quarkus.oidc.token.principal-claim", "auth.oidc.name_claim"),
    ("quarkus.oidc.roles.role-claim-path", "auth.oidc.role_claims"),
    ("quarkus.oidc.authentication.scopes", "auth.oidc.scopes"),
    ("quarkus.http.auth.basic", "auth.basic"),
    ("quarkus.http.auth.form.enabled", "auth.form"),
    ("quarkus.http.auth.form.cookie-name", "auth.session.cookie"),
    ("quarkus.security.users.embedded.plain-text", "auth.plain_passwords"),
    ("quarkus.http.cors.origins", "server.cors_origins"),
    ("quarkus.http.ssl.certificate.files", "server.tls_certificate"),
    ("quarkus.http.ssl.certificate.key-files", "server.tls_key"),
    ("apicurio.authn.mechanism.priority", "auth.priority"),
    ("apicurio.authn.basic-client-credentials.enabled", "auth.client_credentials.enabled"),
    ("apicurio.authn.basic-client-credentials.cache-expiration", "auth.client_credentials.cache_minutes"),
    ("apicurio.authn.basic.scope", "auth.client_credentials.scopes"),
    ("apicurio.authn.proxy-header.enabled", "auth.proxy.enabled"),
    ("apicurio.authn.proxy-header.username", "auth.proxy.user_header"),
    ("apicurio.authn.proxy-header.email", "auth.proxy.email_header"),
    ("apicurio.authn.proxy-header.groups", "auth.proxy.groups_header"),
    ("apicurio.authn.proxy-header.trust-proxy-authorization", "auth.proxy.trust_authorization"),
    ("apicurio.authn.kubernetes.enabled", "auth.kubernetes.enabled"),
    ("apicurio.authn.kubernetes.api-audiences", "auth.kubernetes.audiences"),
    ("apicurio.authn.kubernetes.cache-expiration", "auth.kubernetes.cache_minutes"),
    ("apicurio.auth.role-based-authorization", "auth.roles.required"),
    ("apicurio.auth.role-source", "auth.roles.source"),
    ("apicurio.auth.role-source.header.name", "auth.roles.header"),
    ("apicurio.auth.role-source.kubernetes.group-mapping.readonly", "auth.roles.kubernetes_reader"),
    ("apicurio.auth.role-source.kubernetes.group-mapping.developer", "auth.roles.kubernetes_developer"),
    ("apicurio.auth.role-source.kubernetes.group-mapping.admin", "auth.roles.kubernetes_admin"),
    ("apicurio.auth.roles.readonly", "auth.roles.reader"),
    ("apicurio.auth.roles.developer", "auth.roles.developer"),
    ("apicurio.auth.roles.admin", "auth.roles.admin"),
    ("apicurio.auth.admin-override.enabled", "auth.admin_override.enabled"),
    ("apicurio.auth.admin-override.type", "auth.admin_override.by"),
    ("apicurio.auth.admin-override.role", "auth.admin_override.role"),
    ("apicurio.auth.admin-override.claim", "auth.admin_override.claim"),
    ("apicurio.auth.admin-override.claim-value", "auth.admin_override.claim_value"),
    ("apicurio.auth.admin-override.user", "auth.admin_override.user"),
];

/// Properties that Cardex has no choice for, with the one value that says what it does.
const FIXED: &[(&str, &str)] = &[
    ("quarkus.oidc.enabled", "true"),
    ("quarkus.oidc.discovery-enabled", "true"),
    ("quarkus.oidc.application-type", "service"),
    ("quarkus.security.users.embedded.enabled", "true"),
    ("apicurio.auth.admin-override.from", "token"),
];

const EMBEDDED: &str = "quarkus.security.users.embedded.";

/// Sets what a property, or its variable, stands for. Returns whether it is known.
pub fn set(tree: &mut Tree, name: &str, value: &str) -> Result<bool> {
    let variable = variable_name(name);
    let find = |list: &'static [(&str, &str)]| list.iter().find(|(property, _)| variable_name(property) == variable);
    if let Some((_, key)) = find(ALIASES) {
        tree.set_text(key, value)?;
    } else if let Some((_, only)) = find(FIXED) {
        ensure!(value.trim().eq_ignore_ascii_case(only), "Cardex supports only the value '{only}'");
    } else if let Some(user) = embedded_user(name, "users.") {
        set_user(tree, &user, "password", value.into())?;
    } else if let Some(user) = embedded_user(name, "roles.") {
        set_user(tree, &user, "groups", value.split(',').map(str::trim).collect())?;
    } else {
        return Ok(false);
    }
    Ok(true)
}

/// A variable's name has lost its case, and Quarkus then takes it in lower case.
fn embedded_user(name: &str, table: &str) -> Option<String> {
    let start = format!("{EMBEDDED}{table}");
    let of_variable = || name.strip_prefix(&variable_name(&start)).map(str::to_lowercase);
    name.strip_prefix(&start).map(|user| user.trim_matches('"').to_owned()).or_else(of_variable)
}

/// The whole table is set, since a name may hold dots.
fn set_user(tree: &mut Tree, user: &str, field: &str, value: serde_json::Value) -> Result<()> {
    let mut users = tree.get("auth.users").cloned().unwrap_or(json!({}));
    users[user][field] = value;
    tree.set("auth.users", users)
}
