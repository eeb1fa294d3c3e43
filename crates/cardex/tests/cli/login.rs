//! Signing in once, for all later commands.

use cardex_testkit::process::Server;

use crate::harness::{Desk, Typed};

const KEY: &str = "an-admin-key";

fn desk_with(settings: &str) -> (Desk, Server) {
    let desk = Desk::new();
    desk.write("cardex.toml", settings);
    let server = Server::start(&mut desk.command(&["serve"])).unwrap();
    (desk, server)
}

#[test]
fn a_key_is_checked_saved_privately_and_sent_to_its_own_registry_alone() {
    let settings = format!("auth.admin_key = '{KEY}'");
    let ((desk, server), (_other_desk, other)) = (desk_with(&settings), desk_with(&settings));
    let (login, list) = (["login", "--server", &server.url], ["keys", "list", "--server", &server.url]);
    desk.run(&list).refused("run `cardex login`");
    desk.pipe(b"wrong\n", &login).refused("no credential that this registry knows");
    desk.run(&login).refused("none was given");
    let saved = desk.folder.path().join("cardex/logins.json");
    assert!(!saved.exists());

    assert!(desk.pipe(format!("{KEY}\r\n").as_bytes(), &login).ok().contains("as admin (admin)"));
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&saved.metadata().unwrap()) & 0o077, 0);
    assert!(desk.command(&["keys", "list"]).env_remove("CARDEX_SERVER").status().unwrap().success());
    desk.run(&["keys", "list", "--server", &other.url]).refused("run `cardex login`");

    desk.run(&["logout", "--server", &server.url]).ok();
    desk.run(&list).refused("run `cardex login`");
    assert!(!std::fs::read_to_string(saved).unwrap().contains(KEY));
}

#[test]
fn a_password_becomes_a_session_that_logout_or_the_next_login_ends() {
    let users = "[auth.users.operator]\npassword = 'pass word'\ngroups = ['sr-admin']";
    let (desk, server) = desk_with(&format!("[auth]\napi_keys = true\nform = true\nplain_passwords = true\n{users}"));
    let login = ["login", "--user", "operator", "--server", &server.url];
    let create = ["keys", "create", "deploy", "--server", &server.url];
    desk.pipe(b"other\n", &login).refused("the name or the password is wrong");
    for ending in [&["logout", "--server", &server.url][..], &login] {
        desk.pipe(b"pass word\n", &login).ok();
        let saved = std::fs::read_to_string(desk.folder.path().join("cardex/logins.json")).unwrap();
        assert!(!saved.contains("pass word"));
        desk.run(&create).ok();

        desk.pipe(if ending == login { b"pass word" } else { b"" }, ending).ok();
        desk.write("cardex/logins.json", saved);
        desk.run(&create).refused("run `cardex login`");
    }
}

#[test]
fn a_password_that_is_typed_is_hashed_and_not_shown() {
    let Some(ran) = Desk::new().at_terminal("cardex keys hash-password", Typed::Unseen("pass word")) else { return };
    let shown = ran.ok();
    assert!(shown.starts_with("Password: \r\n") && !shown.contains("pass word"), "{shown}");
    let hash = shown.lines().last().unwrap();
    let (desk, server) = desk_with(&format!("[auth]\nform = true\nusers.operator.password = '{hash}'"));
    desk.pipe(b"pass word", &["login", "--user", "operator", "--server", &server.url]).ok();
}

#[test]
fn an_open_registry_is_chosen_without_a_question() {
    assert!(Desk::with_server().run(&["login"]).ok().contains("takes no sign-in"));
}

#[test]
fn a_shell_completes_commands_and_flags() {
    let script = Desk::new().run(&["completions", "bash"]).ok();
    let ask = |words: &str, place| {
        let call = format!("COMP_WORDS=({words}); COMP_CWORD={place}; _cardex cardex ${{COMP_WORDS[-1]}} x");
        let desk = Desk::new();
        desk.write("ask", format!("{script}\n{call}; echo ${{COMPREPLY[@]}}"));
        std::process::Command::new("bash").arg(desk.folder.path().join("ask")).output().unwrap().stdout
    };
    assert_eq!(ask("cardex publ", 1), b"publish\n");
    assert_eq!(ask("cardex serve --lis", 2), b"--listen\n");
}
