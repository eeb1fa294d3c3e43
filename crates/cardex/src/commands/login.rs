//! `cardex login` and `cardex logout`.

use std::net::IpAddr;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use reqwest::header::SET_COOKIE;
use reqwest::redirect::Policy;
use reqwest::{StatusCode, Url};
use serde::{Deserialize, Serialize};

use crate::client::{APICURIO, Client, Connection};
use crate::logins::{Credential, Logins};
use crate::{input, output};

/// Signs in to a registry, and makes it the one that other commands use.
///
/// It asks for an API key or a token, or reads one from standard input, and saves it in cardex/logins.json
/// below $XDG_CONFIG_HOME or ~/.config. It is sent to that registry alone.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cardex login --server https://registry.example.com")]
pub struct Login {
    /// Signs in as a local user by password, and saves the session; the registry needs auth.form
    #[arg(long, value_name = "NAME")]
    user: Option<String>,
    #[command(flatten)]
    connection: Connection,
}

/// Forgets the saved sign-in for a registry, and ends its session.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cardex logout")]
pub struct Logout {
    #[command(flatten)]
    connection: Connection,
}

#[derive(Serialize, Deserialize)]
struct User {
    username: String,
    admin: bool,
    developer: bool,
    viewer: bool,
}

impl Login {
    pub fn run(self) -> Result<ExitCode> {
        let mut client = without_redirects(&self.connection)?;
        client.credential = None;
        // On a registry without authentication everyone is an admin, and there is nothing to ask for.
        if !user(&client)?.admin {
            if is_in_the_clear(&client.base) {
                output::note(format_args!(
                    "warning: {} has no TLS, so your credentials can be read on the way",
                    client.base
                ));
            }
            client.credential = Some(match (&self.user, self.connection.given_token()) {
                (Some(name), _) => session(&client, name, &input::secret("Password")?)?,
                (None, Some(token)) => Credential::Token(token.into()),
                (None, None) => Credential::Token(input::secret("API key or token")?.trim().into()),
            });
        }
        let (user, mut logins) = (user(&client)?, Logins::read()?);
        let replaced = logins.servers.remove(&client.base);
        logins.servers.extend(client.credential.clone().map(|credential| (client.base.clone(), credential)));
        logins.current = Some(client.base.clone());
        logins.write()?;
        let roles = [(user.admin, "admin"), (user.developer, "developer"), (user.viewer, "reader")];
        let role = roles.into_iter().find(|(has, _)| *has).map_or("no role", |(_, role)| role);
        match client.credential {
            _ if self.connection.json => output::json(&user),
            Some(_) => output::line(format_args!("Signed in to {} as {} ({role}).", client.base, user.username)),
            None => output::line(format_args!("Using {}, which takes no sign-in.", client.base)),
        }?;
        client.credential = replaced;
        if let Err(error) = end_session(&client) {
            output::note(format_args!("warning: the earlier session runs until it expires: {error:#}"));
        }
        Ok(ExitCode::SUCCESS)
    }
}

impl Logout {
    pub fn run(self) -> Result<ExitCode> {
        let (mut client, mut logins) = (without_redirects(&self.connection)?, Logins::read()?);
        client.credential = logins.servers.remove(&client.base);
        let was_current = logins.current.take_if(|current| *current == client.base).is_some();
        ensure!(was_current || client.credential.is_some(), "no sign-in is saved for {}", client.base);
        logins.write()?;
        end_session(&client).context("the sign-in is forgotten here, but its session runs until it expires")?;
        match self.connection.json {
            true => output::json(&serde_json::json!({"server": client.base})),
            false => output::line(format_args!("Signed out of {}.", client.base)),
        }?;
        Ok(ExitCode::SUCCESS)
    }
}

/// The cookie comes with a redirect, and a password must follow none.
fn without_redirects(connection: &Connection) -> Result<Client> {
    connection.client_with(reqwest::blocking::Client::builder().redirect(Policy::none()))
}

fn user(client: &Client) -> Result<User> {
    client.json(client.get(&format!("{APICURIO}/users/me")))
}

fn session(client: &Client, name: &str, password: &str) -> Result<Credential> {
    let form = client.post("/auth/login").form(&[("username", name), ("password", password)]);
    let response = client.attempt(form)?;
    let cookie = response.headers().get(SET_COOKIE).and_then(|cookie| cookie.to_str().ok()?.split(';').next());
    match (cookie, response.status()) {
        (Some(cookie), StatusCode::SEE_OTHER) => Ok(Credential::Cookie(cookie.into())),
        (_, StatusCode::UNAUTHORIZED) => bail!("the name or the password is wrong"),
        (_, StatusCode::NOT_FOUND | StatusCode::METHOD_NOT_ALLOWED) => {
            bail!("{} takes no passwords; run `cardex login` without --user, and give a key or a token", client.base)
        }
        (_, status) => bail!("{} answered {status}", client.base),
    }
}

/// A key or a token has none.
fn end_session(client: &Client) -> Result<()> {
    if let Some(Credential::Cookie(_)) = client.credential {
        let status = client.attempt(client.post("/auth/logout"))?.status();
        ensure!(!status.is_server_error(), "{} answered {status}", client.base);
    }
    Ok(())
}

/// Whether what is sent to an address can be read on its way.
fn is_in_the_clear(address: &str) -> bool {
    let is_local = |host: &str| {
        let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
        host.rsplit('.').next() == Some("localhost") || address.is_ok_and(|address| address.is_loopback())
    };
    address.parse::<Url>().is_ok_and(|url| url.scheme() == "http" && !url.host_str().is_some_and(is_local))
}

#[cfg(test)]
mod tests {
    #[test]
    fn plain_http_is_in_the_clear_unless_it_stays_on_this_machine() {
        let clear = ["http://registry.example", "http://10.0.0.1:8080", "http://localhost.example"];
        let safe = ["https://registry.example", "http://localhost:8080", "http://127.0.0.2", "http://[::1]:8080"];
        assert_eq!((clear.map(super::is_in_the_clear), safe.map(super::is_in_the_clear)), ([true; 3], [false; 4]));
    }
}
