"""With OIDC on, a client that knows only the server's address finds the provider and signs in."""

import json
import threading
import time
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from jwt.algorithms import RSAAlgorithm

from harness import Cardex

from .scenario import CALLS, check, typescript

KEY = rsa.generate_private_key(public_exponent=65537, key_size=2048)
Start = Callable[..., Cardex]


def token(issuer: str, role: str) -> str:
    claims = {"iss": issuer, "sub": role, "aud": "cardex", "groups": [role], "exp": int(time.time()) + 600}
    return jwt.encode(claims, KEY, "RS256", headers={"kid": "only"})


class Provider(BaseHTTPRequestHandler):
    """It gives a developer's token to whoever asks."""

    def do_GET(self) -> None:
        issuer = f"http://{self.headers['Host']}"
        endpoints = {"authorization_endpoint": "/login", "token_endpoint": "/token", "jwks_uri": "/keys"}
        description = {name: issuer + path for name, path in endpoints.items()}
        replies = {
            "/keys": {"keys": [RSAAlgorithm.to_jwk(KEY.public_key(), as_dict=True) | {"kid": "only"}]},
            "/token": {"access_token": token(issuer, "sr-developer"), "token_type": "Bearer"},
        }
        reply = replies.get(self.path, description | {"issuer": issuer, "response_types_supported": ["code"]})
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    do_POST = do_GET


@pytest.fixture(scope="module")
def issuer() -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), Provider) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def start(start_cardex: Start, issuer: str) -> Start:
    oidc = {"CARDEX_AUTH_OIDC_ENABLED": "true", "CARDEX_AUTH_OIDC_URL": issuer, "CARDEX_AUTH_OIDC_CLIENT_ID": "cardex"}
    return lambda **settings: start_cardex(**oidc, **settings)


@pytest.mark.parametrize(("mode", "anonymous_read"), [("auto", "false"), ("legacy", "false"), ("auto", "true")])
def test_a_client_signs_in(start: Start, mode: str, anonymous_read: str) -> None:
    cardex = start(CARDEX_CATALOG_ANONYMOUS_READ=anonymous_read)
    check(typescript(sdk=2, mode=mode, url=cardex.url, credentials={"clientId": "assistant", "clientSecret": "any"}))


@pytest.mark.parametrize("headers", [{}, {"Authorization": "Bearer no.such.token"}])
def test_a_401_points_to_the_metadata(start: Start, issuer: str, headers: dict[str, str]) -> None:
    cardex = start()
    refusal = cardex.http.post("/mcp", json={"jsonrpc": "2.0", "id": 1, "method": "initialize"}, headers=headers)
    address = f"{cardex.url}/.well-known/oauth-protected-resource/mcp"
    assert refusal.status_code == 401 and f'resource_metadata="{address}"' in refusal.headers["WWW-Authenticate"]
    metadata = cardex.http.get(address).json()
    assert (metadata["resource"], metadata["authorization_servers"]) == (f"{cardex.url}/mcp", [issuer])


def test_a_missing_right_is_a_tool_error_and_is_audited(start: Start, issuer: str) -> None:
    cardex = start()
    reader, admin = ({"Authorization": f"Bearer {token(issuer, role)}"} for role in ["sr-readonly", "sr-admin"])
    publish = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": CALLS[0]}
    result = cardex.http.post("/mcp", json=publish, headers=reader).json()["result"]
    assert result["isError"] and "'sr-readonly' may not change" in result["content"][0]["text"]
    events = cardex.http.get("/api/v1/audit?action=refused", headers=admin).json()["events"]
    assert [event["caller"] for event in events] == ["sr-readonly"]
