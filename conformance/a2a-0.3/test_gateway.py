"""The official Python client of A2A 0.3, on each binding, through the gateway to an official agent of every kind."""

import asyncio
import base64
import uuid
from collections.abc import Callable, Iterator
from typing import Any

import httpx
import pytest
from a2a import types
from a2a.client import Client, ClientConfig, ClientFactory
from a2a.types import TaskState

from gateway_checks import ADDRESSES, KEY, SIGNED_IN, agents_behind
from harness import Cardex

pytestmark = [
    pytest.mark.parametrize("address", ADDRESSES),
    pytest.mark.parametrize("binding", ["JSONRPC", "HTTP+JSON"]),
]


@pytest.fixture(scope="module")
def gateway(start_cardex: Callable[..., Cardex]) -> Iterator[str]:
    server = start_cardex(CARDEX_AUTH_ADMIN_KEY=KEY)
    with agents_behind(server, "0.3"):
        yield f"{server.url}/gateway"


async def connect(url: str, binding: str, streaming: bool) -> Client:
    http = httpx.AsyncClient(headers=SIGNED_IN, timeout=60)
    config = ClientConfig(streaming=streaming, supported_transports=[binding], httpx_client=http)
    return await ClientFactory.connect(url, config)


def message(part: types.TextPart | types.FilePart, task: types.Task | None = None) -> types.Message:
    ids = {"task_id": task.id, "context_id": task.context_id} if task else {}
    return types.Message(message_id=str(uuid.uuid4()), role=types.Role.user, parts=[part], **ids)


async def send(client: Client, said: types.Message) -> Any:
    """The lone message, or the task as the client has put it together."""
    last = [event async for event in client.send_message(said)][-1]
    return last if isinstance(last, types.Message) else last[0]


@pytest.mark.parametrize("streaming", [False, True])
def test_a_conversation_of_two_turns(gateway: str, address: str, binding: str, streaming: bool) -> None:
    async def run() -> None:
        client = await connect(f"{gateway}/{address}", binding, streaming)
        assert (await send(client, message(types.TextPart(text="echo")))).parts[0].root.text == "echo"

        asked = await send(client, message(types.TextPart(text="greet")))
        assert asked.status.state == TaskState.input_required
        name = types.FilePart(file=types.FileWithBytes(bytes=base64.b64encode(b"world").decode()))
        done = await send(client, message(name, asked))
        for task in [done, await client.get_task(types.TaskQueryParams(id=asked.id))]:
            assert (task.id, task.status.state) == (asked.id, TaskState.completed)
            assert [part.root.text for part in task.artifacts[0].parts] == ["Hello, ", "world"]

    asyncio.run(asyncio.wait_for(run(), 60))


def test_cancelling_a_task_that_streams(gateway: str, address: str, binding: str) -> None:
    async def run() -> None:
        client = await connect(f"{gateway}/{address}", binding, True)
        events = client.send_message(message(types.TextPart(text="wait")))
        task = (await anext(events))[0].id
        assert (await anext(events))[0].status.state == TaskState.working
        canceled = await client.cancel_task(types.TaskIdParams(id=task))
        assert (canceled.id, canceled.status.state) == (task, TaskState.canceled)
        assert [(it.status.state, update.final) async for it, update in events] == [(TaskState.canceled, True)]

    asyncio.run(asyncio.wait_for(run(), 60))
