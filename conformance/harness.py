"""Runs the Cardex binary for the Python suites. `cargo xtask conformance` sets the two variables."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

import httpx

BINARY = Path(os.environ["CONFORMANCE_BINARY"])
SHARED = Path(os.environ["CONFORMANCE_SHARED"])
GREETING = "Cardex is listening on "


def clean_environment() -> dict[str, str]:
    """The environment without any setting of Cardex, and with no model to download."""
    settings = ("CARDEX_", "APICURIO_", "QUARKUS_", "OTEL_")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(settings)}
    return kept | {"CARDEX_SEARCH_MODEL": "off"}


class Cardex:
    """A server on a free loopback port, with its data in `folder`."""

    def __init__(self, folder: Path, settings: Mapping[str, str]) -> None:
        self.folder = folder
        self.log = folder / "server.log"
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                [BINARY, "serve", "--listen", "127.0.0.1:0"],
                cwd=folder,
                env=clean_environment() | dict(settings),
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        greeting = next((line for line in self.process.stdout or [] if line.startswith(GREETING)), None)
        if greeting is None:
            raise RuntimeError(f"cardex did not start: {self.log.read_text()}")
        self.url = greeting.removeprefix(GREETING).strip()
        self.http = httpx.Client(base_url=self.url, trust_env=False, timeout=60)

    def run(self, *arguments: str | Path) -> subprocess.CompletedProcess[bytes]:
        """Runs a client command against this server."""
        environment = clean_environment() | {"CARDEX_SERVER": self.url}
        return subprocess.run([BINARY, *arguments], cwd=self.folder, env=environment, capture_output=True, check=False)

    def stop(self) -> None:
        self.http.close()
        self.process.kill()
        self.process.communicate()
