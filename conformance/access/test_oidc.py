"""Sign-in against npm's `oidc-provider`, configured by Apicurio's names where it has them."""

import json
import re
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import httpx
import pytest

from following_checks import eventually
from harness import Cardex

ME = "/apis/registry/v3/users/me"
CLIENT = ("deploy", "s3cret +&%")
Start = Callable[..., Cardex]


class Provider:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        self.url = next(line.split()[1] for line in process.stdout or [] if line.startswith("issuer "))
        self.http = httpx.Client(base_url=self.url, trust_env=False, timeout=60)
        self.settings = {
            "QUARKUS_OIDC_TENANT_ENABLED": "true",
            "QUARKUS_OIDC_AUTH_SERVER_URL": self.url,
            "QUARKUS_OIDC_CLIENT_ID": "cardex",
            "QUARKUS_OIDC_CLIENT_SECRET": "cardex secret",
        }

    def control(self, **changes: object) -> Any:
        return self.http.post("/control", json=changes).json()

    def issue(self) -> str:
        form = {"grant_type": "client_credentials", "client_id": CLIENT[0], "client_secret": CLIENT[1]}
        return str(self.http.post("/token", data=form).json()["access_token"])

    def mint(self, header: dict[str, str] | None = None, foreign: bool = False, **claims: object) -> str:
        usual = {"iss": self.url, "aud": "cardex", "sub": "author", "exp": int(time.time()) + 600}
        stated = {name: value for name, value in (usual | claims).items() if value is not None}
        return str(self.control(token={"header": header, "claims": stated, "foreign": foreign})["token"])


