"""The official JavaScript SDK, as a client of the registry and as an agent that it calls."""

import asyncio
import json
import subprocess
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import pytest

from a2a_checks import Answer, Part, Send, converse, register, running_agent, use_every_skill
from harness import Cardex

HERE = Path(__file__).parent
BINDINGS = ["JSONRPC", "HTTP+JSON", "GRPC"]


@pytest.fixture(scope="module")
def server(start_cardex: Callable[..., Cardex]) -> Cardex:
    return start_cardex()


@pytest.fixture(scope="module")
def agent() -> Iterator[list[str]]:
    with running_agent("node", HERE / "agent.js") as addresses:
        yield addresses


@pytest.fixture(scope="module")
def sender(server: Cardex) -> Iterator[Callable[[str, bool], Send]]:
    """Makes senders for a binding, streaming or not, which all go through one Node process."""
    pipe = subprocess.PIPE
    with subprocess.Popen(["node", HERE / "client.js", server.url], stdin=pipe, stdout=pipe, text=True) as node:

        def make(binding: str, streaming: bool) -> Send:
            async def send(parts: Sequence[Part], skill: str, earlier: Answer | None) -> Answer:
                listed = [list(part) if isinstance(part, bytes) else part for part in parts]
                order = [binding, streaming, listed, skill, vars(earlier) if earlier else None]
                print(json.dumps(order), file=node.stdin, flush=True)
                return Answer(**json.loads(node.stdout.readline()))

            return send

        yield make
        node.kill()


@pytest.mark.parametrize("streaming", [False, True])
@pytest.mark.parametrize("binding", BINDINGS)
def test_every_skill(sender: Callable[[str, bool], Send], binding: str, streaming: bool) -> None:
    asyncio.run(use_every_skill(sender(binding, streaming)))


@pytest.mark.parametrize("binding", BINDINGS)
def test_call_reaches_a_registered_agent(server: Cardex, agent: list[str], binding: str) -> None:
    converse(server, register(server, agent[BINDINGS.index(binding)], binding, "1.0"))


def test_call_reaches_an_agent_by_its_url(server: Cardex, agent: list[str]) -> None:
    converse(server, agent[0])
