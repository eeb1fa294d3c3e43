"""TLS on the way in, and on the way out to a stand-in for Kubernetes that has a private CA and wants a certificate."""

import json
import ssl
import threading
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import pytest
import trustme

from harness import Cardex

ME = "/apis/registry/v3/users/me"
CA = trustme.CA()
REVIEWED: list[str] = []


class TokenReviews(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        spec = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["spec"]
        REVIEWED.append(spec["token"])
        user = {"username": "system:serviceaccount:pay:deploy", "groups": ["system:serviceaccounts:pay"]}
        audiences = spec["audiences"] if spec["token"] == "good" else []
        status = {"authenticated": spec["token"] != "bad", "user": user, "audiences": audiences}
        is_right = self.path.endswith("/v1/tokenreviews") and self.headers["Authorization"] == "Bearer own-token"
        body = json.dumps({"status": status}).encode()
        self.send_response(201 if is_right else 403)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def write(path: Path, pem: trustme.Blob) -> str:
    pem.write_to_path(path)
    return str(path)


@pytest.fixture
def cluster(tmp_path: Path) -> Iterator[dict[str, str]]:
    """The settings that lead to it."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.verify_mode = ssl.CERT_REQUIRED
    CA.issue_cert("127.0.0.1").configure_cert(context)
    CA.configure_trust(context)
    (tmp_path / "token").write_text("own-token\n")
    client = CA.issue_cert("cardex.example").private_key_and_cert_chain_pem
    with ThreadingHTTPServer(("127.0.0.1", 0), TokenReviews) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield {
            "APICURIO_AUTHN_KUBERNETES_ENABLED": "true",
            "APICURIO_AUTHN_KUBERNETES_API_AUDIENCES": "cardex",
            "APICURIO_AUTH_ROLE_SOURCE": "kubernetes",
            "APICURIO_AUTH_ROLE_SOURCE_KUBERNETES_GROUP_MAPPING_DEVELOPER": "system:serviceaccounts:pay",
            "CARDEX_AUTH_KUBERNETES_URL": f"https://127.0.0.1:{server.server_port}",
            "CARDEX_AUTH_KUBERNETES_TOKEN_FILE": str(tmp_path / "token"),
            "CARDEX_AUTH_KUBERNETES_CA_FILE": write(tmp_path / "ca.pem", CA.cert_pem),
            "CARDEX_OUTBOUND_CLIENT_CERTIFICATE": write(tmp_path / "client.pem", client),
        }
        server.shutdown()


def me(server: Cardex, token: str) -> httpx.Response:
    return server.http.get(ME, headers={"Authorization": f"Bearer {token}"})


def test_the_cluster_says_whose_a_token_is(cluster: dict[str, str], start_cardex: Callable[..., Cardex]) -> None:
    server = start_cardex(**cluster)
    user = me(server, "good").json()
    assert (user["username"], user["developer"], user["admin"]) == ("system:serviceaccount:pay:deploy", True, False)
    assert [me(server, token).status_code for token in ("good", "bad", "for-another")] == [200, 401, 401]
    assert REVIEWED.count("good") == 1


def test_a_failed_handshake_is_503(
    cluster: dict[str, str], start_cardex: Callable[..., Cardex], tmp_path: Path
) -> None:
    other_ca = write(tmp_path / "other.pem", trustme.CA().cert_pem)
    for change in [{"CARDEX_OUTBOUND_CLIENT_CERTIFICATE": ""}, {"CARDEX_AUTH_KUBERNETES_CA_FILE": other_ca}]:
        assert me(start_cardex(**cluster | change), "good").status_code == 503


def test_the_server_speaks_tls(start_cardex: Callable[..., Cardex], tmp_path: Path) -> None:
    certificate = CA.issue_cert("127.0.0.1")
    server = start_cardex(
        QUARKUS_HTTP_SSL_CERTIFICATE_FILES=write(tmp_path / "chain.pem", certificate.cert_chain_pems[0]),
        QUARKUS_HTTP_SSL_CERTIFICATE_KEY_FILES=write(tmp_path / "key.pem", certificate.private_key_pem),
    )
    with pytest.raises(httpx.TransportError):
        server.http.get(server.url.replace("https:", "http:") + ME)
    context = ssl.create_default_context(cadata=CA.cert_pem.bytes().decode())
    with httpx.Client(verify=context, trust_env=False, timeout=60) as client:
        card = client.get(f"{server.url}/.well-known/agent-card.json").json()
    assert server.url.startswith("https://")
    assert card["supportedInterfaces"][0]["url"].startswith(server.url)
