"""The official Python SDK at A2A 0.3, as a client of the registry and as an agent that it calls."""

import asyncio
import base64
import sys
import uuid
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import httpx
import pytest
from a2a import types
from a2a.client import Client, ClientConfig, ClientFactory

from a2a_checks import Answer, Part, converse, register, running_agent, use_every_skill
from harness import Cardex

BINDINGS = ["JSONRPC", "HTTP+JSON"]


@pytest.fixture(scope="module")
def server(start_cardex: Callable[..., Cardex]) -> Cardex:
    return start_cardex()


@pytest.fixture(scope="module")
def agent() -> Iterator[str]:
    with running_agent(sys.executable, Path(__file__).with_name("agent.py")) as addresses:
        yield addresses[0]


async def connect(url: str, binding: str, streaming: bool) -> Client:
    http = httpx.AsyncClient(timeout=60)
    config = ClientConfig(streaming=streaming, supported_transports=[binding], httpx_client=http)
    return await ClientFactory.connect(url, config)


def typed(part: Part) -> types.Part:
    if isinstance(part, bytes):
        return types.Part(root=types.FilePart(file=types.FileWithBytes(bytes=base64.b64encode(part).decode())))
    return types.Part(root=types.TextPart(text=part) if isinstance(part, str) else types.DataPart(data=part))


def plain(parts: Sequence[types.Part]) -> list[Part]:
    return [part.root.text if part.root.kind == "text" else part.root.data for part in parts]


async def send(client: Client, parts: Sequence[Part], skill: str, earlier: Answer | None) -> Answer:
    message = types.Message(
        message_id=str(uuid.uuid4()),
        role=types.Role.user,
        parts=[typed(part) for part in parts],
        metadata={"skill": skill},
        task_id=earlier and earlier.task,
        context_id=earlier and earlier.context,
    )
    last = [event async for event in client.send_message(message)][-1]
    if isinstance(last, types.Message):
        return Answer("message", plain(last.parts))
    task = last[0]
    said = task.artifacts[0] if task.artifacts else task.status.message
    return Answer(task.status.state.value, plain(said.parts), task.id, task.context_id)


@pytest.mark.parametrize("streaming", [False, True])
@pytest.mark.parametrize("binding", BINDINGS)
def test_every_skill(server: Cardex, binding: str, streaming: bool) -> None:
    async def run() -> None:
        await use_every_skill(partial(send, await connect(server.url, binding, streaming)))

    asyncio.run(run())


@pytest.mark.parametrize("binding", BINDINGS)
def test_the_other_operations(server: Cardex, binding: str) -> None:
    async def run() -> None:
        client = await connect(server.url, binding, True)
        asked = await send(client, [{"operation": "publish"}], "artifact-management", None)
        assert len((await client.get_task(types.TaskQueryParams(id=asked.task))).history) == 1

        events = client.resubscribe(types.TaskIdParams(id=asked.task))
        assert (await anext(events))[0].id == asked.task
        await client.cancel_task(types.TaskIdParams(id=asked.task))
        assert [(task.status.state.value, update.final) async for task, update in events] == [("canceled", True)]

        webhook = types.PushNotificationConfig(id="a", url=server.url)
        await client.set_task_callback(
            types.TaskPushNotificationConfig(task_id=asked.task, push_notification_config=webhook)
        )
        query = types.GetTaskPushNotificationConfigParams(id=asked.task, push_notification_config_id="a")
        assert (await client.get_task_callback(query)).push_notification_config.url == server.url

        assert "publish" in (await client.get_card()).capabilities.extensions[0].params

    asyncio.run(run())


@pytest.mark.parametrize("binding", BINDINGS)
def test_call_reaches_a_registered_agent(server: Cardex, agent: str, binding: str) -> None:
    converse(server, register(server, agent, binding, "0.3"))


def test_call_reaches_an_agent_by_its_url(server: Cardex, agent: str) -> None:
    converse(server, agent)
