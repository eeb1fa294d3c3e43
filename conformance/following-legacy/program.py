"""An agent of A2A 0.3, or an MCP server with the handshake alone, on the official SDKs: KIND PORT VERSION PART..."""

import sys

import uvicorn
from starlette.applications import Starlette

kind, port, version, *parts = sys.argv[1:]


def agent() -> Starlette:
    from a2a.server.apps import A2AStarletteApplication
    from a2a.types import AgentCapabilities, AgentCard, AgentSkill

    card = AgentCard(
        name="Scout",
        description="Looks around",
        version=version,
        url=f"http://127.0.0.1:{port}/a2a",
        capabilities=AgentCapabilities(streaming=False),
        default_input_modes=["text/plain"],
        default_output_modes=["text/plain"],
        skills=[AgentSkill(id=part, name=part, description=f"Does {part}", tags=["demo"]) for part in parts],
    )
    # Under the file name of earlier releases alone.
    return A2AStarletteApplication(card, None).build(agent_card_url="/.well-known/agent.json", rpc_url="/a2a")


def echo(text: str) -> str:
    return text


def server() -> Starlette:
    from mcp.server.fastmcp import FastMCP

    tools = FastMCP("Scout", log_level="CRITICAL")
    for part in parts:
        tools.add_tool(echo, name=part, description=f"Does {part}")
    return tools.streamable_http_app()


uvicorn.run(agent() if kind == "agent" else server(), host="127.0.0.1", port=int(port), log_level="error")
