"""Every MCP server, tool list and skill of the corpus is read or refused with its cause, and every reply is valid."""

import hashlib
import io
import json
import zipfile
from typing import Any
from urllib.parse import quote

import pytest
import yaml
from jsonschema import ValidationError

from catalogs.schemas import check
from harness import SHARED, Cardex

CORPUS = SHARED / "corpus"
SERVER_JSON = "mcp-registry/server.schema.2025-12-11.json"
REGISTRY_API = "mcp-registry/openapi.2025-10-17.yaml#/components/schemas"
ARD_API = "ard/ard.openapi.yaml#/components/schemas"
Outcomes = dict[str, dict[str, Any]]


def stems(folder: str) -> list[str]:
    return sorted(file.stem for file in (CORPUS / folder).iterdir())


def fails_schema(document: Any) -> bool:
    try:
        check(document, SERVER_JSON)
    except ValidationError:
        return True
    return False


@pytest.mark.parametrize("stem", stems("mcp-servers"))
def test_a_server_is_stored_with_warnings_where_the_registry_api_refuses_it(
    cardex: Cardex, outcomes: Outcomes, stem: str
) -> None:
    document = json.loads((CORPUS / f"mcp-servers/{stem}.json").read_bytes())
    flawed = fails_schema(document) or document["version"] == "${VERSION}"
    outcome = outcomes[f"mcp-servers/{stem}"]
    assert (outcome["artifactType"], bool(outcome["warnings"])) == ("MCP_SERVER", flawed)

    reply = cardex.http.post("/v0/publish", json=document)
    if flawed:
        assert reply.status_code == 400
        assert outcome["warnings"][0]["message"] in reply.json()["error"]
    else:
        assert check(reply.json(), f"{REGISTRY_API}/ServerResponse")["server"] == document


@pytest.mark.parametrize("stem", stems("mcp-tools"))
def test_a_tool_list_is_found_by_its_tools(registry: Cardex, outcomes: Outcomes, stem: str) -> None:
    document = json.loads((CORPUS / f"mcp-tools/{stem}.json").read_bytes())
    tools = document if isinstance(document, list) else document.get("result", document)["tools"]
    assert outcomes[f"mcp-tools/{stem}"]["artifactType"] == "MCP_SERVER"
    entry = registry.http.get(f"/.well-known/ard/agents/urn:air:cardex.localhost:mcp-tools:{stem}").json()
    assert entry["capabilities"] == [tool["name"] for tool in tools]


@pytest.mark.parametrize("stem", stems("skills"))
def test_a_skill_is_served_intact_or_refused_with_the_line_and_the_cure(
    registry: Cardex, outcomes: Outcomes, stem: str
) -> None:
    content, outcome = (CORPUS / f"skills/{stem}.md").read_bytes(), outcomes[f"skills/{stem}"]
    try:
        front = next(yaml.safe_load_all(content))
    except yaml.MarkedYAMLError as error:
        assert outcome["outcome"] == "refused"
        assert "put the value of 'description' in quotes" in outcome["error"]
        assert outcome["problems"][0]["position"]["line"] == error.problem_mark.line + 1
        return
    index = registry.http.get("/skills/.well-known/agent-skills/index.json").json()
    listed = next(skill for skill in index["skills"] if skill["name"] == front["name"])
    archive = registry.http.get(listed["url"]).content
    assert listed["description"] == front["description"].strip()
    assert listed["digest"] == f"sha256:{hashlib.sha256(archive).hexdigest()}"
    assert zipfile.ZipFile(io.BytesIO(archive)).read("SKILL.md") == content


def test_every_server_is_listed_as_a_valid_server_json(registry: Cardex) -> None:
    page = check(registry.http.get("/v0.1/servers?limit=100").json(), f"{REGISTRY_API}/ServerList")
    assert page["metadata"] == {"count": len(stems("mcp-servers") + stems("mcp-tools"))}
    for item in page["servers"]:
        name, version = (quote(check(item["server"], SERVER_JSON)[key], safe="") for key in ["name", "version"])
        assert registry.http.get(f"/v0.1/servers/{name}/versions/{version}").json() == item


def test_the_manifest_passes_both_drafts_and_leads_to_valid_cards(registry: Cardex, outcomes: Outcomes) -> None:
    manifest = check(registry.http.get("/.well-known/ard.json").json(), "ard/ai-catalog.schema.json")
    check(manifest, "ard/ard-entry.schema.json#/$defs/ArdManifest")
    stored = {(each["groupId"], each["artifactId"]) for each in outcomes.values() if each["outcome"] != "refused"}
    assert len({entry["identifier"] for entry in manifest["entries"]}) == len(stored) + 1
    for entry in manifest["entries"]:
        if entry["type"] == "application/mcp-server-card+json":
            check(registry.http.get(entry["url"]).json(), "mcp/server-card.schema.json#/$defs/ServerCard")


@pytest.mark.parametrize("base", ["/.well-known/ard", "/apis/registry/v3/well-known/ard"])
def test_ard_answers_as_its_description_says(registry: Cardex, base: str) -> None:
    query = {"text": "search"}
    found = registry.http.post(f"{base}/search", json={"query": query, "federation": "referrals", "pageSize": 2})
    assert len(check(found.json(), f"{ARD_API}/SearchResponse")["results"]) == 2
    facets = [{"field": field} for field in ["type", "publisher", "tags", "capabilities"]]
    explored = registry.http.post(f"{base}/explore", json={"query": query, "resultType": {"facets": facets}})
    assert check(explored.json(), f"{ARD_API}/ExploreResponse")["facets"]["type"]["buckets"]
    assert len(check(registry.http.get(f"{base}/agents").json(), f"{ARD_API}/ListResponse")["items"]) == 20
    check(registry.http.post(f"{base}/search", content="{").json(), f"{ARD_API}/Error")
