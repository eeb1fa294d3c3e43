"""A registry with API keys on, and Google's clients pointed at it. Each is given its endpoint and credentials."""

import base64
import io
import ipaddress
import sys
import zipfile
from collections.abc import Callable
from typing import Any

import pytest
from google.cloud import agentregistry_v1
from google.oauth2.credentials import Credentials
from googleapiclient import discovery

from harness import Cardex

KEY = "an-admin-key-for-these-tests-only"
CREDENTIALS = Credentials(token=KEY)


def keep_to_loopback(event: str, arguments: tuple[Any, ...]) -> None:
    """Stops a client that would look up or dial any other host."""
    if event == "socket.getaddrinfo":
        host = arguments[0]
    elif event == "socket.connect" and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    # Parsing a name as an address raises too.
    if not ipaddress.ip_address(host.decode() if isinstance(host, bytes) else host).is_loopback:
        raise RuntimeError(f"a client tried to reach {host}")


sys.addaudithook(keep_to_loopback)


@pytest.fixture(scope="module")
def registry(start_cardex: Callable[..., Cardex]) -> Cardex:
    server = start_cardex(CARDEX_AUTH_ADMIN_KEY=KEY)
    server.http.headers["X-API-Key"] = KEY
    return server


@pytest.fixture
def parent(request: pytest.FixtureRequest) -> str:
    """A project of the test's own."""
    return f"projects/{request.node.originalname}/locations/global"


@pytest.fixture(scope="module")
def client(registry: Cardex) -> agentregistry_v1.AgentRegistryClient:
    options = {"api_endpoint": registry.url}
    return agentregistry_v1.AgentRegistryClient(transport="rest", credentials=CREDENTIALS, client_options=options)


@pytest.fixture(scope="module")
def locations(registry: Cardex) -> Any:
    """The `projects.locations` resource of the client that is built from the Discovery document."""
    options = {"api_endpoint": registry.url}
    api = discovery.build("agentregistry", "v1", credentials=CREDENTIALS, client_options=options, static_discovery=True)
    return api.projects().locations()


def card(name: str, url: str = "https://agent.example/a2a") -> dict[str, Any]:
    return {
        "name": name,
        "description": "Plans journeys by rail",
        "version": "1.0.0",
        "supportedInterfaces": [{"url": url, "protocolBinding": "JSONRPC", "protocolVersion": "1.0"}],
        "capabilities": {},
        "defaultInputModes": ["text/plain"],
        "defaultOutputModes": ["text/plain"],
        "skills": [{"id": "plan", "name": "Plan", "description": "Finds trains", "tags": ["travel"]}],
    }


def revision(name: str, description: str, instructions: str) -> dict[str, Any]:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("SKILL.md", f"---\nname: {name}\ndescription: {description}\n---\n{instructions}\n")
        archive.writestr("references/notes.md", "Notes.")
    return {"archiveUploadSource": {"archiveContent": base64.b64encode(packed.getvalue()).decode()}}
