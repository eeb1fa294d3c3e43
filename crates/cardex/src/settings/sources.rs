//! Reads settings from a file and from the environment.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};

use super::aliases;
use super::tree::Tree;

const OUR_PREFIX: &str = "CARDEX_";
const PREFIXES: [&str; 3] = ["APICURIO_", "QUARKUS_", OUR_PREFIX];
/// Variables of the client commands and the tests.
const NOT_SETTINGS: [&str; 5] =
    ["CARDEX_SERVER", "CARDEX_TOKEN", "CARDEX_FROM_TOKEN", "CARDEX_FROM_USER", "CARDEX_TEST_REQUIRE_POSTGRES"];
/// Ignoring one of these could leave a server open that was meant to be closed.
const ABOUT_AUTHENTICATION: [&str; 5] =
    ["CARDEX_AUTH", "APICURIO_AUTH", "QUARKUS_OIDC", "QUARKUS_HTTP_AUTH", "QUARKUS_SECURITY"];

/// A `.properties` file has Apicurio's names, and any other is TOML. Returns the warnings.
pub fn read_file(tree: &mut Tree, file: &Path) -> Result<Vec<String>> {
    let mut read = || {
        let bytes = std::fs::read(file)?;
        let text = cardex_formats::syntax::text(&bytes)?;
        if file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("properties")) {
            return read_properties(tree, &text);
        }
        // The parser's own rendering quotes the line, which may hold a secret.
        let table = toml::from_str(&text).map_err(|error: toml::de::Error| {
            let line = error.span().map_or(1, |span| 1 + text[..span.start].matches('\n').count());
            anyhow!("line {line}: {}", error.message())
        })?;
        tree.set("", table).map(|()| Vec::new())
    };
    read().with_context(|| file.display().to_string())
}

/// Returns the warnings. Where a setting has both, Cardex's own name wins over Apicurio's.
pub fn read_variables(tree: &mut Tree, mut variables: Vec<(String, String)>) -> Result<Vec<String>> {
    variables.retain(|(name, _)| {
        PREFIXES.iter().any(|prefix| name.starts_with(prefix)) && !NOT_SETTINGS.contains(&name.as_str())
    });
    variables.sort_by_key(|(name, _)| (name.starts_with(OUR_PREFIX), name.clone()));
    variables.iter().filter_map(|(name, value)| read_named(tree, name, value).transpose()).collect()
}

/// The name of a property or a key as a variable.
pub fn variable_name(name: &str) -> String {
    name.chars().map(|letter| if letter.is_ascii_alphanumeric() { letter.to_ascii_uppercase() } else { '_' }).collect()
}

fn read_properties(tree: &mut Tree, text: &str) -> Result<Vec<String>> {
    let mut properties = Vec::new();
    let mut reader = java_properties::PropertiesIter::new_with_encoding(text.as_bytes(), encoding_rs::UTF_8);
    reader.read_into(|name, value| properties.push((name, value)))?;
    // Quarkus prefixes a name with the profile that it holds for, and a server runs as `prod`.
    properties.retain(|(name, _)| !name.starts_with('%') || name.starts_with("%prod."));
    properties.sort_by_key(|(name, _)| name.starts_with('%'));
    properties
        .iter()
        .filter_map(|(name, value)| read_named(tree, name.trim_start_matches("%prod."), value).transpose())
        .collect()
}

/// Returns a warning if nothing goes by that name.
fn read_named(tree: &mut Tree, name: &str, value: &str) -> Result<Option<String>> {
    let variable = variable_name(name);
    let known = match variable.strip_prefix(OUR_PREFIX).and_then(|rest| own_key(tree, rest)) {
        Some(key) => tree.set_text(&key, value).map(|()| true),
        None => aliases::set(tree, name, value),
    };
    if known.with_context(|| name.to_owned())? {
        return Ok(None);
    }
    if ABOUT_AUTHENTICATION.iter().any(|prefix| variable.starts_with(prefix)) {
        bail!("{name} is about authentication, but is no setting of Cardex; correct or remove it");
    }
    Ok(Some(format!("{name} is no setting of Cardex, and is ignored")))
}

fn own_key(tree: &Tree, variable: &str) -> Option<String> {
    let keys = tree.keys();
    let below_table = |key: &String| {
        let name = variable.strip_prefix(&variable_name(key))?.strip_prefix('_')?;
        tree.is_open_table(key).then(|| format!("{key}.{}", name.to_lowercase()))
    };
    keys.iter().find(|key| variable_name(key) == variable).cloned().or_else(|| keys.iter().find_map(below_table))
}
