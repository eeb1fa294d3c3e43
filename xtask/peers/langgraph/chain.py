"""Four calls in a row as a LangGraph with its SQLite checkpointer. It prints runs per second, and CPU µs for each.

Arguments: the agent's URL, the database file, how many run at once, for how many seconds, and the durability.
"""

import asyncio
import sys
import time
import uuid
from collections.abc import Awaitable, Callable
from typing import cast

import aiohttp
import uvloop
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import START, StateGraph
from typing_extensions import TypedDict

STEPS = ["a", "b", "c", "d"]


class State(TypedDict, total=False):
    original: str
    a: str
    b: str
    c: str
    d: str


def step(http: aiohttp.ClientSession, url: str, name: str, earlier: str) -> Callable[[State], Awaitable[State]]:
    async def call(state: State) -> State:
        text = f"{state['original']} {state.get(earlier)}"
        message = {"messageId": str(uuid.uuid4()), "role": "ROLE_USER", "parts": [{"text": text}]}
        async with http.post(f"{url}/message:send", json={"message": message}) as reply:
            return cast(State, {name: (await reply.json())["message"]["parts"][0]["text"]})

    return call


async def main(url: str, database: str, at_once: str, seconds: str, durability: str) -> None:
    async with aiohttp.ClientSession() as http, AsyncSqliteSaver.from_conn_string(database) as saver:
        steps = [
            (name, step(http, url, name, earlier)) for name, earlier in zip(STEPS, ["original", *STEPS], strict=False)
        ]
        graph = StateGraph(State).add_sequence(steps).add_edge(START, STEPS[0]).compile(checkpointer=saver)

        async def run_until(deadline: float) -> int:
            count = 0
            while time.monotonic() < deadline:
                thread = {"configurable": {"thread_id": str(uuid.uuid4())}}
                state = await graph.ainvoke({"original": "hi"}, thread, durability=durability)
                if state["d"] != "done":
                    sys.exit(f"a run ended as {state}")
                count += 1
            return count

        await run_until(time.monotonic() + 0.5)
        began, cpu = time.monotonic(), time.process_time()
        runs = sum(await asyncio.gather(*(run_until(began + float(seconds)) for _ in range(int(at_once)))))
        print(runs / (time.monotonic() - began), (time.process_time() - cpu) / runs * 1e6)


uvloop.run(main(*sys.argv[1:]))
