"""Real Agent Cards are published, come back identical, and are found as the corpus's table says."""

import csv
import json

import pytest

from harness import SHARED

CORPUS = SHARED / "corpus"
with (CORPUS / "expected.tsv").open(encoding="utf-8") as table:
    EXPECTED = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))


@pytest.fixture(scope="module")
def registry(start_cardex):
    return start_cardex()


def publish(registry):
    ran = registry.run("publish", CORPUS / "agent-cards", "--group", "corpus", "--json")
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return {result["file"].removeprefix(f"{CORPUS}/"): result for result in json.loads(ran.stdout)["files"]}


@pytest.fixture(scope="module")
def published(registry):
    return publish(registry)


def found(registry, **filters):
    page = registry.http.get("/.well-known/agents", params=filters | {"limit": 500}).json()
    assert page["count"] == len(page["agents"])
    return {agent["artifactId"]: agent for agent in page["agents"]}


def test_each_card_gets_an_entry_and_comes_back_identical(registry, published):
    assert len({result["artifactId"] for result in published.values()}) == len(EXPECTED) == 142
    for file, result in published.items():
        stored = registry.http.get(f"/.well-known/agents/corpus/{result['artifactId']}")
        assert stored.content == (CORPUS / file).read_bytes(), file
    assert {result["outcome"] for result in publish(registry).values()} == {"unchanged"}


def test_each_card_is_listed_with_its_name_skills_and_endpoints(registry, published, validate):
    validate(registry.http.get("/.well-known/agents", params={"limit": 500}))
    agents = found(registry)
    for row in EXPECTED:
        agent = agents[published[row["file"]]["artifactId"]]
        urls = list(dict.fromkeys(interface["url"] for interface in agent["supportedInterfaces"]))
        expected = (row["name"], json.loads(row["skill_ids"]), json.loads(row["endpoint_urls"]))
        assert (agent["name"], agent["skills"], urls) == expected, row["file"]
        assert agent["artifactId"] in found(registry, name=row["name"])


def test_each_filter_finds_exactly_the_cards_that_it_should(registry, published):
    def having(test):
        return {published[row["file"]]["artifactId"] for row in EXPECTED if test(row)}

    for skill in {skill for row in EXPECTED for skill in json.loads(row["skill_ids"])}:
        assert set(found(registry, skill=skill)) == having(lambda row, id=skill: id in json.loads(row["skill_ids"]))
    for value in ["true", "false"]:
        expected = having(lambda row, value=value: row["streaming"] == value)
        assert set(found(registry, capability=f"streaming:{value}")) == expected


def test_each_card_is_judged_by_its_own_dialect(registry, published):
    checked = json.loads(registry.run("check", CORPUS / "agent-cards", "--json").stdout)["files"]
    reports = {report["file"].removeprefix(f"{CORPUS}/"): report for report in checked}
    for row in EXPECTED:
        report = reports[row["file"]]
        assert report["dialect"] == row["dialect"], row["file"]
        assert len(published[row["file"]]["warnings"]) == len(report["problems"])
        if row["has_required_fields"] == "false":
            assert report["problems"] and all("position" in problem for problem in report["problems"]), row["file"]
