"""The official clients list and call the tools and get a prompt, over both transports and in both generations."""

import asyncio
from typing import Any

import pytest
from mcp import Client, StdioServerParameters

from harness import BINARY, Cardex

from .scenario import CALLS, PROMPT, check, typescript

VERSIONS = {"auto": "2026-07-28", "legacy": "2025-11-25"}
transports = pytest.mark.parametrize("transport", ["http", "stdio"])


@transports
@pytest.mark.parametrize("mode", VERSIONS)
def test_python(cardex: Cardex, transport: str, mode: str) -> None:
    relay = StdioServerParameters(command=str(BINARY), args=["mcp", "--server", cardex.url])

    def plain(result: Any) -> Any:
        return result.model_dump(by_alias=True, mode="json")

    async def drive() -> dict[str, Any]:
        async with Client(relay if transport == "stdio" else f"{cardex.url}/mcp", mode=mode) as client:
            assert client.protocol_version == VERSIONS[mode]
            return {
                "tools": plain(await client.list_tools()),
                "calls": [plain(await client.call_tool(**call)) for call in CALLS],
                "prompts": plain(await client.list_prompts()),
                "prompt": plain(await client.get_prompt(**PROMPT)),
            }

    check(asyncio.run(asyncio.wait_for(drive(), 60)))


@transports
@pytest.mark.parametrize(("sdk", "mode"), [(2, "auto"), (2, "legacy"), (1, "legacy")])
def test_typescript(cardex: Cardex, transport: str, sdk: int, mode: str) -> None:
    command = str(BINARY) if transport == "stdio" else None
    seen = typescript(sdk=sdk, mode=mode, url=cardex.url, command=command)
    check(seen)
    # Version 1 knows only the handshake, and does not tell which revision it agreed on.
    assert sdk == 1 or seen["version"] == VERSIONS[mode]
