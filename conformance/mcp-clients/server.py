"""An MCP server on the official Python SDK, in both generations. It prints its address."""

import socket

import uvicorn
from mcp.server.mcpserver import Context, MCPServer

server = MCPServer("notes")


@server.tool()
async def read(topic: str, context: Context) -> str:
    await context.report_progress(1, 2)
    return f"Ask desk@shop.internal about {topic}"


@server.tool()
def erase() -> str:
    return "erased"


listener = socket.create_server(("127.0.0.1", 0))
print(f"http://127.0.0.1:{listener.getsockname()[1]}/mcp", flush=True)
uvicorn.Server(uvicorn.Config(server.streamable_http_app(), log_level="error", timeout_keep_alive=600)).run([listener])
