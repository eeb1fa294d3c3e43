"""ADK finds an agent, a tool and a skill in the registry, and uses them. The agent and the tool run here."""

import asyncio
import socket
import threading
from collections.abc import AsyncGenerator, Iterator
from typing import Any

import google.auth
import httpx
import pytest
import uvicorn
from a2a.helpers.proto_helpers import new_text_message
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.events import EventQueue
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_jsonrpc_routes
from a2a.server.tasks import InMemoryTaskStore
from a2a.types import AgentCard
from google.adk.agents import BaseAgent, LlmAgent
from google.adk.agents.remote_a2a_agent import RemoteA2aAgent
from google.adk.integrations.agent_registry import agent_registry
from google.adk.integrations.skill_registry import GCPSkillRegistry
from google.adk.models import BaseLlm, LlmRequest, LlmResponse
from google.adk.runners import InMemoryRunner
from google.genai import types
from google.protobuf.json_format import ParseDict
from mcp.server.mcpserver import MCPServer

from harness import Cardex

from .conftest import CREDENTIALS, KEY, card, revision


class Planner(AgentExecutor):
    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        await event_queue.enqueue_event(new_text_message(f"The 9:15 goes to {context.get_user_input()}"))

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        raise NotImplementedError


class ScriptedModel(BaseLlm):
    """Calls the first tool that it is offered, and then repeats what the tool said."""

    async def generate_content_async(
        self, llm_request: LlmRequest, stream: bool = False
    ) -> AsyncGenerator[LlmResponse]:
        if answer := llm_request.contents[-1].parts[0].function_response:
            part = types.Part(text=f"{answer.name}: {answer.response['content'][0]['text']}")
        else:
            part = types.Part.from_function_call(name=next(iter(llm_request.tools_dict)), args={"city": "Oslo"})
        yield LlmResponse(content=types.Content(role="model", parts=[part]))


@pytest.fixture(scope="module")
def services() -> Iterator[str]:
    """The address of an A2A agent at `/a2a` and an MCP server at `/mcp`, both on their official SDKs."""
    tools = MCPServer("weather")

    @tools.tool()
    def forecast(city: str) -> str:
        return f"Snow in {city}"

    app = tools.streamable_http_app()
    handler = DefaultRequestHandler(Planner(), InMemoryTaskStore(), ParseDict(card("Planner"), AgentCard()))
    app.router.routes.extend(create_jsonrpc_routes(handler, "/a2a", enable_v0_3_compat=True))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=1))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join()


@pytest.fixture
def adk(registry: Cardex, parent: str, monkeypatch: pytest.MonkeyPatch) -> agent_registry.AgentRegistry:
    """The class has no option for an endpoint or for credentials."""
    project = parent.split("/")[1]
    monkeypatch.setattr(agent_registry, "AGENT_REGISTRY_BASE_URL", f"{registry.url}/v1")
    monkeypatch.setattr(google.auth, "default", lambda *_, **__: (CREDENTIALS, project))
    return agent_registry.AgentRegistry(project_id=project, location="global")


def ask(agent: BaseAgent, text: str) -> str:
    async def converse() -> str:
        async with InMemoryRunner(agent=agent) as runner:
            last = (await runner.run_debug(text, quiet=True))[-1]
        assert not last.error_message
        return last.content.parts[0].text

    return asyncio.run(converse())


@pytest.mark.parametrize("dialect", ["1.0", "0.3"])
def test_calls_an_agent(adk: Any, locations: Any, parent: str, services: str, dialect: str) -> None:
    content = card(f"Planner {dialect}", f"{services}/a2a")
    if dialect == "0.3":
        content |= {"protocolVersion": "0.3.0", "url": content.pop("supportedInterfaces")[0]["url"]}
    body = {"agentSpec": {"type": "A2A_AGENT_CARD", "content": content}}
    locations.services().create(parent=parent, serviceId=f"planner-{dialect[0]}", body=body).execute()
    [found] = adk.search_agents(search_string="trains", filter_str=f'display_name:"{dialect}"')["agents"]
    assert found in adk.list_agents()["agents"]
    assert ask(adk.get_remote_a2a_agent(found["name"]), "Bergen") == "The 9:15 goes to Bergen"


