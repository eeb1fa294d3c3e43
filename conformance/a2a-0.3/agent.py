"""An agent on the official Python SDK at A2A 0.3, on JSON-RPC and HTTP+JSON. It prints its address."""

import asyncio
import base64
import socket

import uvicorn
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.apps import A2ARESTFastAPIApplication, A2AStarletteApplication
from a2a.server.events import EventQueue
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import AgentCapabilities, AgentCard, Part, TextPart
from a2a.utils import get_file_parts, new_agent_text_message, new_task

# In this SDK, what `cancel` puts on its own queue never reaches the stream that began the task.
WAITING: dict[str, TaskUpdater] = {}


class Greeter(AgentExecutor):
    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        if context.get_user_input() == "echo":
            await event_queue.enqueue_event(new_agent_text_message("echo"))
            return
        updater = TaskUpdater(event_queue, context.task_id, context.context_id)
        if context.current_task is None:
            await event_queue.enqueue_event(new_task(context.message))
            if context.get_user_input() == "wait":
                WAITING[context.task_id] = updater
                await updater.start_work()
                await asyncio.Event().wait()
            await updater.requires_input(new_agent_text_message("Whom?"), final=True)
            return
        name = base64.b64decode(get_file_parts(context.message.parts)[0].bytes).decode()
        for text, append in [("Hello, ", False), (name, True)]:
            await updater.add_artifact([Part(root=TextPart(text=text))], artifact_id="greeting", append=append)
        await updater.complete()

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        await WAITING.pop(context.task_id, TaskUpdater(event_queue, context.task_id, context.context_id)).cancel()


listener = socket.create_server(("127.0.0.1", 0))
url = f"http://127.0.0.1:{listener.getsockname()[1]}"
card = AgentCard(
    name="Greeter",
    description="Greets people",
    version="1.0.0",
    url=url,
    capabilities=AgentCapabilities(streaming=True),
    default_input_modes=["text/plain"],
    default_output_modes=["text/plain"],
    skills=[],
)
handler = DefaultRequestHandler(Greeter(), InMemoryTaskStore())
app = A2AStarletteApplication(card, handler).build()
app.mount("/", A2ARESTFastAPIApplication(card, handler).build())
print(url, flush=True)
uvicorn.Server(uvicorn.Config(app, log_level="error", timeout_keep_alive=600)).run([listener])
