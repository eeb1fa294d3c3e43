"""An agent or an MCP server on the present official SDKs: KIND PORT VERSION PART..."""

import sys

import uvicorn
from starlette.applications import Starlette

kind, port, version, *parts = sys.argv[1:]


def agent() -> Starlette:
    from a2a.server.routes import create_agent_card_routes
    from a2a.types import AgentCapabilities, AgentCard, AgentInterface, AgentSkill

    interface = AgentInterface(url=f"http://127.0.0.1:{port}/a2a", protocol_binding="JSONRPC", protocol_version="1.0")
    card = AgentCard(
        name="Scout",
        description="Looks around",
        version=version,
        capabilities=AgentCapabilities(streaming=False),
        supported_interfaces=[interface],
        default_input_modes=["text/plain"],
        default_output_modes=["text/plain"],
        skills=[AgentSkill(id=part, name=part, description=f"Does {part}", tags=["demo"]) for part in parts],
    )
    return Starlette(routes=create_agent_card_routes(card))


def echo(text: str) -> str:
    return text


def server() -> Starlette:
    from mcp.server.mcpserver import MCPServer

    tools = MCPServer("Scout", version=version, log_level="ERROR")
    for part in parts:
        tools.add_tool(echo, name=part, description=f"Does {part}")
    return tools.streamable_http_app()


uvicorn.run(agent() if kind == "agent" else server(), host="127.0.0.1", port=int(port), log_level="error")
