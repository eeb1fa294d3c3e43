"""The agents, on the official A2A SDK. Each is its card: that names its prompt and its schema in the registry."""

import json
from dataclasses import dataclass
from typing import Any

import httpx
from a2a.helpers import new_data_part, new_task_from_user_message, new_text_part
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.events import EventQueue
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import AgentCard
from google.protobuf.json_format import ParseDict
from starlette.routing import Route

from rules import RULES


@dataclass
class Model:
    """Any server with OpenAI's chat completions."""

    http: httpx.AsyncClient
    name: str

    async def ask(self, prompt: str, schema: object) -> object:
        request = {
            "model": self.name,
            "messages": [{"role": "user", "content": prompt}],
            "response_format": {"type": "json_schema", "json_schema": {"name": "output", "schema": schema}},
        }
        reply = (await self.http.post("chat/completions", json=request)).raise_for_status()
        return json.loads(reply.json()["choices"][0]["message"]["content"])


@dataclass
class Agent(AgentExecutor):
    skill: dict[str, Any]
    registry: httpx.AsyncClient
    model: Model | None

    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        await event_queue.enqueue_event(new_task_from_user_message(context.message))
        task = TaskUpdater(event_queue, context.task_id, context.context_id)
        try:
            output = await self.answer(context.get_user_input())
        except (httpx.HTTPError, ValueError, LookupError) as error:
            await task.failed(task.new_agent_message([new_text_part(f"{type(error).__name__}: {error}")]))
            return
        await task.add_artifact([new_data_part(output)])
        source = f"the model {self.model.name}" if self.model else "keyword rules, with no model"
        await task.complete(task.new_agent_message([new_text_part(f"Answered by {source}.")]))

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        await TaskUpdater(event_queue, context.task_id, context.context_id).cancel()

    async def answer(self, message: str) -> object:
        if self.model is None:
            return RULES[self.skill["id"]](message)
        # Both are fetched for each message, so a new version in the registry counts at once.
        values = {"variables": {"message": message}}
        prompt = await self.registry.post(f"{path_of(self.skill['promptTemplate'])}/render", json=values)
        schema = await self.registry.get(f"{path_of(self.skill['outputSchema'])}/content")
        return await self.model.ask(
            prompt.raise_for_status().json()["rendered"], schema.raise_for_status().json()["output"]
        )


def path_of(urn: str) -> str:
    group, artifact = urn.removeprefix("urn:apicurio:").split("/")
    return f"/apis/registry/v3/groups/{group}/artifacts/{artifact}/versions/branch=latest"


def routes_of(card: dict[str, Any], registry: httpx.AsyncClient, model: Model | None) -> list[Route]:
    typed = ParseDict(card, AgentCard(), ignore_unknown_fields=True)
    handler = DefaultRequestHandler(Agent(card["skills"][0], registry, model), InMemoryTaskStore(), typed)
    path = httpx.URL(card["supportedInterfaces"][0]["url"]).path
    card_routes = create_agent_card_routes(typed, card_url=f"{path}/.well-known/agent-card.json")
    return [*create_jsonrpc_routes(handler, path), *card_routes]
