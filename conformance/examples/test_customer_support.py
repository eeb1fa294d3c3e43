"""The example, started by its one command: on keyword rules, and with a stand-in for a model."""

import asyncio
import json
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from a2a import types
from a2a.client import create_client
from a2a.helpers import new_text_message
from google.protobuf.json_format import MessageToDict

from harness import BINARY, Cardex, clean_environment

EXAMPLE = Path(__file__).parents[2] / "examples/customer-support"
START = [sys.executable, EXAMPLE / "start.py", "--cardex", BINARY, "--port", "0"]


def once(*options: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([*START, "--once", *options], env=clean_environment(), capture_output=True, text=True)


def result_of(ran: subprocess.CompletedProcess[str]) -> dict:
    assert ran.returncode == 0, ran.stderr
    return json.loads(ran.stdout[ran.stdout.index("{\n") :])


@pytest.fixture(scope="module")
def serving(start_cardex) -> Iterator[Cardex]:
    registry = start_cardex()
    command = [*START, "--server", registry.url]
    with subprocess.Popen(command, env=clean_environment(), stdout=subprocess.PIPE, text=True) as example:
        assert any(line.startswith("Ready at") for line in example.stdout)
        yield registry
        example.send_signal(signal.SIGINT)
        assert example.wait(60) == 0


@pytest.fixture
def model() -> Iterator[ThreadingHTTPServer]:
    """It fills each field of the schema that it is sent, unless `answers` has a value for that field."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.prompts.append((self.path, request["model"], request["messages"][0]["content"]))
            fields = request["response_format"]["json_schema"]["schema"]["properties"]
            output = {
                name: server.answers.get(name, one.get("enum", [f"<{name}>"])[-1]) for name, one in fields.items()
            }
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": {"content": json.dumps(output)}}]}).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.prompts, server.answers = [], {}
        server.options = ["--model", "stand-in", "--model-url", f"http://127.0.0.1:{server.server_port}/v1"]
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_one_command_runs_the_pipeline_on_keyword_rules() -> None:
    ran = once()
    assert result_of(ran) == {
        "sentiment": "very_negative",
        "priority": "P1",
        "issue": "delayed_delivery",
        "response": "We are sorry that your order is late. We will get back to you today.",
        "translated": "Sentimos que su pedido se haya retrasado. Le responderemos hoy mismo.",
    }
    assert "keyword rules" in ran.stdout and "warning" not in ran.stdout + ran.stderr


def test_the_agents_ask_a_model_with_the_prompts_of_the_registry(model) -> None:
    result = result_of(once("My kettle leaks", *model.options))
    assert (result["priority"], result["translated"]) == ("P3", "<translated>")
    assert {(path, name) for path, name, _ in model.prompts} == {("/v1/chat/completions", "stand-in")}
    sentiment, _, reply, translation = (prompt for _, _, prompt in model.prompts)
    assert sentiment.startswith("Judge the sentiment") and "My kettle leaks" in sentiment
    assert all(context in reply for context in ["My kettle leaks", '"sentiment":"positive"', '"priority":"P3"'])
    assert "<response>" in translation and "kettle" not in translation


def test_the_linked_schema_refuses_what_a_model_makes_up(model) -> None:
    model.answers["priority"] = "P0"
    ran = once(*model.options)
    assert ran.returncode == 1 and "does not meet its schema" in ran.stderr and len(model.prompts) == 2


def test_fan_out(serving: Cardex) -> None:
    answers = json.loads(serving.run("run", EXAMPLE / "fan-out.yaml", "The lamp arrived broken").stdout)
    assert len(answers) == 4
    assert answers[0] == {
        "agent": "support/issue-analyzer@1.0.0",
        "output": {"priority": "P2", "issue_type": "damaged_item"},
    }


@pytest.mark.parametrize(("text", "reply"), [("Thank you", "Filed as other."), ("It is late", "We are sorry")])
def test_routing(serving: Cardex, text: str, reply: str) -> None:
    assert serving.run("run", EXAMPLE / "routing.yaml", text).stdout.decode().startswith(reply)


def test_a_schema_knows_the_workflow_that_depends_on_it(serving: Cardex) -> None:
    assert b"support/complaint-desk@1.0.0" in serving.run("uses", "support/issue-output").stdout


def test_the_official_client_streams_the_workflow_as_an_agent(serving: Cardex) -> None:
    async def events() -> list[dict]:
        client = await create_client(f"{serving.url}/gateway/agents/support/complaint-desk")
        message = new_text_message("I was charged twice", role=types.Role.ROLE_USER)
        return [MessageToDict(event) async for event in client.send_message(types.SendMessageRequest(message=message))]

    *steps, result, last = asyncio.run(events())
    assert all(f"{step}: working" in str(steps) for step in ["sentiment", "analysis", "reply", "translation"])
    assert result["artifactUpdate"]["artifact"]["parts"][0]["data"]["issue"] == "billing"
    assert last["statusUpdate"]["status"]["state"] == "TASK_STATE_COMPLETED"
