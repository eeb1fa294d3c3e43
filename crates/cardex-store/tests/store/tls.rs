//! TLS to PostgreSQL.

use super::*;

#[test]
fn each_sslmode_checks_what_libpq_checks() {
    let Some(database) = Database::create() else { return };
    let open = |host: &str, query: &str| {
        let url = format!("{}?{query}", database.url().replace("127.0.0.1", host));
        Store::open(&Location::Postgres(url)).map_err(|error| error.to_string())
    };
    let refuses = |host, query: &str, cause| {
        let error = open(host, query).err().unwrap_or_default();
        assert!(error.contains(cause), "{query}: {error}");
    };
    refuses("localhost", "sslmode=require", "does not support TLS");

    let folder = database.enable_tls().display();
    let (ca, other) = (format!("sslrootcert={folder}/ca.crt"), format!("sslrootcert={folder}/other.crt"));
    let accepted = [
        ("127.0.0.1", "sslmode=disable".into(), "f"),
        ("127.0.0.1", "sslmode=prefer".into(), "t"),
        ("127.0.0.1", "sslmode=require".into(), "t"),
        ("127.0.0.1", format!("sslmode=verify-ca&{ca}"), "t"),
        ("localhost", format!("sslmode=verify-full&{ca}"), "t"),
        ("localhost", format!("sslmode=verify-full&sslrootcert={folder}/data/server.crt"), "t"),
    ];
    for (number, (host, query, encrypted)) in accepted.into_iter().enumerate() {
        let _store = open(host, &format!("{query}&application_name=case{number}")).unwrap();
        let sessions = "SELECT DISTINCT ssl FROM pg_stat_ssl JOIN pg_stat_activity USING (pid)";
        assert_eq!(database.sql(&format!("{sessions} WHERE application_name = 'case{number}'")), encrypted, "{query}");
    }
    refuses("127.0.0.1", &format!("sslmode=verify-full&{ca}"), "not valid for name");
    refuses("localhost", &format!("sslmode=verify-ca&{other}"), "UnknownIssuer");
    refuses("localhost", &format!("sslmode=require&{other}"), "UnknownIssuer");
    refuses("localhost", "sslrootcert=system", "UnknownIssuer");
    refuses("localhost", "sslmode=verify-ca", "takes an sslrootcert");
    refuses("localhost", "sslmode=verify-full&sslrootcert=missing.crt", "missing.crt");
    refuses("localhost", "sslmode=sure", "sslmode must be");
}
