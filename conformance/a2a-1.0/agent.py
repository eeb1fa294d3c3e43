"""An agent on the official Python SDK, on all three bindings. It prints its HTTP and gRPC addresses."""

import asyncio
import socket

import grpc
import uvicorn
from a2a.helpers import get_raw_parts, new_task_from_user_message, new_text_message
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.events import EventQueue
from a2a.server.request_handlers import DefaultRequestHandler, GrpcHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes, create_rest_routes
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import AgentCapabilities, AgentCard, AgentInterface, Part, a2a_pb2_grpc
from starlette.applications import Starlette


class Greeter(AgentExecutor):
    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        if context.get_user_input() == "echo":
            await event_queue.enqueue_event(new_text_message("echo"))
            return
        updater = TaskUpdater(event_queue, context.task_id, context.context_id)
        if context.current_task is None:
            await event_queue.enqueue_event(new_task_from_user_message(context.message))
            if context.get_user_input() == "wait":
                await updater.start_work()
                await asyncio.Event().wait()
            await updater.requires_input(updater.new_agent_message([Part(text="Whom?")]))
            return
        name = get_raw_parts(context.message.parts)[0].decode()
        await updater.add_artifact([Part(text="Hello, ")], artifact_id="greeting")
        await updater.add_artifact([Part(text=name)], artifact_id="greeting", append=True, last_chunk=True)
        await updater.complete()

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        await TaskUpdater(event_queue, context.task_id, context.context_id).cancel()


async def main() -> None:
    # Without the protocol's number, asyncio leaves Nagle's algorithm on.
    listener = socket.socket(proto=socket.IPPROTO_TCP)
    listener.bind(("127.0.0.1", 0))
    listener.listen()
    url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    card = AgentCard(
        name="Greeter",
        capabilities=AgentCapabilities(streaming=True),
        supported_interfaces=[AgentInterface(url=url, protocol_binding="JSONRPC", protocol_version="1.0")],
    )
    handler = DefaultRequestHandler(Greeter(), InMemoryTaskStore(), card)
    server = grpc.aio.server()
    a2a_pb2_grpc.add_A2AServiceServicer_to_server(GrpcHandler(handler), server)
    grpc_port = server.add_insecure_port("127.0.0.1:0")
    await server.start()
    routes = [*create_jsonrpc_routes(handler, "/"), *create_agent_card_routes(card), *create_rest_routes(handler)]
    print(url, f"127.0.0.1:{grpc_port}", flush=True)
    config = uvicorn.Config(Starlette(routes=routes), log_level="error", timeout_keep_alive=600)
    await uvicorn.Server(config).serve([listener])


asyncio.run(main())
