"""Apicurio's own SDK, with every reply checked against Apicurio's OpenAPI file on its way in."""

import json
import re

import httpx
import pytest
from apicurioregistrysdk.client.registry_client import RegistryClient
from jsonschema import Draft7Validator
from kiota_abstractions.authentication import AnonymousAuthenticationProvider
from kiota_http.httpx_request_adapter import HttpxRequestAdapter

from harness import SHARED

BASE = "/apis/registry/v3"
OPENAPI = json.loads((SHARED / "contracts/apicurio/openapi-v3-3.3.3.json").read_text())
# Paths with fewer parameters come first, so that a fixed segment wins over one that is a parameter.
PATHS = [
    (re.compile(re.sub(r"\{[^}]+\}", "[^/]+", path) + "/?"), item)
    for path, item in sorted(OPENAPI["paths"].items(), key=lambda entry: entry[0].count("{"))
]


def resolved(node):
    while "$ref" in node:
        target = OPENAPI
        for name in node["$ref"].split("/")[1:]:
            target = target[name]
        node = target
    return node


def validate_reply(response):
    """Fails unless the file lists this status for the operation, and the body fits the schema given there."""
    request = response.request
    path = request.url.raw_path.decode().partition("?")[0].removeprefix(BASE).replace("/.well-known", "/well-known")
    operation = next(item[request.method.lower()] for pattern, item in PATHS if pattern.fullmatch(path))
    # The file says 201 for an import, which Apicurio itself answers with 204.
    status = "201" if (path, response.status_code) == ("/admin/import", 204) else str(response.status_code)
    assert status in operation["responses"], f"{request.method} {path}: {status} is not listed: {response.text}"
    content = resolved(operation["responses"][status]).get("content", {})
    media_type = response.headers.get("content-type")
    schema = content.get(media_type, {}).get("schema")
    if schema and media_type == "application/json" and resolved(schema).get("format") != "binary":
        validator = Draft7Validator(
            schema | {"components": OPENAPI["components"]}, format_checker=Draft7Validator.FORMAT_CHECKER
        )
        validator.validate(response.json())


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session")
def connect():
    """Makes an SDK client for a server."""

    async def check(response):
        await response.aread()
        validate_reply(response)

    def client(server):
        http = httpx.AsyncClient(event_hooks={"response": [check]}, trust_env=False, timeout=60)
        adapter = HttpxRequestAdapter(AnonymousAuthenticationProvider(), http_client=http)
        adapter.base_url = server.url + BASE
        return RegistryClient(adapter)

    return client


@pytest.fixture
def sdk(cardex, connect):
    return connect(cardex)


@pytest.fixture(scope="session")
def validate():
    """Checks an `httpx` response against the OpenAPI file."""
    return validate_reply
