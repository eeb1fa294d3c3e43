"""The official client reaches the official server through the gateway, and an agent through `call_agent`."""

import asyncio
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import httpx2
import pytest
from mcp import Client, MCPError
from mcp.client.streamable_http import streamable_http_client

from a2a_checks import register, running_agent
from harness import Cardex

KEY = "the-admin-key"
VERSIONS = {"auto": "2026-07-28", "legacy": "2025-11-25"}


@pytest.fixture(scope="module")
def gateway(start_cardex: Callable[..., Cardex]) -> Iterator[Cardex]:
    cardex = start_cardex(CARDEX_AUTH_ADMIN_KEY=KEY)
    cardex.http.headers["x-api-key"] = KEY
    controls = {
        "policies/no-erasing": {"effect": "deny", "when": "tool == 'erase'"},
        "inspections/mail": {"detect": ["email"], "action": "redact"},
    }
    for name, terms in controls.items():
        cardex.http.put(f"/api/v1/{name}", json=terms).raise_for_status()
    with running_agent(sys.executable, Path(__file__).with_name("server.py")) as [url]:
        remotes = [{"type": "streamable-http", "url": url}]
        server = {"name": "com.example/notes", "description": "Keeps notes", "version": "1.0.0", "remotes": remotes}
        cardex.http.post("/api/v1/groups/g/entries?id=notes", json=server).raise_for_status()
        yield cardex


@pytest.mark.parametrize("mode", VERSIONS)
def test_tools_are_governed_one_by_one(gateway: Cardex, mode: str) -> None:
    progress: list[float] = []

    async def note(done: float, total: float | None, message: str | None) -> None:
        progress.append(done)

    async def drive() -> None:
        http = httpx2.AsyncClient(headers={"x-api-key": KEY}, timeout=60)
        transport = streamable_http_client(f"{gateway.url}/gateway/mcp/g/notes", http_client=http)
        async with http, Client(transport, mode=mode) as client:
            assert client.protocol_version == VERSIONS[mode]
            assert [tool.name for tool in (await client.list_tools()).tools] == ["read"]
            with pytest.raises(MCPError, match="no-erasing"):
                await client.call_tool("erase")
            result = await client.call_tool("read", {"topic": "tea"}, progress_callback=note)
            assert result.content[0].text.endswith("about tea") and "desk@" not in result.model_dump_json()

    asyncio.run(asyncio.wait_for(drive(), 60))
    assert progress == [1]
    calls = gateway.http.get("/api/v1/calls?entry=g/notes&outcome=refused").json()["calls"]
    assert (calls[0]["tool"], calls[0]["rule"]) == ("erase", "no-erasing")


def test_call_agent(cardex: Cardex) -> None:
    entry = register(cardex, f"{cardex.url}/a2a", "HTTP+JSON", "1.0")

    async def drive() -> None:
        async with Client(f"{cardex.url}/mcp") as client:
            result = await client.call_tool("call_agent", {"entry": entry, "text": "find agents that greet people"})
            assert result.structured_content["state"] == "completed" and result.content[0].text

    asyncio.run(asyncio.wait_for(drive(), 60))
