# /// script
# requires-python = ">=3.11"
# dependencies = ["a2a-sdk[http-server]==1.4.1", "uvicorn==0.58.0"]
# ///
"""Starts a registry and four agents, publishes them with their workflow, and runs it on a complaint."""

import argparse
import asyncio
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

import httpx
import uvicorn
from starlette.applications import Starlette

from agents import Model, routes_of

CATALOG = Path(__file__).with_name("catalog")
CARDS_ADDRESS = "127.0.0.1:9100"
COMPLAINT = "My order is three weeks late and nobody answers. This is unacceptable!"


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("complaint", nargs="?", default=COMPLAINT)
    parser.add_argument("--model", help="a model's name; without one, the agents use keyword rules")
    parser.add_argument("--model-url", default="http://127.0.0.1:11434/v1", help="its OpenAI-compatible API")
    parser.add_argument("--server", help="a registry that is running, instead of a temporary one")
    parser.add_argument("--cardex", default="cardex", help="the binary")
    parser.add_argument("--port", type=int, default=9100, help="where the agents listen; 0 for any port")
    parser.add_argument("--once", action="store_true", help="stop after the one run")
    return parser.parse_args()


@contextmanager
def temporary_registry(cardex: str, folder: Path) -> Iterator[str]:
    command = [cardex, "serve", "--listen", "127.0.0.1:0", "--data", str(folder)]
    environment = {"CARDEX_SEARCH_MODEL": "off", "CARDEX_LOG_LEVEL": "warn"} | dict(os.environ)
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            greeting = next((line for line in server.stdout or [] if "listening on" in line), None)
            yield (greeting or sys.exit("The registry did not start.")).split()[-1]
        finally:
            server.terminate()


def client(url: str, token_variable: str) -> httpx.AsyncClient:
    token = os.environ.get(token_variable)
    return httpx.AsyncClient(base_url=url, headers={"Authorization": f"Bearer {token}"} if token else {}, timeout=280)


async def demonstrate(options: argparse.Namespace, registry: str, catalog: Path) -> int:
    async def cardex(*arguments: str) -> int:
        process = await asyncio.create_subprocess_exec(options.cardex, *arguments, "--server", registry)
        return await process.wait()

    listener = socket.create_server(("127.0.0.1", options.port))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    model = Model(client(options.model_url, "OPENAI_API_KEY"), options.model) if options.model else None
    routes, prompts = [], client(registry, "CARDEX_TOKEN")
    for card in sorted(catalog.glob("cards/*.json")):
        card.write_text(card.read_text().replace(CARDS_ADDRESS, f"127.0.0.1:{listener.getsockname()[1]}"))
        routes += routes_of(json.loads(card.read_text()), prompts, model)
    agents = uvicorn.Server(uvicorn.Config(Starlette(routes=routes), log_level="error"))
    serving = asyncio.create_task(agents.serve([listener]))

    print(f"The agents ask {model.name}." if model else "No model is given: the agents use keyword rules.", flush=True)
    status = await cardex("publish", str(catalog), "--group", "support")
    status = status or await cardex("run", "support/complaint-desk", options.complaint)
    if status or options.once:
        agents.should_exit = True
    else:
        print(f"Ready at {registry} until Ctrl-C. Try: cardex runs --server {registry}", flush=True)
    await serving
    return status


def main() -> int:
    options = read_options()
    if not shutil.which(options.cardex):
        sys.exit(f"There is no program '{options.cardex}'; install Cardex, or name the binary with --cardex.")
    with tempfile.TemporaryDirectory() as folder, suppress(KeyboardInterrupt):
        catalog = shutil.copytree(CATALOG, Path(folder, "catalog"))
        own = temporary_registry(options.cardex, Path(folder, "data"))
        with nullcontext(options.server) if options.server else own as registry:
            return asyncio.run(demonstrate(options, registry, catalog))
    return 0


if __name__ == "__main__":
    sys.exit(main())
