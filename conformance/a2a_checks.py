"""What the A2A suites check, whichever SDK carries the messages."""

import json
import subprocess
import uuid
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import Cardex, clean_environment

# Text, data or a file.
Part = str | dict[str, Any] | bytes


@dataclass
class Answer:
    """`state` is spelled as in A2A 0.3, and is `message` for a lone message."""

    state: str
    parts: list[Part]
    task: str = ""
    context: str = ""

    @property
    def data(self) -> dict[str, Any]:
        text, data = self.parts
        assert isinstance(text, str) and text and isinstance(data, dict)
        return data


# Sends parts to a skill, or in reply to an earlier answer.
Send = Callable[[Sequence[Part], str, Answer | None], Awaitable[Answer]]


def card(name: str, url: str, binding: str = "JSONRPC", version: str = "1.0") -> dict[str, Any]:
    return {
        "name": name,
        "description": "Greets people",
        "version": "1.0.0",
        "supportedInterfaces": [{"url": url, "protocolBinding": binding, "protocolVersion": version}],
        "capabilities": {"streaming": True},
        "defaultInputModes": ["text/plain"],
        "defaultOutputModes": ["text/plain"],
        "skills": [{"id": name, "name": name, "description": "Greets", "tags": ["demo"]}],
    }


def avro(name: str, *fields: str) -> str:
    return json.dumps({"type": "record", "name": name, "fields": [{"name": it, "type": "int"} for it in fields]})


async def use_every_skill(send: Send) -> None:
    name = f"n{uuid.uuid4().hex}"
    schema, agent = f"g/{name}-schema", f"g/{name}"

    asked = await send([{"operation": "publish", "entry": schema}], "artifact-management", None)
    assert (asked.state, asked.data) == ("input-required", {"missing": ["content"]})
    stored = await send([avro(name, "a").encode()], "artifact-management", asked)
    assert (stored.state, stored.task, stored.data["entry"]) == ("completed", asked.task, f"{schema}@1")
    publish = {"operation": "publish", "group": "g", "content": card(name, "https://agent.example")}
    assert (await send([publish], "artifact-management", None)).data["entry"] == f"{agent}@1.0.0"

    valid = await send([avro(name, "a")], "schema-validation", None)
    assert (valid.state, valid.data["valid"]) == ("message", True)
    assert not (await send([avro(name, "a", "a")], "schema-validation", None)).data["valid"]

    compared = await send([{"entry": schema}, avro(name, "a", "b").encode()], "compatibility-check", None)
    assert compared.data["compatible"] is False

    found = await send([{"query": name, "artifactType": "AVRO", "limit": 1}], "schema-search", None)
    assert [hit["entry"].split("@")[0] for hit in found.data["hits"]] == [schema]
    found = await send([{"skills": [name]}], "agent-discovery", None)
    assert [hit["entry"].split("@")[0] for hit in found.data["hits"]] == [agent]

    assert (await send(["get g/absent"], "artifact-management", None)).state == "rejected"


@contextmanager
def running_agent(*command: str | Path) -> Iterator[list[str]]:
    """Starts an agent, which prints its addresses on one line once it listens."""
    with subprocess.Popen(command, env=clean_environment(), stdout=subprocess.PIPE, text=True) as process:
        try:
            addresses = next(iter(process.stdout or []), "").split()
            assert addresses, "the agent did not start"
            yield addresses
        finally:
            process.kill()


def register(cardex: Cardex, url: str, binding: str, version: str) -> str:
    document = card(f"n{uuid.uuid4().hex}", url, binding, version)
    return str(cardex.http.post("/api/v1/groups/g/entries", json=document).raise_for_status().json()["entry"])


def converse(cardex: Cardex, agent: str) -> None:
    """The agents ask whom to greet, and greet the file that they are then sent, in two chunks."""
    asked = cardex.run("call", agent, "greet")
    assert (asked.returncode, asked.stdout) == (1, b"Whom?\n"), asked.stderr
    (cardex.folder / "name.txt").write_text("world")
    task = asked.stderr.decode().split("--task ")[1].strip()
    done = cardex.run("call", agent, "--task", task, "--file", "name.txt")
    assert (done.returncode, done.stdout) == (0, b"Hello, world\n"), done.stderr

    echoed = cardex.run("call", agent, "echo", "--json")
    assert json.loads(echoed.stdout)["message"]["parts"] == [{"text": "echo"}], echoed.stderr
