"""One server with the whole corpus, for every test of this suite."""

import json
from collections.abc import Callable
from typing import Any

import pytest

from harness import SHARED, Cardex

CORPUS = SHARED / "corpus"


@pytest.fixture(scope="module")
def registry(start_cardex: Callable[..., Cardex]) -> Cardex:
    return start_cardex()


@pytest.fixture(scope="module", autouse=True)
def outcomes(registry: Cardex) -> dict[str, dict[str, Any]]:
    """What became of each file, by its folder and stem. Each folder is published as a group of its name."""
    results = {}
    for folder in ["agent-cards", "mcp-servers", "mcp-tools", "skills"]:
        files = sorted((CORPUS / folder).iterdir())
        report = json.loads(registry.run("publish", *files, "--group", folder, "--json").stdout)
        by_path = {result["file"]: result for result in report["files"]}
        results |= {f"{folder}/{file.stem}": by_path[str(file)] for file in files}
    return results
