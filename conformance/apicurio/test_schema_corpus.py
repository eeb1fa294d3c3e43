"""Apicurio's labelled cases, its real exports and its published schemas, through a real server."""

import copy
import hashlib
import itertools
import json
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from jsonschema.validators import validator_for

from harness import SHARED

BASE = "/apis/registry/v3"
CORPUS = SHARED / "corpus/schemas"
DRAFTS = {
    "draft-04": "http://json-schema.org/draft-04/schema#",
    "draft-06": "http://json-schema.org/draft-06/schema#",
    "draft-07": "http://json-schema.org/draft-07/schema#",
    "draft-2020": "https://json-schema.org/draft/2020-12/schema",
}
IDS = (f"case-{number}" for number in itertools.count())


def load(name):
    return json.loads((CORPUS / name).read_text())


@pytest.fixture(scope="module")
def registry(start_cardex):
    return start_cardex()


def create(registry, artifact_type, first=None):
    """Returns the id of a new artifact, which is empty without `first`."""
    body = {"artifactId": next(IDS), "artifactType": artifact_type, "firstVersion": first and {"content": first}}
    registry.http.post(f"{BASE}/groups/default/artifacts", json=body).raise_for_status()
    return body["artifactId"]


def passes(registry, artifact, rule, config, content):
    """Whether the content would be accepted as the next version under that rule."""
    path = f"{BASE}/groups/default/artifacts/{artifact}"
    registry.http.delete(f"{path}/rules").raise_for_status()
    registry.http.post(f"{path}/rules", json={"ruleType": rule, "config": config}).raise_for_status()
    reply = registry.http.post(f"{path}/versions?dryRun=true", json={"content": content})
    assert reply.is_success or (reply.status_code, reply.json()["name"]) == (400, "RuleViolationException"), reply.text
    return reply.is_success


def as_content(document):
    return {"content": json.dumps(document), "contentType": "application/json"}


def test_validity(registry):
    def content(row, file):
        return {"content": (CORPUS / "validity" / file).read_text(), "contentType": row["contentType"]}

    rows, wrong = load("validity.json"), []
    for row in rows:
        references = [
            {"artifactId": create(registry, row["artifactType"], content(row, file)), "version": "1", "name": name}
            for name, file in row.get("references", {}).items()
        ]
        sent = content(row, row["file"]) | {"references": references}
        if passes(registry, create(registry, row["artifactType"]), "VALIDITY", row["level"], sent) != row["valid"]:
            wrong.append(row)
    assert (len(rows), wrong) == (79, [])


def test_json_schema_drafts(registry):
    artifact, cases = create(registry, "JSON"), load("json-schema-drafts.json")["tests"]
    wrong = [
        (case["description"], draft)
        for case in cases
        for draft, valid in case["expected"].items()
        if passes(registry, artifact, "VALIDITY", "FULL", as_content(case["schema"] | {"$schema": DRAFTS[draft]}))
        != valid
    ]
    assert (len(cases), wrong) == (11, [])


@pytest.mark.parametrize(
    ("file", "artifact_type", "count"), [("json-schema.json", "JSON", 145), ("avro.json", "AVRO", 4)]
)
def test_compatibility(registry, file, artifact_type, count):
    labels = {(True, False): "backward", (True, True): "both", (False, False): "none", (False, True): "forward"}
    cases, differing = load(f"compatibility/{file}")["tests"], {}
    for case in cases:
        artifact, updated = create(registry, artifact_type, as_content(case["original"])), as_content(case["updated"])
        verdict = labels[
            tuple(passes(registry, artifact, "COMPATIBILITY", way, updated) for way in ["BACKWARD", "FORWARD"])
        ]
        if verdict != case["compatibility"]:
            differing[case["id"]] = verdict
    assert (len(cases), differing) == (count, {})


def test_compatibility_of_cards(registry):
    first, second = (as_content(load(f"compatibility/agentcard-v{number}.json")) for number in [1, 2])
    artifact = create(registry, "AGENT_CARD", first)
    assert [passes(registry, artifact, "COMPATIBILITY", way, second) for way in ["BACKWARD", "FORWARD"]] == [
        True,
        False,
    ]


