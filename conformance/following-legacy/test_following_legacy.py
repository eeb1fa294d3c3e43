"""The catalog follows agents and MCP servers that are written with earlier official Python SDKs."""

from collections.abc import Callable
from pathlib import Path

import pytest

from following_checks import SETTINGS, Program, check_life
from harness import Cardex


@pytest.mark.parametrize(("kind", "path", "parts"), [("agent", "/a2a", "skills"), ("server", "/mcp", "tools")])
def test_life(start_cardex: Callable[..., Cardex], kind: str, path: str, parts: str) -> None:
    with Program(Path(__file__).with_name("program.py"), kind) as program:
        check_life(start_cardex(**SETTINGS), program, path, parts)
