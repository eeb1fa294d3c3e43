"""Runs each `curl` line of the features and discovery pages, as printed there but for the port."""

import json
import re
import shlex
import subprocess
from urllib.parse import parse_qsl, urlsplit

import pytest

from harness import SHARED

PAGES = {name: (SHARED / f"spec/{name}.txt").read_text() for name in ["features", "discovery"]}
COMMAND = re.compile(r"""^(?:\$ )?(curl (?:'[^']*'|\\\n|[^\n'])*)""", re.MULTILINE)
COMMANDS = [shlex.split(line.replace("\\\n", " ")) for page in PAGES.values() for line in COMMAND.findall(page)]
# The example reply of the features page, which also says what to publish.
DOCUMENTED = json.JSONDecoder().raw_decode(PAGES["features"].partition("AgentSearchResults\n")[2])[0]
TRANSLATOR = DOCUMENTED["agents"][0]

AGENTS = {
    "translator-agent": {"skill": ["translation"], "streaming": True, "input": "text"},
    "sentiment-agent": {"skill": ["translation", "sentiment-analysis"], "streaming": False, "input": "image/png"},
}


def curl(server, command):
    arguments = [argument.replace("http://localhost:8080", server.url) for argument in command]
    assert any(argument.startswith(server.url) for argument in arguments)
    printed = subprocess.run(
        [*arguments, "--noproxy", "*", "-sS", "-w", "\n%{http_code}"], capture_output=True, text=True, check=True
    )
    body, _, status = printed.stdout.rpartition("\n")
    return int(status), json.loads(body) if body else None


def commands_with(text):
    found = [command for command in COMMANDS if any(text in argument for argument in command)]
    assert found
    return found


@pytest.fixture
def registry(cardex):
    for artifact_id, facts in AGENTS.items():
        card = {name: TRANSLATOR[name] for name in ["name", "description", "supportedInterfaces"]} | {
            "skills": [{"id": skill} for skill in facts["skill"]],
            "capabilities": {"streaming": facts["streaming"]},
            "defaultInputModes": [facts["input"]],
            "defaultOutputModes": ["text/plain"],
        }
        cardex.http.post("/api/v1/groups/ai-agents/entries", params={"id": artifact_id}, json=card).raise_for_status()
    return cardex


def test_no_command_is_left_out():
    assert len(COMMANDS) == sum(page.count("curl ") for page in PAGES.values())
    assert len(COMMANDS) == sum(
        len(commands_with(text)) for text in ["/agents?", "?version=", "firstVersion", "visibility"]
    )


def test_the_example_request_gives_the_example_reply(registry):
    status, reply = curl(registry, commands_with("skill=translation&capability=streaming:true")[0])
    assert (status, reply["count"]) == (200, DOCUMENTED["count"])
    agent = reply["agents"][0]
    # Nobody is signed in here, and it is another day.
    assert {name: agent[name] for name in TRANSLATOR} == TRANSLATOR | {"owner": "", "createdOn": agent["createdOn"]}
    assert agent["createdOn"] > TRANSLATOR["createdOn"]


def test_each_search_finds_the_agents_that_the_page_describes(registry):
    def matches(artifact_id, facts, name, value):
        return {
            "skill": value in facts["skill"],
            "capability": value == f"streaming:{str(facts['streaming']).lower()}",
            "inputMode": facts["input"].startswith(value),
            "outputMode": value == "text",
            "name": value in artifact_id,
            "limit": True,
        }[name]

    for command in commands_with("/agents?"):
        filters = parse_qsl(urlsplit(command[1]).query)
        expected = {id for id, facts in AGENTS.items() if all(matches(id, facts, *one) for one in filters)}
        status, reply = curl(registry, command)
        assert expected and (status, {agent["artifactId"] for agent in reply["agents"]}) == (200, expected), command


def test_the_creation_example_is_stored_and_can_be_pinned(cardex):
    [create], [pinned] = commands_with("firstVersion"), commands_with("?version=")
    status, reply = curl(cardex, create)
    assert (status, reply["version"]["version"]) == (200, "1.0.0") and reply["warnings"]
    cardex.http.post("/api/v1/groups/ai-agents/entries?id=my-agent", json={"name": "Later"}).raise_for_status()
    assert curl(cardex, pinned) == (200, json.loads(json.loads(create[-1])["firstVersion"]["content"]["content"]))


def test_the_visibility_example_sets_the_label(cardex):
    cardex.http.post("/api/v1/groups/my-agents/entries?id=my-agent&type=AGENT_CARD", json={}).raise_for_status()
    assert curl(cardex, commands_with("visibility")[0]) == (204, None)
    labels = cardex.http.get("/apis/registry/v3/groups/my-agents/artifacts/my-agent").json()["labels"]
    assert labels == {"apicurio.agent.visibility": "public"}


def test_each_documented_setting_reaches_the_registrys_own_card(start_cardex):
    values = {
        "name": "N",
        "description": "D",
        "version": "9.10",
        "url": "https://url.example",
        "provider.organization": "O",
        "provider.url": "https://provider.example",
        "capabilities.streaming": "false",
        "capabilities.push-notifications": "true",
        "protocol-version": "1.1",
        "documentation-url": "https://docs.example",
        "icon-url": "https://icon.example",
        "auth.api-key.enabled": "true",
    }
    assert set(values) == set(re.findall(r"^apicurio\.a2a\.agent\.(\S+)$", PAGES["features"], re.MULTILINE))
    server = start_cardex(
        **{"APICURIO_A2A_AGENT_" + re.sub("[.-]", "_", name).upper(): value for name, value in values.items()}
    )
    card = server.http.get("/.well-known/agent.json").json()
    assert card == server.http.get("/.well-known/agent-card.json").json()
    fields = ["name", "description", "version", "protocolVersion", "documentationUrl", "iconUrl"]
    assert [card[field] for field in fields] == [
        "N",
        "D",
        "9.10",
        "1.1",
        "https://docs.example",
        "https://icon.example",
    ]
    assert card["provider"] == {"organization": "O", "url": "https://provider.example"}
    assert (card["capabilities"]["streaming"], card["capabilities"]["pushNotifications"]) == (False, True)
    assert {"url": "https://url.example", "protocolBinding": "http+json", "protocolVersion": "1.1"} in card[
        "supportedInterfaces"
    ]
    assert {"type": "apiKey", "name": "X-API-Key", "location": "header"}.items() <= card["securitySchemes"][
        "apiKey"
    ].items()
