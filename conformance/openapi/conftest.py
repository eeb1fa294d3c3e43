"""A server with something of every kind in it, whose only way out leads to a mock."""

import base64
import hashlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

KEY = "the-admin-key-of-this-test-server"
V3 = "/apis/registry/v3"
URL_FIELDS = {"url", "location", "tokenUrl", "prefix", "origins", "jku"}
SECRET_FIELDS = {"secret", "subjectToken"}


def card(url, version):
    return {
        "name": "Echo",
        "description": "Repeats text",
        "version": version,
        "supportedInterfaces": [{"url": url, "protocolBinding": "JSONRPC", "protocolVersion": "1.0"}],
        "capabilities": {},
        "defaultInputModes": ["text/plain"],
        "defaultOutputModes": ["text/plain"],
        "skills": [{"id": "echo", "name": "Echo", "description": "Repeats", "tags": ["text"]}],
    }


class Mock(BaseHTTPRequestHandler):
    """The server's proxy. It passes nothing on, and answers every read with a card."""

    def do_GET(self):
        self.answer(200, json.dumps(card(self.server.url, "1.0.0")).encode())

    def do_POST(self):
        self.rfile.read(int(self.headers.get("content-length", 0)))
        self.answer(404, b"")

    def do_CONNECT(self):
        self.answer(502, b"")

    def answer(self, status, body):
        self.server.hosts.add(self.headers["host"])
        self.send_response(status)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Registry:
    def __init__(self, server, mock_url, folder):
        self.server, self.mock_url, self.folder = server, mock_url, str(folder)
        self.headers = {"Authorization": f"Bearer {KEY}"}
        server.http.headers.update(self.headers)
        prompt = {"templateId": "ask", "template": "Find {{a}}", "variables": {"a": {"type": "string"}}}
        self.documents = {
            "agent": json.dumps(card(mock_url, "1.0.0")),
            "prompt": json.dumps(prompt),
            "tool": json.dumps({"name": "find", "inputSchema": {"type": "object"}}),
            "flow": json.dumps({"name": "Flow", "steps": [{"id": "a", "agent": "shop/agent"}]}),
            "skill": "---\nname: skill\ndescription: Fills forms\n---\nFill it.\n",
        }

    def send(self, method, path, **request):
        reply = self.server.http.request(method, path, **request)
        assert reply.is_success, f"{method} {path}: {reply.text}"
        return reply.json() if reply.content else None

    def fill(self):
        """Returns the values that exist or make sense, by the name of a parameter or a field."""
        for name, document in self.documents.items():
            self.send("POST", f"/api/v1/groups/shop/entries?id={name}&version=1.0.0", content=document)
        self.send("POST", "/api/v1/groups/shop/entries?id=agent", json=card(self.mock_url, "2.0.0"))
        self.send("POST", "/api/v1/groups/shop/registrations", json={"url": self.mock_url, "id": "followed"})
        self.send("PUT", "/api/v1/sources/one", json={"kind": "folder", "location": self.folder})
        agent = f"{V3}/groups/shop/artifacts/agent"
        self.send("POST", f"{agent}/branches", json={"branchId": "stable", "versions": ["1.0.0"]})
        for place in (agent, f"{V3}/groups/shop", f"{V3}/admin"):
            self.send("POST", f"{place}/rules", json={"ruleType": "VALIDITY", "config": "SYNTAX_ONLY"})
        self.send("POST", f"{V3}/admin/roleMappings", json={"principalId": "one", "role": "READ_ONLY"})
        comment = self.send("POST", f"{agent}/versions/1.0.0/comments", json={"value": "Fine"})
        run = self.send("POST", "/api/v1/runs", json={"workflow": "shop/flow", "text": "Hi", "wait": True})
        values = {
            "groupId group groups": ["shop"],
            "artifactId": ["agent", "agent", "agent", "followed", "another", *self.documents],
            "versionExpression version versions from to against": ["1.0.0", "1.0.0", "2.0.0", "branch=latest"],
            "id name sourceId principalId": ["one"],
            "artifactType type types": ["AGENT_CARD", "WORKFLOW", "JSON"],
            "branchId": ["stable", "latest"],
            "ruleType": ["VALIDITY"],
            "config": ["NONE", "FULL"],
            "commentId": [comment["commentId"]],
            "globalId contentId": [1, 2, 3],
            "propertyName": ["apicurio.semver.branching.coerce"],
            "runId": [run["id"]],
            "workflow target targets": ["shop/flow", "shop/agent"],
            "when": ["true"],
            "select": [None],
            "calls seconds intervalSeconds": [60],
            "field": ["type", "tags"],
            "contentHash": [hashlib.sha256(self.documents["agent"].encode()).hexdigest()],
            "content source": list(self.documents.values()),
            "contentType": ["application/json"],
        }
        return {name: known for names, known in values.items() for name in names.split()}

    def confined(self, value, name=None):
        """The value with every address, folder and secret in it replaced by one of the test's own."""
        match value:
            case {"kind": "kubernetes" | "folder"}:
                return self.confined(value | {"kind": None}) | {"kind": "folder", "location": self.folder}
            case dict():
                return {key: self.confined(member, key) for key, member in value.items()}
            case list():
                # A list is also read as an object's fields in order, so one without a name may hold anything.
                return [self.confined(item, name or "url") for item in value]
            case str() if name in URL_FIELDS:
                return self.mock_url
            case str() if name in SECRET_FIELDS:
                return "env:TEST_SECRET"
            case str():
                return re.sub(r"(?i)https?:[/\\]*[^/\s\"]*", self.mock_url, value)
        return value


@pytest.fixture
def registry(start_cardex, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Mock) as mock:
        host = f"127.0.0.1:{mock.server_port}"
        mock.url, mock.hosts = f"http://{host}", set()
        threading.Thread(target=mock.serve_forever, daemon=True).start()
        secret = "whsec_" + base64.b64encode(b"s" * 32).decode()
        server = start_cardex(
            CARDEX_OUTBOUND_PROXY=mock.url,
            CARDEX_AUTH_ADMIN_KEY=KEY,
            CARDEX_AUTH_ROLES_SOURCE="application",
            CARDEX_CATALOG_ERASE_GROUPS="true",
            CARDEX_CATALOG_ERASE_VERSIONS="true",
            CARDEX_CATALOG_EDIT_DRAFTS="true",
            TEST_SECRET=secret,
        )
        yield Registry(server, mock.url, tmp_path)
        server.process.kill()
        mock.shutdown()
    assert mock.hosts == {host}
    assert "panicked" not in server.log.read_text()
