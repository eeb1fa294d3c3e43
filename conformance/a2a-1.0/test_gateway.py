"""The official Python client of A2A 1.0, on each binding, through the gateway to an official agent of every kind."""

import asyncio
from collections.abc import Callable, Iterator
from functools import partial

import grpc
import httpx
import pytest
from a2a import types
from a2a.client import Client, ClientCallContext, ClientConfig, create_client
from a2a.helpers import new_message, new_raw_part, new_text_part
from a2a.types import TaskState
from a2a.utils.errors import TaskNotCancelableError, TaskNotFoundError

from gateway_checks import ADDRESSES, KEY, SIGNED_IN, agents_behind
from harness import Cardex

CALL = ClientCallContext(service_parameters=SIGNED_IN)
pytestmark = [
    pytest.mark.parametrize("address", ADDRESSES),
    pytest.mark.parametrize("binding", ["JSONRPC", "HTTP+JSON", "GRPC"]),
]


@pytest.fixture(scope="module")
def gateway(start_cardex: Callable[..., Cardex]) -> Iterator[str]:
    server = start_cardex(CARDEX_AUTH_ADMIN_KEY=KEY)
    with agents_behind(server, "1.0"):
        yield f"{server.url}/gateway"


async def connect(url: str, binding: str, streaming: bool) -> Client:
    channel = partial(grpc.aio.insecure_channel, options=[("grpc.enable_http_proxy", 0)])
    config = ClientConfig(streaming=streaming, supported_protocol_bindings=[binding], grpc_channel_factory=channel)
    config.httpx_client = httpx.AsyncClient(timeout=60)
    return await create_client(url, config, resolver_http_kwargs={"headers": SIGNED_IN})


def request(part: types.Part, task: types.Task | None = None) -> types.SendMessageRequest:
    message = new_message([part], role=types.Role.ROLE_USER)
    if task:
        message.task_id, message.context_id = task.id, task.context_id
    return types.SendMessageRequest(message=message)


async def send(client: Client, part: types.Part, task: types.Task | None = None) -> list[types.StreamResponse]:
    return [event async for event in client.send_message(request(part, task), context=CALL)]


def state(event: types.StreamResponse) -> int:
    return event.task.status.state or event.status_update.status.state


@pytest.mark.parametrize("streaming", [False, True])
def test_a_conversation_of_two_turns(gateway: str, address: str, binding: str, streaming: bool) -> None:
    async def run() -> None:
        async with await connect(f"{gateway}/{address}", binding, streaming) as client:
            [echoed] = await send(client, new_text_part("echo"))
            assert echoed.message.parts[0].text == "echo"

            asked = await send(client, new_text_part("greet"))
            task = asked[0].task.id
            assert state(asked[-1]) == TaskState.TASK_STATE_INPUT_REQUIRED
            done = await send(client, new_raw_part(b"world"), asked[0].task)
            assert state(done[-1]) == TaskState.TASK_STATE_COMPLETED
            updates = [event.artifact_update.artifact for event in done if event.HasField("artifact_update")]
            artifacts = updates if streaming else done[0].task.artifacts
            assert [part.text for artifact in artifacts for part in artifact.parts] == ["Hello, ", "world"]

            page = await client.list_tasks(types.ListTasksRequest(context_id=asked[0].task.context_id), context=CALL)
            assert [listed.id for listed in page.tasks] == [task]
            with pytest.raises(TaskNotCancelableError):
                await client.cancel_task(types.CancelTaskRequest(id=task), context=CALL)
            with pytest.raises(TaskNotFoundError):
                await client.get_task(types.GetTaskRequest(id="absent"), context=CALL)

    asyncio.run(asyncio.wait_for(run(), 60))


def test_cancelling_a_task_that_streams(gateway: str, address: str, binding: str) -> None:
    async def run() -> None:
        async with await connect(f"{gateway}/{address}", binding, True) as client:
            events = client.send_message(request(new_text_part("wait")), context=CALL)
            task = (await anext(events)).task.id
            assert state(await anext(events)) == TaskState.TASK_STATE_WORKING
            canceled = await client.cancel_task(types.CancelTaskRequest(id=task), context=CALL)
            assert (canceled.id, canceled.status.state) == (task, TaskState.TASK_STATE_CANCELED)
            assert [state(event) async for event in events] == [TaskState.TASK_STATE_CANCELED]

    asyncio.run(asyncio.wait_for(run(), 60))
