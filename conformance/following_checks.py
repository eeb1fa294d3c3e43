"""What the suites on following share: a program that comes and goes at one address, and the course of its life."""

import socket
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

from harness import Cardex

SETTINGS = {"CARDEX_SOURCES_SHORTEST_INTERVAL_SECONDS": "1"}
ENTRY = "/api/v1/groups/team/entries/scout"
ARTIFACT = "/apis/registry/v3/groups/team/artifacts/scout"


def eventually(what: str, holds: Callable[[], object]) -> None:
    deadline = time.monotonic() + 90
    while not holds():
        assert time.monotonic() < deadline, f"it never came true that {what}"
        time.sleep(0.2)


def free_port() -> int:
    """Its last connection lingers, so for a minute the system gives it to nobody who does not ask for it by number."""
    with socket.create_server(("127.0.0.1", 0)) as listener, socket.create_connection(listener.getsockname()):
        listener.accept()[0].close()
        return int(listener.getsockname()[1])


class Program:
    """A script that takes its kind, a port, a version, and the names of its skills or tools."""

    def __init__(self, script: Path, kind: str) -> None:
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.command = [sys.executable, str(script), kind, str(self.port)]
        self.process: subprocess.Popen[bytes] | None = None

    def start(self, version: str, *parts: str) -> None:
        self.stop()
        self.process = subprocess.Popen([*self.command, version, *parts])
        eventually("it listens", self.listens)

    def listens(self) -> bool:
        assert self.process is not None
        assert self.process.poll() is None, "it has ended"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def stop(self) -> None:
        if self.process is not None:
            self.process.kill()
            self.process.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()


def check_life(cardex: Cardex, program: Program, path: str, parts: str) -> None:
    """It registers, changes, dies, comes back and then breaks its users. `parts` is `skills` or `tools`."""

    def get(path: str) -> Any:
        return cardex.http.get(path).raise_for_status().json()

    def stored() -> list[str]:
        return [part["name"] for part in get(f"{ARTIFACT}/versions/branch=latest/content")[parts]]

    def is_found_as_healthy() -> bool:
        hits = get(f"/api/v1/search?healthy=true&type={'AGENT_CARD' if parts == 'skills' else 'MCP_SERVER'}")["hits"]
        return [hit["entry"] for hit in hits] == ["team/scout"]

    program.start("1.0.0", "look")
    published = cardex.run("publish", program.url + path, "--group", "team", "--interval", "1s")
    assert published.returncode == 0, published.stderr
    assert b"warning" not in published.stderr
    assert stored() == ["look"]
    eventually("it is healthy", is_found_as_healthy)
    rule = {"ruleType": "COMPATIBILITY", "config": "BACKWARD"}
    cardex.http.post("/apis/registry/v3/groups/team/rules", json=rule).raise_for_status()

    program.start("1.1.0", "look", "map")
    eventually("the change is followed", lambda: stored() == ["look", "map"])
    eventually("it is healthy after its restart", is_found_as_healthy)

    program.stop()
    eventually("it is down", lambda: get(f"{ENTRY}/health")["state"] == "down")
    assert not is_found_as_healthy()
    eventually("its source is failing", lambda: get(f"{ENTRY}/origin")["state"] == "failing")
    assert stored() == ["look", "map"]

    program.start("1.1.0", "look", "map")
    eventually("it is healthy again", is_found_as_healthy)
    eventually("its source is synced", lambda: get(f"{ENTRY}/origin")["state"] == "synced")

    program.start("2.0.0", "look")
    eventually("the breaking change is held back", lambda: get(f"{ENTRY}/origin")["state"] == "held")
    assert "map" in str(get(f"{ENTRY}/origin")["held"]["problems"])
    assert stored() == ["look", "map"]
    assert get(f"{ARTIFACT}/versions")["count"] == 2