def test_calls_an_agent_through_the_gateway(registry: Cardex, parent: str, services: str) -> None:
    group = parent.split("/")[1]
    content = card("Planner", f"{services}/a2a")
    registry.http.post(f"/api/v1/groups/{group}/entries?id=relayed", json=content).raise_for_status()
    address = f"{registry.url}/gateway/agents/{group}/relayed/.well-known/agent.json"
    client = httpx.AsyncClient(headers={"X-API-Key": KEY}, trust_env=False)
    agent = RemoteA2aAgent(name="planner", agent_card=address, httpx_client=client)
    assert ask(agent, "Bergen") == "The 9:15 goes to Bergen"


def test_calls_a_tool(adk: Any, registry: Cardex, parent: str, services: str) -> None:
    """The server is published as a `server.json`, under an id that Google's rules would not allow."""
    remotes = [{"type": "streamable-http", "url": f"{services}/mcp"}]
    server = {"name": "com.example/weather", "title": "Weather", "description": "Forecasts", "version": "1.0.0"}
    path = f"/api/v1/groups/{parent.split('/')[1]}/entries?id=The weather/v1"
    registry.http.post(path, json=server | {"remotes": remotes}).raise_for_status()
    [found] = adk.search_mcp_servers(search_string="forecasts")["mcpServers"]
    assert adk.list_mcp_servers()["mcpServers"] == [found]
    agent = LlmAgent(name="asker", model=ScriptedModel(model="scripted"), tools=[adk.get_mcp_toolset(found["name"])])
    assert ask(agent, "Will it snow?") == "Weather_forecast: Snow in Oslo"


def test_reads_endpoints_and_bindings(adk: Any, locations: Any, parent: str) -> None:
    model = "projects/p/locations/l/publishers/example/models/small"
    body = {"endpointSpec": {"type": "NO_SPEC"}, "interfaces": [{"url": model, "protocolBinding": "HTTP_JSON"}]}
    locations.services().create(parent=parent, serviceId="model", body=body).execute()
    assert adk.get_model_name(adk.list_endpoints()["endpoints"][0]["name"]) == model

    body = {"mcpServerSpec": {"type": "NO_SPEC"}, "interfaces": [{"url": "https://a.example", "protocolBinding": 1}]}
    locations.services().create(parent=parent, serviceId="guarded", body=body).execute()
    provider = {"authProvider": f"{parent}/authProviders/oauth"}
    body = {"target": {"identifier": adk.get_mcp_server("mcpServers/guarded")["mcpServerId"]}}
    locations.bindings().create(
        parent=parent, bindingId="guarded", body=body | {"authProviderBinding": provider}
    ).execute()
    # It is only built. Using it would ask Google's credential service for a token.
    assert adk.get_mcp_toolset("mcpServers/guarded").get_auth_config().auth_scheme.name == provider["authProvider"]


def test_loads_a_skill(registry: Cardex, locations: Any, parent: str, monkeypatch: pytest.MonkeyPatch) -> None:
    project = parent.split("/")[1]
    body = {"initialRevision": revision("pdf", "Fills in PDF forms", "Use the form's own fields.")}
    locations.skills().create(parent=parent, skillId="pdf", body=body).execute()
    lone = "---\nname: slides\ndescription: Makes slides\n---\nOne idea to a slide.\n"
    registry.http.post(f"/api/v1/groups/{project}/entries?id=My Slides", content=lone).raise_for_status()
    monkeypatch.setenv("AGENT_REGISTRY_ENDPOINT", f"{registry.url}/v1alpha")
    skills = GCPSkillRegistry(project_id=project, location="global", credentials=CREDENTIALS)

    for query, instructions in [
        ("forms", "Use the form's own fields."),
        ('Task: I need to fill in a PDF (the "tax one) AND send it', "Use the form's own fields."),
        ("something that makes AND animates slides", "One idea to a slide."),
    ]:
        hits = asyncio.run(skills.search_skills(query=query))
        assert asyncio.run(skills.get_skill(name=hits[0].name)).instructions.strip() == instructions
    assert asyncio.run(skills.get_skill(name="private-pdf")).resources.references == {"notes.md": "Notes."}
