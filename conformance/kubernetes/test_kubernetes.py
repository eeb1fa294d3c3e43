"""The Kubernetes source, and signing in by TokenReview, against a real API server."""

import json
import threading
from collections.abc import Callable, Iterator
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import pytest

from following_checks import SETTINGS, eventually
from harness import Cardex

from .conftest import Cluster

Start = Callable[..., Cardex]
Serve = Callable[[str, str], str]


@pytest.fixture
def serve(tmp_path: Path) -> Iterator[Serve]:
    """Serves the card of an agent with a name and a version, and gives its URL."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, daemon=True).start()

    def write(name: str, version: str) -> str:
        url, file = f"http://127.0.0.1:{server.server_port}/{name}", tmp_path / name / ".well-known/agent-card.json"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps({"name": name, "version": version, "url": url, "skills": [], "capabilities": {}}))
        return url

    yield write
    server.shutdown()


def add_service(cluster: Cluster, namespace: str, name: str, url: str | None = None, **labels: str) -> None:
    """One that asks to be registered always names its URL, so that no cluster address is dialled."""
    annotations = {"cardex/register": "true", "cardex/url": url} if url else {}
    metadata, spec = {"annotations": annotations, "labels": labels}, {"clusterIP": "None", "ports": [{"port": 80}]}
    cluster.create(f"/api/v1/namespaces/{namespace}/services", name, metadata=metadata, spec=spec)


def latest(cardex: Cardex, entry: str) -> tuple[str, str]:
    group, name = entry.split("/")
    version = cardex.http.get(f"/apis/registry/v3/groups/{group}/artifacts/{name}/versions/branch=latest").json()
    return version.get("version"), version.get("state")


def add_source(cardex: Cardex, *arguments: str) -> Any:
    return json.loads(cardex.run("sources", "add", "kubernetes", *arguments, "--json").stdout)


def test_services_are_followed(cluster: Cluster, start_cardex: Start, serve: Serve) -> None:
    cardex = start_cardex(**SETTINGS, **cluster.settings_as("follower"))
    add_service(cluster, "shop", "plain")
    add_service(cluster, "shop", "billing", serve("billing", "1"))
    assert "403" in add_source(cardex, "shop", "--group", "shop", "--interval", "1s")["error"]
    cluster.bind("registry", "follower", "list-services")
    eventually("it is registered", lambda: latest(cardex, "shop/billing") == ("1", "ENABLED"))

    serve("billing", "2")
    eventually("its change is followed", lambda: latest(cardex, "shop/billing") == ("2", "ENABLED"))
    cluster.http.delete("/api/v1/namespaces/shop/services/billing").raise_for_status()
    eventually("it is deprecated", lambda: latest(cardex, "shop/billing") == ("2", "DEPRECATED"))
    add_service(cluster, "shop", "billing", serve("billing", "2"))
    eventually("it is back", lambda: latest(cardex, "shop/billing") == ("2", "ENABLED"))


def test_all_namespaces_are_paged_and_selected(cluster: Cluster, start_cardex: Start, serve: Serve) -> None:
    cardex = start_cardex(**cluster.settings_as("pager", "list-services"))
    # A page holds 500, in order of name.
    for number in range(500):
        add_service(cluster, "other", f"filler-{number}", tier="gold")
    add_service(cluster, "other", "last", serve("last", "1"), tier="gold")
    add_service(cluster, "other", "unselected", serve("unselected", "1"), tier="tin")
    add_source(cardex, "*", "--id", "gold", "--select", "tier=gold")
    eventually("it has synced", lambda: cardex.http.get("/api/v1/sources/gold").json()["state"] == "synced")
    assert [entry["key"] for entry in cardex.http.get("/api/v1/sources/gold").json()["entries"]] == ["other/last"]


def test_a_service_account_signs_in(cluster: Cluster, start_cardex: Start) -> None:
    cardex = start_cardex(
        **cluster.settings_as("reviewer", "system:auth-delegator"),
        CARDEX_AUTH_KUBERNETES_ENABLED="true",
        CARDEX_AUTH_KUBERNETES_AUDIENCES="cardex",
        CARDEX_AUTH_ROLES_SOURCE="kubernetes",
        CARDEX_AUTH_ROLES_KUBERNETES_DEVELOPER="system:serviceaccounts:shop",
        CARDEX_AUTH_ROLES_KUBERNETES_READER="system:serviceaccounts:other",
    )
    for namespace, name in [("shop", "deployer"), ("shop", "leaver"), ("other", "viewer")]:
        cluster.account(namespace, name)
    of_leaver = cluster.token("shop", "leaver", "cardex")
    cluster.http.delete("/api/v1/namespaces/shop/serviceaccounts/leaver").raise_for_status()

    def create_group(token: str) -> Any:
        headers = {"Authorization": f"Bearer {token}"}
        return cardex.http.post("/apis/registry/v3/groups", json={"groupId": "made"}, headers=headers)

    # The cluster's caches take a moment to hear of a new binding and of a deleted account.
    eventually("the registry may ask", lambda: create_group("made-up").status_code == 401)
    eventually("the account is gone", lambda: not cluster.accepts(of_leaver, "cardex"))
    for token in [of_leaver, cluster.token("shop", "deployer", "another-audience")]:
        assert create_group(token).status_code == 401
    assert create_group(cluster.token("other", "viewer", "cardex")).status_code == 403
    assert (
        create_group(cluster.token("shop", "deployer", "cardex")).json()["owner"]
        == "system:serviceaccount:shop:deployer"
    )
