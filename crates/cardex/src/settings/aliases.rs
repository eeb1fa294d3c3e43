//! Apicurio's names for settings, so that its configuration carries over.

use std::net::SocketAddr;

use anyhow::{Context, Result};
use cardex_catalog::Switch;

use super::sources::variable_name;
use super::tree::Tree;

/// Apicurio's property, and our key. The catalog's switches name their own.
pub const ALIASES: &[(&str, &str)] = &[
    ("apicurio.a2a.enabled", "agent.enabled"),
    ("apicurio.a2a.agent.name", "agent.name"),
    ("apicurio.a2a.agent.description", "agent.description"),
    ("apicurio.a2a.agent.version", "agent.version"),
    ("apicurio.a2a.agent.url", "agent.url"),
    ("apicurio.a2a.agent.provider.organization", "agent.provider_organization"),
    ("apicurio.a2a.agent.provider.url", "agent.provider_url"),
    ("apicurio.a2a.agent.capabilities.streaming", "agent.streaming"),
    ("apicurio.a2a.agent.capabilities.push-notifications", "agent.push_notifications"),
    ("apicurio.a2a.agent.protocol-version", "agent.protocol_version"),
    ("apicurio.a2a.agent.documentation-url", "agent.documentation_url"),
    ("apicurio.a2a.agent.icon-url", "agent.icon_url"),
    ("apicurio.a2a.agent.auth.api-key.enabled", "agent.advertise_api_key"),
    ("apicurio.a2a.default-visibility", "catalog.default_visibility"),
    ("apicurio.ai-catalog.enabled", "ard.manifests"),
    ("apicurio.ai-catalog.publisher-domain", "ard.publisher_domain"),
    ("apicurio.ai-catalog.host-name", "ard.host_name"),
    ("apicurio.ai-catalog.spec-version", "ard.spec_version"),
    ("apicurio.ard.enabled", "ard.enabled"),
    ("apicurio.rules.global.validity", "catalog.default_rules.validity"),
    ("apicurio.rules.global.compatibility", "catalog.default_rules.compatibility"),
    ("apicurio.rules.global.integrity", "catalog.default_rules.integrity"),
    ("apicurio.mcp-tools.enabled", "apicurio.mcp_tools"),
    ("apicurio.rest.legacy-error-codes.enabled", "apicurio.legacy_error_codes"),
    ("apicurio.limits.config.max-artifacts", "catalog.limits.artifacts"),
    ("apicurio.limits.config.max-total-schemas", "catalog.limits.versions"),
    ("apicurio.limits.config.max-versions-per-artifact", "catalog.limits.versions_per_artifact"),
    ("apicurio.limits.config.max-schema-size-bytes", "catalog.limits.content_bytes"),
    ("apicurio.limits.config.max-artifact-properties", "catalog.limits.labels"),
    ("apicurio.limits.config.max-artifact-labels", "catalog.limits.labels"),
    ("apicurio.limits.config.max-property-key-size-bytes", "catalog.limits.label_key_bytes"),
    ("apicurio.limits.config.max-property-value-size-bytes", "catalog.limits.label_value_bytes"),
    ("apicurio.limits.config.max-label-size-bytes", "catalog.limits.label_value_bytes"),
    ("apicurio.limits.config.max-name-length", "catalog.limits.name_characters"),
    ("apicurio.limits.config.max-description-length", "catalog.limits.description_characters"),
];

/// Properties that ask for what Cardex does anyway.
const NEEDLESS: &[&str] = &["apicurio.features.experimental.enabled"];

/// Sets what a property, or its variable, stands for. Returns whether it is known.
pub fn set(tree: &mut Tree, name: &str, value: &str) -> Result<bool> {
    let variable = variable_name(name);
    let is = |property: &str| variable_name(property) == variable;
    if let Some(switch) = Switch::ALL.iter().find(|switch| is(switch.property())) {
        tree.set_text(&format!("catalog.{}", switch.key()), value)?;
    } else if let Some((_, key)) = ALIASES.iter().find(|(property, _)| is(property)) {
        let unlimited = key.starts_with("catalog.limits.") && value.trim() == "-1";
        tree.set_text(key, if unlimited { "" } else { value })?;
    } else if is("quarkus.http.port") {
        let port = value.trim().parse().context("it is a port number")?;
        edit_listen(tree, |address| address.set_port(port))?;
    } else if is("quarkus.http.host") {
        let host = value.trim().replace("localhost", "127.0.0.1").parse().context("it is an IP address")?;
        edit_listen(tree, |address| address.set_ip(host))?;
    } else if !super::auth_aliases::set(tree, name, value)? {
        return Ok(NEEDLESS.iter().any(|property| is(property)));
    }
    Ok(true)
}

fn edit_listen(tree: &mut Tree, edit: impl FnOnce(&mut SocketAddr)) -> Result<()> {
    let mut address = serde_json::from_value(tree.get("server.listen").cloned().unwrap_or_default())?;
    edit(&mut address);
    tree.set_text("server.listen", &address.to_string())
}
