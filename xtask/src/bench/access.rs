//! What signing in and hiding entries cost: the same reads on an open server, with API keys, and with OIDC tokens.

use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::cards::Card;
use super::catalog::{LARGE, USUAL};
use super::load::{READERS, Request, Target};
use super::process::{self, Running};
use super::registry::{Registry, V3};
use super::{Bench, heading};
use crate::tools;

const OWNERS: usize = 1000;
const ADMIN_KEY: &str = "bench-admin-key";

pub fn run(bench: &Bench) -> Result<()> {
    let (_process, provider) = provider()?;
    let tokens = (0..OWNERS).map(|owner| token(&provider, owner)).collect::<Result<Vec<_>>>()?;
    let settings = [
        ("CARDEX_AUTH_ADMIN_KEY", ADMIN_KEY),
        ("CARDEX_AUTH_OIDC_ENABLED", "true"),
        ("CARDEX_AUTH_OIDC_URL", provider.url.as_str()),
        ("CARDEX_AUTH_OIDC_CLIENT_ID", "cardex"),
    ];
    let (open, guarded) = (Registry::start(bench, 0, &[])?, Registry::start(bench, 0, &settings)?);
    let (open, guarded) = (&open.target, &guarded.target);
    let keys = (0..OWNERS).map(|owner| key(guarded, owner)).collect::<Result<Vec<_>>>()?;

    heading(&["Read", "Cards", "Open, per second", "With keys", "With tokens", "CPU µs: open, keys, tokens"]);
    for (filled, count) in [(0, USUAL), (USUAL, LARGE)] {
        open.send_many(count - filled, 64, |number| publish(filled + number))?;
        let as_owner = |number: usize| signed(&publish(number), &keys[number % OWNERS]);
        guarded.send_many(count - filled, 64, |number| as_owner(filled + number))?;
        // Everyone sees four fifths, and the fifth of their own that is private.
        for credential in [&keys[7], &tokens[7]] {
            let seen = guarded.json(&signed(&Request::get("/.well-known/agents"), credential))?["count"].take();
            ensure!(seen == count * 4 / 5 + count / OWNERS / 5, "an owner sees {seen} of {count}");
        }
        for (read, requests) in reads(count) {
            let [by_key, by_token] = [&keys, &tokens]
                .map(|all| Vec::from_iter(requests.iter().zip(all).map(|(request, own)| signed(request, own))));
            let [plain, key, token] = bench
                .measure_in_turn([(open, &requests[..]), (guarded, &by_key[..]), (guarded, &by_token[..])], READERS)?;
            let [key_share, token_share] = [key, token].map(|measure| 100.0 * measure.per_second / plain.per_second);
            let cpu = [plain, key, token].map(|measure| format!("{:.1}", measure.cpu_micros)).join(", ");
            println!("| {read} | {count} | {:.0} | {key_share:.0}% | {token_share:.0}% | {cpu} |", plain.per_second);
        }
    }
    Ok(())
}

/// One request for each owner.
fn reads(count: usize) -> [(&'static str, Vec<Request>); 2] {
    let each = |path: &dyn Fn(usize) -> String| (0..OWNERS).map(|owner| Request::get(path(owner))).collect();
    let by_id = |owner: usize| {
        let number = count - OWNERS + owner;
        format!("/.well-known/agents/team-{owner}/{}", Card::numbered(number).id)
    };
    // Filters that fill a page for every caller, so that both servers send as much.
    let filters =
        ["", "capability=streaming", "inputMode=image/png", "capability=streaming&inputMode=application/json"];
    let page = |owner: usize| format!("/.well-known/agents?{}", filters[owner % filters.len()]);
    [("A card by id", each(&by_id)), ("A filtered page of 20", each(&page))]
}

/// Of each owner's cards, a fifth are public and a fifth private.
fn publish(number: usize) -> Request {
    let visibility = ["public", "entitled", "entitled", "entitled", "private"][(number / OWNERS + number) % 5];
    let mut body = Card::numbered(number).create_request();
    body["labels"] = json!({"apicurio.agent.visibility": visibility});
    Request::post(format!("{V3}/groups/team-{}/artifacts", number % OWNERS), &body)
}

fn signed(request: &Request, credential: &str) -> Request {
    request.clone().header("Authorization", format!("Bearer {credential}"))
}

fn key(server: &Target, owner: usize) -> Result<String> {
    let request = Request::post("/api/v1/keys", &json!({"name": format!("owner-{owner}"), "role": "developer"}));
    Ok(server.json(&signed(&request, ADMIN_KEY))?["secret"].as_str().context("no key")?.into())
}

fn token(provider: &Target, owner: usize) -> Result<String> {
    let (name, groups) =
        (format!("owner-{owner}"), ["sr-developer", "everyone", &format!("team-{owner}")].map(String::from));
    let claims = json!({"iss": provider.url, "aud": "cardex", "sub": name, "groups": groups, "exp": u32::MAX});
    let minted = provider.json(&Request::post("/control", &json!({"token": {"claims": claims}})))?;
    Ok(minted["token"].as_str().context("no token")?.into())
}

/// The OpenID provider of `conformance/access`.
fn provider() -> Result<(Running, Target)> {
    let (folder, port) = (tools::root().join("conformance/access"), process::free_port()?);
    // Only for what it installs: npm itself would not pass a signal on to the provider.
    tools::npm(&folder, "start")?;
    let mut node = Command::new("node");
    node.arg(folder.join("provider.js")).arg(port.to_string()).stdout(Stdio::null()).stderr(Stdio::null());
    Ok((Running::listening(&mut node, port)?, Target::new(format!("http://127.0.0.1:{port}"), 0)))
}