@pytest.mark.parametrize(("file", "artifacts", "versions"), [("v2_export.zip", 32, 35), ("v2_export_simple.zip", 1, 2)])
def test_a_real_export_imports_whole(cardex, file, artifacts, versions):
    summary = json.loads(cardex.run("import", CORPUS / "exports" / file, "--json").stdout)
    assert (summary["artifacts"], summary["versions"], summary["leftOut"]) == (artifacts, versions, {})
    archive = zipfile.ZipFile(CORPUS / "exports" / file)

    def entities(kind):
        return [json.loads(archive.read(name)) for name in archive.namelist() if name.endswith(f".{kind}.json")]

    contents = {content["contentId"]: content for content in entities("Content")}
    for version in entities("ArtifactVersion"):
        found = cardex.http.get(f"{BASE}/search/versions", params={"globalId": version["globalId"]}).json()["versions"][
            0
        ]
        fields = ["groupId", "artifactId", "version", "artifactType", "state", "name", "description", "contentId"]
        assert [found.get(field) for field in fields] == [version[field] for field in fields]
        content = contents[version["contentId"]]
        stored = cardex.http.get(f"{BASE}/ids/contentHashes/{content['contentHash']}").content
        assert (
            hashlib.sha256(stored + (content["serializedReferences"] or "").encode()).hexdigest()
            == content["contentHash"]
        )
        assert cardex.http.get(f"{BASE}/ids/globalIds/{version['globalId']}?references=DEREFERENCE").is_success
    for rule in entities("GlobalRule"):
        assert cardex.http.get(f"{BASE}/admin/rules/{rule['ruleType']}").json()["config"] == rule["configuration"]
    for rule in entities("ArtifactRule"):
        path = f"{BASE}/groups/{rule['groupId']}/artifacts/{rule['artifactId']}/rules/{rule['type']}"
        assert cardex.http.get(path).json()["config"] == rule["configuration"]


def test_import_from_a_running_apicurio_2(cardex):
    """The stand-in serves a real export at the path of 2.x, and only to its own user."""
    seen = []

    class Apicurio(BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append(self.headers["Authorization"])
            self.send_response(200 if self.path == "/apis/registry/v2/admin/export" else 404)
            self.end_headers()
            self.wfile.write((CORPUS / "exports/v2_export_simple.zip").read_bytes())

    with HTTPServer(("127.0.0.1", 0), Apicurio) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        ran = cardex.run("import", f"http://127.0.0.1:{server.server_port}", "--from-user", "a:b", "--token", "ours")
        server.shutdown()
    assert (ran.returncode, set(seen)) == (0, {"Basic YTpi"}), ran.stderr
    assert cardex.http.get(f"{BASE}/groups/TestGroup1/artifacts/TestArtifact1").json()["name"] == "Version Two"


def places(schema, root, path=()):
    """The path of each member that a schema names, with `x` for any key and 0 for an item."""
    if "$ref" in schema:
        schema = root["$defs"][schema["$ref"].rsplit("/", 1)[1]]
    below = [*schema.get("properties", {}).items(), ("x", schema.get("additionalProperties")), (0, schema.get("items"))]
    for key, member in below:
        if isinstance(member, dict):
            yield (*path, key)
            yield from places(member, root, (*path, key))


def put(node, path, value):
    if not path:
        return value
    if path[0] == 0:
        return [put({"name": "n"}, path[1:], value)]
    node = copy.copy(node) if isinstance(node, dict) else {}
    return node | {path[0]: put(node.get(path[0]), path[1:], value)}


@pytest.mark.parametrize(
    ("name", "sound"),
    [
        ("mcp-tool", {"name": "t", "inputSchema": {"type": "object"}}),
        ("model-schema", {"modelId": "m", "input": {}}),
        ("prompt-template", {"templateId": "p", "template": "Hi"}),
    ],
)
def test_our_published_schemas_accept_what_apicurios_do(registry, name, sound):
    schemas = [
        json.loads((SHARED / f"contracts/apicurio/{name}-v1.json").read_text()),
        registry.http.get(f"/.well-known/schemas/{name}/v1").json(),
    ]
    theirs, ours = (validator_for(schema)(schema) for schema in schemas)
    words = ["", "a", "Not A Name", "object", "string", "integer", "number", "boolean", "array", schemas[0]["$id"]]
    values = [None, True, -1, 0, 0.5, 1, 2, *words, [], ["a"], [1], [{}], {}, {"x": 1}, {"x": {}}, {"type": "object"}]
    paths = {path for schema in schemas for path in places(schema, schema)}
    documents = [put(sound, path, value) for path in paths for value in values]
    documents += [{key: value for key, value in sound.items() if key != gone} for gone in sound]
    assert [document for document in documents if theirs.is_valid(document) != ours.is_valid(document)] == []
    assert {theirs.is_valid(document) for document in documents} == {True, False}
