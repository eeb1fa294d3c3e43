"""Probes take agents on the official SDKs for healthy on each binding, and notice when they die."""

import sys
import time
from pathlib import Path

import pytest

from a2a_checks import card, running_agent

HERE = Path(__file__).parent


def wait_until_all(server, group, state):
    deadline = time.monotonic() + 60
    while True:
        entries = server.http.get("/api/v1/health", params={"group": group}).json()["entries"]
        if [entry["state"] for entry in entries] == [state] * 3:
            return
        assert time.monotonic() < deadline, entries
        time.sleep(0.1)


@pytest.mark.parametrize("command", [(sys.executable, HERE / "agent.py"), ("node", HERE / "agent.js")])
def test_an_agent_is_healthy_until_it_dies(start_cardex, command):
    server = start_cardex(CARDEX_HEALTH_INTERVAL_SECONDS="1")
    with running_agent(*command) as addresses:
        # The Python agent has one address for both bindings over HTTP.
        by_binding = {"JSONRPC": addresses[0], "HTTP+JSON": addresses[-2], "GRPC": addresses[-1]}
        for number, (binding, address) in enumerate(by_binding.items()):
            document = card(f"agent{number}", address, binding)
            server.http.post("/api/v1/groups/g/entries?label=cardex.health=probe", json=document).raise_for_status()
        wait_until_all(server, "g", "healthy")
    wait_until_all(server, "g", "down")
