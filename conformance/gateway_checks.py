"""A gateway with a Python agent behind it on each pair of binding and version, for the clients of either version."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from a2a_checks import card, running_agent
from harness import Cardex

KEY = "the-admin-key"
SIGNED_IN = {"x-api-key": KEY}
AGENTS = {
    "jsonrpc": ("JSONRPC", "1.0"),
    "rest": ("HTTP+JSON", "1.0"),
    "grpc": ("GRPC", "1.0"),
    "jsonrpc-0.3": ("JSONRPC", "0.3"),
    "rest-0.3": ("HTTP+JSON", "0.3"),
}
# Below /gateway/. All five agents have the skill.
ADDRESSES = [*(f"agents/g/{name}" for name in AGENTS), "skills/g/greet"]


@contextmanager
def agents_behind(gateway: Cardex, own_version: str) -> Iterator[None]:
    def agent(version: str) -> tuple[str, Path]:
        python = sys.executable if version == own_version else os.environ["CONFORMANCE_BORROWED_PYTHON"]
        return python, Path(__file__).parent / f"a2a-{version}" / "agent.py"

    with running_agent(*agent("1.0")) as current, running_agent(*agent("0.3")) as legacy:
        for name, (binding, version) in AGENTS.items():
            url = legacy[0] if version == "0.3" else current[binding == "GRPC"]
            document = card("greet", url, binding, version)
            gateway.http.post(
                f"/api/v1/groups/g/entries?id={name}", json=document, headers=SIGNED_IN
            ).raise_for_status()
        yield
