//! Settings from each layer, and what is said about bad ones.

use cardex_catalog::rules::RuleType;

use super::*;

fn load(file: Option<(&str, &[u8])>, variables: &[(&str, &str)]) -> Result<(Settings, Vec<String>)> {
    let folder = tempfile::tempdir()?;
    let path =
        file.map(|(name, bytes)| std::fs::write(folder.path().join(name), bytes).map(|()| folder.path().join(name)));
    let variables = variables.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
    Settings::from_layers(path.transpose()?.as_deref(), variables, &[("storage.data", Some("from flag"))])
}

fn refusal(file: Option<(&str, &[u8])>, variables: &[(&str, &str)]) -> String {
    format!("{:#}", load(file, variables).err().expect("the settings are refused"))
}

#[test]
fn a_flag_beats_a_variable_which_beats_the_file() {
    let file = b"[agent]\nname = 'file'\nversion = 'file'\ndescription = 'file'\n[storage]\ndata = 'file'";
    let variables = [
        ("CARDEX_AGENT_NAME", "ours"),
        ("APICURIO_A2A_AGENT_NAME", "theirs"),
        ("APICURIO_A2A_AGENT_VERSION", "1.10"),
        ("CARDEX_STORAGE_DATA", "variable"),
    ];
    let (settings, warnings) = load(Some(("cardex.toml", file)), &variables).unwrap();
    let agent = settings.faces.agent;
    assert_eq!([agent.name, agent.version, agent.description], ["ours", "1.10", "file"]);
    assert_eq!((settings.storage.data, warnings), ("from flag".into(), vec![]));
}

#[test]
fn variables_take_the_kind_of_their_setting() {
    let variables = [
        ("CARDEX_CATALOG_LIMITS_ARTIFACTS", "7"),
        ("APICURIO_LIMITS_CONFIG_MAX_TOTAL_SCHEMAS", "-1"),
        ("APICURIO_REST_DELETION_ARTIFACT_VERSION_ENABLED", "TRUE"),
        ("CARDEX_CATALOG_DEFAULT_RULES_VALIDITY", "full"),
        ("CARDEX_SERVER_TRUSTED_PROXIES", "10.0.0.0/8, 192.168.0.0/16"),
        ("QUARKUS_HTTP_PORT", "9090"),
    ];
    let (Settings { catalog, faces, .. }, _) = load(None, &variables).unwrap();
    assert_eq!((catalog.limits.artifacts, catalog.limits.versions, catalog.erase_versions), (Some(7), None, true));
    assert_eq!(catalog.default_rules.get(RuleType::Validity), Some("FULL"));
    assert_eq!((faces.server.trusted_proxies.len(), faces.server.listen.port()), (2, 9090));
}

#[test]
fn every_alias_leads_to_a_setting() {
    let tree = Tree::of_defaults();
    for (property, key) in aliases::ALIASES.iter().chain(auth_aliases::ALIASES) {
        assert!(tree.get(key).is_some() || tree.is_open_table(key.rsplit_once('.').unwrap().0), "{property}");
    }
}

#[test]
fn files_are_read_as_windows_saves_them() {
    for (name, text) in
        [("a.toml", "[agent]\r\nname = 'Café'\r\n"), ("a.PROPERTIES", "apicurio.a2a.agent.name=Café\r\n")]
    {
        let marked = format!("\u{feff}{text}");
        for bytes in [marked.encode_utf16().flat_map(u16::to_le_bytes).collect(), marked.into_bytes()] {
            assert_eq!(load(Some((name, &bytes)), &[]).unwrap().0.faces.agent.name, "Café");
        }
    }
}

#[test]
fn an_unknown_key_in_the_file_is_an_error_that_suggests_the_nearest() {
    assert!(refusal(Some(("c.toml", b"[server]\nlisen = 'x'")), &[]).ends_with("did you mean 'server.listen'?"));
    assert!(refusal(Some(("c.toml", b"database_url = 'x'")), &[]).ends_with("did you mean 'storage.database_url'?"));
}

#[test]
fn an_unknown_variable_is_a_warning_unless_it_is_about_authentication() {
    let (_, warnings) =
        load(None, &[("CARDEX_PORT", "tcp://10.0.0.1:80"), ("CARDEX_SERVER", "x"), ("HOME", "/")]).unwrap();
    assert_eq!(warnings, ["CARDEX_PORT is no setting of Cardex, and is ignored"]);
    assert!(refusal(None, &[("QUARKUS_OIDC_TENANT_ENABLD", "true")]).contains("about authentication"));
}

#[test]
fn a_bad_value_names_its_source_and_key() {
    assert!(refusal(None, &[("CARDEX_SERVER_LISTEN", "8080")]).starts_with("CARDEX_SERVER_LISTEN: server.listen: "));
    assert!(refusal(None, &[("APICURIO_RULES_GLOBAL_VALIDITY", "STRICT")]).contains("use NONE, SYNTAX_ONLY, FULL"));
}
