"""The official Python SDK at A2A 1.0, as a client of the registry and as an agent that it calls."""

import asyncio
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import grpc
import httpx
import pytest
from a2a import types
from a2a.client import Client, ClientConfig, create_client
from a2a.helpers import new_data_part, new_message, new_raw_part, new_text_part
from a2a.utils.errors import TaskNotCancelableError, TaskNotFoundError
from google.protobuf.json_format import MessageToDict

from a2a_checks import Answer, Part, avro, converse, register, running_agent, use_every_skill
from harness import Cardex

BINDINGS = ["JSONRPC", "HTTP+JSON", "GRPC"]


@pytest.fixture(scope="module")
def server(start_cardex: Callable[..., Cardex]) -> Cardex:
    return start_cardex()


@pytest.fixture(scope="module")
def agent() -> Iterator[list[str]]:
    with running_agent(sys.executable, Path(__file__).with_name("agent.py")) as addresses:
        yield addresses


async def connect(url: str, binding: str, streaming: bool) -> Client:
    channel = partial(grpc.aio.insecure_channel, options=[("grpc.enable_http_proxy", 0)])
    config = ClientConfig(streaming=streaming, supported_protocol_bindings=[binding], grpc_channel_factory=channel)
    config.httpx_client = httpx.AsyncClient(timeout=60)
    return await create_client(url, config)


async def send(client: Client, parts: Sequence[Part], skill: str, earlier: Answer | None) -> Answer:
    makers = {str: new_text_part, dict: new_data_part, bytes: new_raw_part}
    message = new_message([makers[type(part)](part) for part in parts], role=types.Role.ROLE_USER)
    message.metadata["skill"] = skill
    if earlier:
        message.task_id, message.context_id = earlier.task, earlier.context
    task = types.Task()
    async for event in client.send_message(types.SendMessageRequest(message=message)):
        match event.WhichOneof("payload"):
            case "message":
                return Answer("message", plain(event.message.parts))
            case "task":
                task = event.task
            case "status_update":
                task.status.CopyFrom(event.status_update.status)
            case "artifact_update":
                task.artifacts.append(event.artifact_update.artifact)
    state = types.TaskState.Name(task.status.state).removeprefix("TASK_STATE_").lower().replace("_", "-")
    said = task.artifacts[0] if task.artifacts else task.status.message
    return Answer(state, plain(said.parts), task.id, task.context_id)


def plain(parts: Sequence[types.Part]) -> list[Part]:
    return [part.text or MessageToDict(part.data) for part in parts]


@pytest.mark.parametrize("streaming", [False, True])
@pytest.mark.parametrize("binding", BINDINGS)
def test_every_skill(server: Cardex, binding: str, streaming: bool) -> None:
    async def run() -> None:
        async with await connect(server.url, binding, streaming) as client:
            await use_every_skill(partial(send, client))

    asyncio.run(run())


@pytest.mark.parametrize("binding", BINDINGS)
def test_the_other_operations(server: Cardex, binding: str) -> None:
    async def run() -> None:
        async with await connect(server.url, binding, True) as client:
            asked = await send(client, [{"operation": "publish"}], "artifact-management", None)
            page = await client.list_tasks(types.ListTasksRequest(context_id=asked.context))
            assert list(page.tasks) == [await client.get_task(types.GetTaskRequest(id=asked.task))]

            config = types.TaskPushNotificationConfig(task_id=asked.task, id="a", url=server.url)
            assert await client.create_task_push_notification_config(config) == config
            listing = types.ListTaskPushNotificationConfigsRequest(task_id=asked.task)
            assert list((await client.list_task_push_notification_configs(listing)).configs) == [config]
            deletion = types.DeleteTaskPushNotificationConfigRequest(task_id=asked.task, id="a")
            await client.delete_task_push_notification_config(deletion)

            events = client.subscribe(types.SubscribeToTaskRequest(id=asked.task))
            assert (await anext(events)).task.id == asked.task
            await client.cancel_task(types.CancelTaskRequest(id=asked.task))
            assert [it.status_update.status.state async for it in events] == [types.TaskState.TASK_STATE_CANCELED]
            with pytest.raises(TaskNotCancelableError):
                await client.cancel_task(types.CancelTaskRequest(id=asked.task))
            with pytest.raises(TaskNotFoundError):
                await client.get_task(types.GetTaskRequest(id="absent"))

            card = await client.get_extended_agent_card(types.GetExtendedAgentCardRequest())
            assert "publish" in card.capabilities.extensions[0].params

    asyncio.run(run())


@pytest.mark.parametrize("binding", BINDINGS)
def test_call_reaches_a_registered_agent(server: Cardex, agent: list[str], binding: str) -> None:
    converse(server, register(server, agent[binding == "GRPC"], binding, "1.0"))


def test_call_reaches_an_agent_by_its_url(server: Cardex, agent: list[str]) -> None:
    converse(server, agent[0])


def test_a_task_survives_a_crash(tmp_path: Path) -> None:
    def publish(parts: Sequence[Part], earlier: Answer | None) -> Answer:
        async def run() -> Answer:
            async with await connect(server.url, "JSONRPC", False) as client:
                return await send(client, parts, "artifact-management", earlier)

        server = Cardex(tmp_path, {})
        try:
            return asyncio.run(run())
        finally:
            server.stop()

    asked = publish([{"operation": "publish", "entry": "g/kept"}], None)
    assert publish([avro("Kept", "a")], asked).data["entry"] == "g/kept@1"
