"""Cards that the official SDKs sign verify here, ours verify there, and one changed word fails."""

import json
import subprocess
from pathlib import Path

import jwt
import pytest
from a2a.types import AgentCard
from a2a.utils.signing import InvalidSignaturesError, create_agent_card_signer, create_signature_verifier
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, PublicFormat
from google.protobuf.json_format import MessageToDict, ParseDict

from harness import clean_environment

SCRIPT = Path(__file__).parent / "signing.js"
KEYS = {
    "ES256": lambda: ec.generate_private_key(ec.SECP256R1()),
    "ES384": lambda: ec.generate_private_key(ec.SECP384R1()),
    "EdDSA": ed25519.Ed25519PrivateKey.generate,
    "RS256": lambda: rsa.generate_private_key(65537, 2048),
}
# It has all that the two payload forms treat differently. It is never called.
CARD = {
    "name": "Übersetzer 😀",
    "description": "Translates faithfully",
    "version": "1.0.0",
    "supportedInterfaces": [
        {"url": "https://agent.example/a2a", "protocolBinding": "JSONRPC", "protocolVersion": "1.0", "tenant": ""}
    ],
    "provider": {"organization": "Example", "url": ""},
    "capabilities": {
        "streaming": False,
        "extensions": [{"uri": "urn:x", "required": False, "params": {"n": [1, 0.5, 1e21], "none": "", "off": False}}],
    },
    "securitySchemes": {
        "key": {"apiKeySecurityScheme": {"location": "header", "name": "X-Key"}},
        "oauth": {
            "oauth2SecurityScheme": {
                "flows": {"clientCredentials": {"tokenUrl": "https://id.example/token", "scopes": {"read": "Reads"}}}
            }
        },
    },
    "securityRequirements": [{"schemes": {"key": {"list": []}}}, {"schemes": {"oauth": {"list": ["read"]}}}],
    "defaultInputModes": ["text/plain"],
    "defaultOutputModes": [],
    "skills": [{"id": "translate", "name": "Translate", "description": "Any text", "tags": [], "examples": []}],
}


@pytest.fixture(scope="module")
def server(start_cardex):
    return start_cardex()


@pytest.fixture(params=KEYS)
def algorithm(request, server):
    """Leaves an unsigned card and a key pair in the server's folder."""
    key = KEYS[request.param]()
    public = key.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo)
    (server.folder / "key.pem").write_bytes(key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
    (server.folder / "public.pem").write_bytes(public)
    (server.folder / "card.json").write_text(json.dumps(CARD))
    return request.param


def node(server, *arguments):
    command = ["node", SCRIPT, *arguments]
    return subprocess.run(command, cwd=server.folder, env=clean_environment(), capture_output=True, check=False)


def write_with_changed_copy(server, card):
    text = json.dumps(card)
    (server.folder / "signed.json").write_text(text)
    (server.folder / "changed.json").write_text(text.replace("faithfully", "loosely"))


@pytest.mark.parametrize("sdk", ["python", "javascript"])
def test_theirs_verify_here(server, algorithm, sdk):
    if sdk == "python":
        header = {"alg": algorithm, "kid": "theirs", "typ": "JOSE"}
        sign = create_agent_card_signer((server.folder / "key.pem").read_bytes(), header)
        signed = MessageToDict(sign(ParseDict(CARD, AgentCard())))
    else:
        signed = json.loads(node(server, "sign", "card.json", "key.pem", algorithm).stdout)
    write_with_changed_copy(server, signed)
    trusted = server.run("trust", "add", "them", "--keys", "public.pem")
    assert trusted.returncode == 0, trusted.stderr

    for name, is_good in [("signed", True), ("changed", False)]:
        assert server.run("verify", f"{name}.json", "--keys", "public.pem").returncode == (0 if is_good else 1)
        entries = f"/api/v1/groups/{sdk}-{algorithm}/entries"
        server.http.post(
            f"{entries}?id={name}", content=(server.folder / f"{name}.json").read_bytes()
        ).raise_for_status()
        report = server.http.get(f"{entries}/{name}/signature").json()
        assert (report["state"] == "verified") == is_good, report
        if is_good:
            assert (report["form"], report["uncovered"]) == ("sdk", ["/securityRequirements"])


def test_ours_verify_there(server, algorithm):
    write_with_changed_copy(server, json.loads(server.run("sign", "card.json", "--key", "key.pem").stdout))
    assert server.run("sign", "--key", "key.pem", "--output", "jwks.json").returncode == 0
    keys = jwt.PyJWKSet.from_json((server.folder / "jwks.json").read_text())
    verify = create_signature_verifier(lambda key_id, _: keys[key_id], [algorithm])

    def parsed(name):
        return ParseDict(json.loads((server.folder / name).read_text()), AgentCard())

    verify(parsed("signed.json"))
    with pytest.raises(InvalidSignaturesError):
        verify(parsed("changed.json"))
    good, changed = (node(server, "verify", name, "jwks.json") for name in ["signed.json", "changed.json"])
    assert good.returncode == 0, good.stderr
    assert b"No valid signatures" in changed.stderr