def run_provider() -> Iterator[Provider]:
    script = Path(__file__).with_name("provider.js")
    with subprocess.Popen(["node", script], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            yield Provider(process)
        finally:
            process.kill()


provider = pytest.fixture(run_provider, scope="module", name="provider")
other_provider = pytest.fixture(run_provider, name="other_provider")


def me(server: Cardex, token: str) -> httpx.Response:
    return server.http.get(ME, headers={"Authorization": f"Bearer {token}"})


def standing(reply: httpx.Response) -> str:
    user = reply.raise_for_status().json()
    return f"{user['username']} {next((role for role in ('admin', 'developer', 'viewer') if user[role]), 'none')}"


def test_tokens_give_names_and_roles(provider: Provider, start_cardex: Start) -> None:
    override = {"APICURIO_AUTH_ADMIN_OVERRIDE_ENABLED": "true", "APICURIO_AUTH_ADMIN_OVERRIDE_TYPE": "claim"}
    server = start_cardex(**provider.settings, **override)
    for token, expected in [
        (provider.issue(), "deploy developer"),
        (provider.mint(), "author none"),
        (provider.mint(preferred_username="builder", groups=["sr-readonly"]), "builder viewer"),
        (
            provider.mint(aud="account", azp="cardex", resource_access={"cardex": {"roles": ["sr-admin"]}}),
            "author admin",
        ),
        (provider.mint(resource_access={"other": {"roles": ["sr-admin"]}}), "author none"),
        (provider.mint(None, False, **{"org-admin": True}), "author admin"),
    ]:
        assert standing(me(server, token)) == expected


def test_bad_tokens_get_401_and_are_not_logged(provider: Provider, start_cardex: Start) -> None:
    server = start_cardex(**provider.settings, CARDEX_SERVER_LOG_REQUESTS="true")
    unsigned = provider.mint({"alg": "none"}).rpartition(".")[0] + "."
    for token, cause in [
        (provider.mint(exp=int(time.time()) - 2), "expired"),
        (provider.mint(exp=None), "lacks"),
        (provider.mint(nbf=int(time.time()) + 300), "not valid yet"),
        (provider.mint(aud="other"), "another audience"),
        (provider.mint(aud=None), "another audience"),
        (provider.mint(iss="https://other.example"), "no issuer"),
        (provider.mint(sub=None), "name"),
        (provider.mint(foreign=True), "no key of its issuer"),
        (provider.mint({"kid": "unknown"}), "no key of its issuer"),
        (provider.mint({"alg": "HS256"}), "public key"),
        (unsigned, "no signed JWT"),
        ("not-a-token-at-all", "no signed JWT"),
    ]:
        reply = me(server, token)
        assert (reply.status_code, reply.headers["www-authenticate"]) == (401, 'Bearer realm="cardex"'), cause
        assert cause in reply.text
        assert token[-18:] not in reply.text + server.log.read_text()


def test_a_cached_token_still_expires(provider: Provider, start_cardex: Start) -> None:
    server = start_cardex(**provider.settings)
    # On a loaded machine a short life may be over before the token is first used.
    for life in (2, 8, 32):
        end = int(time.time()) + life
        token = provider.mint(exp=end)
        if me(server, token).status_code == 200:
            break
    else:
        pytest.fail("no token was accepted")
    eventually("its life is over", lambda: time.time() > end)
    assert me(server, token).status_code == 401


def test_keys_are_cached_and_follow_a_rotation(provider: Provider, start_cardex: Start) -> None:
    server, fetches = start_cardex(**provider.settings), provider.control()["keyFetches"]
    old = [provider.issue() for _ in range(4)]
    assert [me(server, token).status_code for token in old[:3]] == [200] * 3
    assert provider.control(rotate=True)["keyFetches"] == fetches + 1
    assert me(server, provider.issue()).status_code == 200
    assert me(server, old[3]).status_code == 401


def test_an_outage_gives_503_once_the_keys_run_out(provider: Provider, start_cardex: Start) -> None:
    lasting = start_cardex(**provider.settings)
    brief = start_cardex(**provider.settings, CARDEX_AUTH_OIDC_KEY_CACHE_SECONDS="1")
    seen, unseen = provider.issue(), provider.issue()
    assert [me(server, seen).status_code for server in (lasting, brief)] == [200, 200]
    provider.control(down=True)
    try:
        eventually("the keys run out", lambda: me(brief, seen).status_code == 503)
        assert me(lasting, unseen).status_code == 200
    finally:
        provider.control(down=False)
    eventually("the keys are fetched again", lambda: me(brief, seen).status_code == 200)


def test_basic_is_exchanged_for_a_token_once(provider: Provider, start_cardex: Start) -> None:
    server = start_cardex(**provider.settings, APICURIO_AUTHN_BASIC_CLIENT_CREDENTIALS_ENABLED="true")
    before = provider.control()["tokenRequests"]
    assert [standing(server.http.get(ME, auth=CLIENT)) for _ in range(3)] == ["deploy developer"] * 3
    assert provider.control()["tokenRequests"] == before + 1
    assert server.http.get(ME, auth=(CLIENT[0], "wrong")).status_code == 401


def test_a_workload_signs_in_under_its_own_prefix(
    provider: Provider, other_provider: Provider, start_cardex: Start
) -> None:
    ci = {"url": other_provider.url, "audiences": ["cardex"], "claims": {"repository": "acme/*"}, "role": "reader"}
    server = start_cardex(**provider.settings, CARDEX_AUTH_ISSUERS=json.dumps({"ci": ci}))
    token = other_provider.mint(sub="main", repository="acme/agents", groups=["sr-admin"])
    assert standing(me(server, token)) == "ci:main viewer"
    for refused in [
        other_provider.mint(repository="stranger/agents"),
        other_provider.mint(repository="acme/agents", aud="other"),
        other_provider.mint(iss=provider.url),
        provider.mint(iss=other_provider.url, repository="acme/agents"),
        provider.mint(sub="ci:main"),
    ]:
        assert me(server, refused).status_code == 401


def test_a_browser_signs_in_by_the_code_flow(provider: Provider, start_cardex: Start) -> None:
    server = start_cardex(**provider.settings, CARDEX_AUTH_OIDC_LOGIN="true")
    provider.control(redirects=[f"{server.url}/auth/oidc/callback"])
    with httpx.Client(trust_env=False, follow_redirects=True, timeout=60) as browser:
        page = browser.get(f"{server.url}/auth/login", params={"return": ME})
        for form in [{"prompt": "login", "login": "author", "password": "any"}, {"prompt": "consent"}]:
            (action,) = re.findall(r'<form[^>]* action="([^"]+)"', page.text)
            page = browser.post(action, data=form)
        assert (standing(page), page.json()["displayName"]) == ("author developer", "A tester")

        callback = page.history[-1].url
        assert "did not start that sign-in" in server.http.get(callback).text
        browser.post(f"{server.url}/auth/logout", headers={"Origin": server.url})
        assert browser.get(server.url + ME).json()["username"] == ""
