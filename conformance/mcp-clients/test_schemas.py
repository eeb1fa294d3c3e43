"""Replies as they are on the wire, against the protocol's own schemas and those that the tools declare."""

import json
from typing import Any

import pytest
from jsonschema import Draft202012Validator

from harness import SHARED, Cardex

from .scenario import CALLS, PROMPT, check

STATELESS, HANDSHAKE = "2026-07-28", "2025-11-25"


def conforms(value: Any, file: str, definition: str) -> None:
    schema = json.loads((SHARED / "contracts/catalogs/mcp" / file).read_text())
    Draft202012Validator(schema | {"$ref": f"#/$defs/{definition}"}).validate(value)


def send(cardex: Cardex, version: str, method: str, params: dict[str, Any], **headers: str) -> Any:
    if version != HANDSHAKE:
        meta = {"io.modelcontextprotocol/protocolVersion": version, "io.modelcontextprotocol/clientCapabilities": {}}
        params = params | {"_meta": meta}
    sent = {"mcp-protocol-version": version, "mcp-method": method, "mcp-name": params.get("name", "")} | headers
    message = {"jsonrpc": "2.0", "id": "a", "method": method, "params": params}
    return cardex.http.post("/mcp", json=message, headers=sent).json()


@pytest.mark.parametrize("version", [STATELESS, HANDSHAKE])
def test_results(cardex: Cardex, version: str) -> None:
    def ask(method: str, params: dict[str, Any], definition: str) -> Any:
        reply = send(cardex, version, method, params)
        conforms(reply, f"schema.{version}.json", "JSONRPCResultResponse")
        conforms(reply["result"], f"schema.{version}.json", definition)
        return reply["result"]

    if version == STATELESS:
        assert {STATELESS, HANDSHAKE} <= set(ask("server/discover", {}, "DiscoverResult")["supportedVersions"])
    else:
        assert ask("initialize", {"protocolVersion": version}, "InitializeResult")["protocolVersion"] == version
    seen = {
        "tools": ask("tools/list", {}, "ListToolsResult"),
        "calls": [ask("tools/call", call, "CallToolResult") for call in CALLS],
        "prompts": ask("prompts/list", {}, "ListPromptsResult"),
        "prompt": ask("prompts/get", PROMPT, "GetPromptResult"),
    }
    check(seen)

    tools = {tool["name"]: tool for tool in seen["tools"]["tools"]}
    for tool in tools.values():
        Draft202012Validator.check_schema(tool["inputSchema"])
        Draft202012Validator.check_schema(tool["outputSchema"])
        assert tool["title"] and tool["description"]
        # Several models refuse an argument without one plain type.
        for argument in tool["inputSchema"]["properties"].values():
            assert isinstance(argument["type"], str) and argument["description"], argument
    for call, result in zip(CALLS, seen["calls"], strict=True):
        Draft202012Validator(tools[call["name"]]["inputSchema"]).validate(call["arguments"])
        if not result["isError"]:
            Draft202012Validator(tools[call["name"]]["outputSchema"]).validate(result["structuredContent"])


def test_errors(cardex: Cardex) -> None:
    file = f"schema.{STATELESS}.json"
    conforms(send(cardex, "2031-01-01", "tools/list", {}), file, "UnsupportedProtocolVersionError")
    conforms(send(cardex, STATELESS, "tools/list", {}, **{"mcp-method": "ping"}), file, "HeaderMismatchError")
    for reply, definition in [
        (send(cardex, STATELESS, "resources/list", {}), "MethodNotFoundError"),
        (send(cardex, STATELESS, "prompts/get", {"name": "a/absent"}), "InvalidParamsError"),
        (cardex.http.post("/mcp", content="{").json(), "ParseError"),
        (cardex.http.get("/mcp").json(), "InvalidRequestError"),
    ]:
        conforms(reply, file, "JSONRPCErrorResponse")
        conforms(reply["error"], file, definition)


def test_server_card(cardex: Cardex) -> None:
    card = cardex.http.get("/mcp/server-card").json()
    conforms(card, "server-card.schema.json", "ServerCard")
    assert card["remotes"][0]["url"] == f"{cardex.url}/mcp"
