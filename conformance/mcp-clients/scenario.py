"""What every client is made to do, and what it must then have seen."""

import json
import subprocess
from pathlib import Path
from typing import Any

from harness import clean_environment

TEMPLATE = """\
templateId: order
name: Order
description: Orders drinks
template: "Bring {{count}} cups of {{drink}}{{#if hot}}, hot{{/if}}."
variables:
  count: {type: integer, required: true, description: How many}
  drink: {type: string, default: tea}
  hot: {type: boolean}
"""


def card(version: str, *skills: str) -> str:
    return json.dumps(
        {
            "name": "Translator",
            "description": "Translates contracts",
            "version": version,
            "supportedInterfaces": [
                {"url": "https://agent.example/a2a", "protocolBinding": "JSONRPC", "protocolVersion": "1.0"}
            ],
            "capabilities": {},
            "defaultInputModes": ["text/plain"],
            "defaultOutputModes": ["text/plain"],
            "skills": [{"id": skill, "name": skill, "description": skill, "tags": ["demo"]} for skill in skills],
        }
    )


CALLS: list[dict[str, Any]] = [
    {"name": "publish", "arguments": {"group": "support", "content": card("1.0.0", "german", "french")}},
    {"name": "publish", "arguments": {"group": "cafe", "content": TEMPLATE}},
    {"name": "search", "arguments": {"query": "contracts", "artifactType": "AGENT_CARD"}},
    {"name": "get", "arguments": {"entry": "support/translator"}},
    {"name": "validate", "arguments": {"content": '{"name": "Bare"}', "artifactType": "AGENT_CARD"}},
    {"name": "compare", "arguments": {"entry": "support/translator", "content": card("2.0.0", "german")}},
    {"name": "render", "arguments": {"entry": "cafe/order", "variables": {"count": 1, "hot": True}}},
    {"name": "get", "arguments": {"entry": "support/absent"}},
]
PROMPT: dict[str, Any] = {"name": "cafe/order", "arguments": {"count": "2", "hot": "false"}}


def typescript(**connection: Any) -> Any:
    """What a TypeScript client sees, connected as `client.js` describes."""
    plan = json.dumps(connection | {"calls": CALLS, "prompt": PROMPT}).encode()
    program = ["node", str(Path(__file__).with_name("client.js"))]
    return json.loads(subprocess.check_output(program, input=plan, env=clean_environment(), timeout=60))


def check(seen: dict[str, Any]) -> None:
    """`seen` has the results of listing the tools, of `CALLS`, of listing the prompts and of `PROMPT`."""
    reads = {tool["name"]: tool["annotations"]["readOnlyHint"] for tool in seen["tools"]["tools"]}
    assert reads.items() >= dict.fromkeys(["search", "get", "validate", "compare", "render"], True).items()
    assert reads["publish"] is False

    *results, refused = seen["calls"]
    assert refused["isError"] and "there is no artifact support/absent" in refused["content"][0]["text"]
    assert all(not result["isError"] and result["content"][0]["text"] for result in results), results
    agent, template, found, entry, validated, compared, rendered = (result["structuredContent"] for result in results)
    assert (agent["entry"], template["artifactType"]) == ("support/translator@1.0.0", "PROMPT_TEMPLATE")
    assert [hit["entry"] for hit in found["hits"]] == ["support/translator"]
    assert entry["content"] == card("1.0.0", "german", "french")
    assert not validated["valid"] and validated["problems"]
    assert (compared["compatible"], compared["bump"]) == (False, "major")
    assert rendered["text"] == "Bring 1 cups of tea, hot."

    [prompt] = seen["prompts"]["prompts"]
    assert (prompt["name"], prompt["title"], prompt["description"]) == ("cafe/order", "Order", "Orders drinks")
    assert {one["name"]: one["required"] for one in prompt["arguments"]} == {
        "count": True,
        "drink": False,
        "hot": False,
    }
    assert seen["prompt"]["messages"][0]["content"]["text"] == "Bring 2 cups of tea."
