//! `cardex keys`, `apply`, `audit` and `purge`.

use cardex_testkit::cards::card;
use cardex_testkit::process::Server;

use crate::harness::{Desk, Ran, http};

const ADMIN: &str = "admin-s3cret";

fn guarded() -> Desk {
    let mut desk = Desk::new();
    let mut command = desk.command(&["serve"]);
    command.env("CARDEX_AUTH_ADMIN_KEY", ADMIN).env("CARDEX_SERVER_LOG_REQUESTS", "true");
    desk.server = Some(Server::start(&mut command).unwrap());
    desk
}

fn run(desk: &Desk, token: &str, line: &str) -> Ran {
    desk.run(&Vec::from_iter(line.split(' ').chain(["--token", token])))
}

#[test]
fn a_team_gets_a_key_and_a_group_and_the_trail_shows_it() {
    let desk = guarded();
    desk.write("card.json", card("Bank", "1.0.0", &[]).to_string());
    desk.write("registry/pay.yaml", "groups:\n  pay:\n    grants:\n      users: {deploy: developer}\n");
    let key = run(&desk, ADMIN, "keys create deploy --role none --expires 90d").ok();
    let publish = || run(&desk, key.trim(), "publish card.json --group pay");
    assert_eq!(
        run(&desk, ADMIN, "apply -f registry --dry-run").ok(),
        "pay group: none -> created\npay user:deploy: none -> developer\nWould make 2 changes.\n"
    );
    publish().refused("may not");
    run(&desk, ADMIN, "apply -f registry").ok();
    publish().ok();
    run(&desk, ADMIN, &format!("keys revoke {}", key.trim())).ok();
    publish().refused("revoked");
    assert!(run(&desk, ADMIN, "keys list").ok().contains("deploy\tnone\t\trevoked\t20"));

    let trail = run(&desk, ADMIN, "audit --caller deploy --since 1h").ok();
    assert_eq!(
        Vec::from_iter(trail.lines().map(|line| line.split('\t').nth(2).unwrap())),
        ["artifact.create", "refused"]
    );
    let log = desk.server.as_ref().unwrap().log();
    assert!(log.contains("deploy") && !log.contains(ADMIN) && !log.contains(&key.trim()[21..]), "{log}");

    desk.write("registry/again.yaml", "groups: {pay: {}}");
    run(&desk, ADMIN, "apply -f registry").refused("another file states the group 'pay'");
    desk.write("typo.yaml", "groups: {pay: {grants: {users: {author: writer}}}}");
    run(&desk, ADMIN, "apply -f typo.yaml").refused("typo.yaml: groups.pay.grants.users.author: unknown variant");
}

#[test]
fn purging_takes_the_bytes_off_the_disk_and_names_their_copies() {
    let desk = guarded();
    let on_disk = || {
        let files = std::fs::read_dir(desk.folder.path().join("cardex-data")).unwrap();
        let mut files = files.filter_map(|file| std::fs::read(file.unwrap().path()).ok());
        files.any(|bytes| String::from_utf8_lossy(&bytes).contains("leaked-secret"))
    };
    for (version, skill, group) in
        [("1.0.0", "pay", "a"), ("1.1.0", "leaked-secret", "a"), ("1.1.0", "leaked-secret", "b")]
    {
        desk.write("card.json", card("Bank", version, &["pay", skill][..1 + usize::from(skill != "pay")]).to_string());
        run(&desk, ADMIN, &format!("publish card.json --group {group}")).ok();
    }
    assert!(run(&desk, ADMIN, "purge a/bank@1.1.0").ok().contains("b/bank@1.1.0 holds the same bytes") && on_disk());
    assert_eq!(run(&desk, ADMIN, "purge b/bank").ok(), "Purged b/bank: 1 version.\n");
    assert!(!on_disk());
    assert!(run(&desk, ADMIN, "get a/bank").ok().contains("1.0.0"));
}

#[test]
fn users_come_from_a_hash_or_from_apicurios_properties() {
    let mut desk = Desk::new();
    let hash = desk.pipe(b"hashed\n", &["keys", "hash-password"]).ok();
    let embedded =
        ["enabled=true", "plain-text=true", "users.a.b=plain", "roles.a.b=boss", &format!("users.cy={hash}")];
    let properties = embedded.map(|line| format!("quarkus.security.users.embedded.{line}\n")).concat();
    desk.write("app.properties", properties + "quarkus.http.auth.basic=true\napicurio.auth.roles.admin=chief,boss\n");
    desk.server = Some(Server::start(&mut desk.command(&["serve", "--config", "app.properties"])).unwrap());
    let keys = format!("{}/api/v1/keys", desk.server.as_ref().unwrap().url);
    let status =
        |(name, password)| http().get(&keys).basic_auth(name, Some(password)).send().unwrap().status().as_u16();
    assert_eq!(
        [("a.b", "plain"), ("cy", "hashed"), ("cy", hash.trim()), ("cy", "plain")].map(status),
        [200, 403, 401, 401]
    );
}
