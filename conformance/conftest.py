"""Fixtures for every Python suite."""

from collections.abc import Callable, Iterator

import pytest

from harness import Cardex


@pytest.fixture(scope="module")
def start_cardex(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Callable[..., Cardex]]:
    """Starts servers, given variables as keywords, and stops them after the module's tests."""
    servers: list[Cardex] = []

    def start(**settings: str) -> Cardex:
        servers.append(Cardex(tmp_path_factory.mktemp("cardex"), settings))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()


@pytest.fixture
def cardex(start_cardex: Callable[..., Cardex]) -> Iterator[Cardex]:
    """An empty server with default settings."""
    server = start_cardex()
    yield server
    server.process.kill()


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    if terminalreporter.stats.get("skipped"):
        pytest.exit("a conformance test may fail, but never skip", returncode=1)
