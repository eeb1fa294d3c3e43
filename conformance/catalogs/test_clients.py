"""Real clients, set up as the contract says: hf-discover, apm-cli and the skills command."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from apm_cli.registry.client import SimpleRegistryClient

from harness import SHARED, Cardex

SKILLS_CLI = Path(__file__).parent / "node_modules/skills/bin/cli.mjs"
NODE = (22, 20)


def run(*command: str | Path, home: Path) -> str:
    """Runs a client with a home of its own, so that it finds no settings or tokens, and with telemetry off."""
    quiet = {"DISABLE_TELEMETRY": "1", "DO_NOT_TRACK": "1", "HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_OFFLINE": "1"}
    environment = {"PATH": os.environ["PATH"], "HOME": str(home)} | quiet
    done = subprocess.run(command, cwd=home, env=environment, capture_output=True, text=True, timeout=60, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def hf_discover(*arguments: str, home: Path) -> str:
    return run(Path(sys.executable).with_name("hf-discover"), *arguments, "--json", home=home)


@pytest.fixture(scope="module")
def node() -> Path:
    """The system's Node if it is new enough, or else conda-forge's, installed beside this environment."""
    if system := shutil.which("node"):
        version = subprocess.check_output([system, "-p", "process.versions.node"], text=True)
        if tuple(map(int, version.split(".")[:2])) >= NODE:
            return Path(system)
    folder = Path(sys.prefix) / "node"
    if not (folder / "bin/node").exists():
        assert shutil.which("micromamba"), f"the skills command needs Node {NODE} or later; install that, or micromamba"
        subprocess.run(["micromamba", "create", "-qy", "-p", folder, "-c", "conda-forge", "nodejs=22.22.3"], check=True)
    return folder / "bin/node"


@pytest.mark.parametrize(
    ("kind", "text", "expected"),
    [
        ("all", "pinchwork", "mcp-servers:io-github-anneschuth-pinchwork"),
        ("skill", "currency exchange rates", "skills:frankfurter"),
        ("mcp", "trustless escrow", "mcp-servers:io-github-im-sham-aegis-protocol"),
    ],
)
def test_hf_discover_searches(registry: Cardex, tmp_path: Path, kind: str, text: str, expected: str) -> None:
    base = f"{registry.url}/.well-known/ard"
    found = json.loads(hf_discover("search", "--registry-url", base, "--kind", kind, text, home=tmp_path))
    assert f"urn:air:cardex.localhost:{expected}" in [result["identifier"] for result in found["results"][:3]]


def test_hf_discover_finds_the_registry_through_the_manifest(registry: Cardex, tmp_path: Path) -> None:
    report = hf_discover("navigate", registry.url, "currency exchange rates", home=tmp_path)
    assert f"{registry.url}/.well-known/ard/search" in report
    assert "urn:air:cardex.localhost:skills:frankfurter" in report


def test_apm_lists_and_looks_up_servers(registry: Cardex, monkeypatch: pytest.MonkeyPatch) -> None:
    for name, value in {"MCP_REGISTRY_URL": registry.url, "MCP_REGISTRY_ALLOW_HTTP": "1", "APM_NO_CACHE": "1"}.items():
        monkeypatch.setenv(name, value)
    client = SimpleRegistryClient()
    first, cursor = client.list_servers(limit=15)
    rest, end = client.list_servers(limit=15, cursor=cursor)
    assert (len({server["name"] for server in first + rest}), end) == (20, None)
    assert client.get_server_by_name("one.zerno/zerno-lite")["remotes"][0]["type"] == "streamable-http"
    assert client.find_server_by_reference("aegis-protocol")["packages"][0]["name"] == "@aegis-protocol/mcp-server"
    assert client.get_server_by_name("com.example/absent") is None


def test_the_skills_command_installs_a_group_and_a_single_skill(registry: Cardex, node: Path, tmp_path: Path) -> None:
    folder = registry.folder / "pdf"
    (folder / "scripts").mkdir(parents=True)
    (folder / "SKILL.md").write_text("---\nname: pdf\ndescription: Fills in forms\n---\nRun scripts/fill.py.\n")
    (folder / "scripts/fill.py").write_text("print('filled')\n")
    assert registry.run("publish", folder, "--group", "team").returncode == 0
    installed = tmp_path / ".agents/skills"

    run(node, SKILLS_CLI, "add", f"{registry.url}/team", "-y", "--agent", "cursor", home=tmp_path)
    assert [skill.name for skill in installed.iterdir()] == ["pdf"]
    assert (installed / "pdf/scripts/fill.py").read_text() == "print('filled')\n"

    run(node, SKILLS_CLI, "add", registry.url, "--skill", "frankfurter", "-y", "--agent", "cursor", home=tmp_path)
    assert (installed / "frankfurter/SKILL.md").read_bytes() == (SHARED / "corpus/skills/frankfurter.md").read_bytes()
