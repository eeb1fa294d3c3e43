"""A real Kubernetes API server with its etcd, on loopback. It has no nodes, so nothing in it runs or is dialled."""

import secrets
import ssl
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import httpx
import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from following_checks import eventually, free_port

RBAC = "/apis/rbac.authorization.k8s.io/v1"


class Cluster:
    def __init__(self, folder: Path, running: ExitStack) -> None:
        self.folder, self.running = folder, running
        store, peer, port, admin = f"http://127.0.0.1:{free_port()}", free_port(), free_port(), secrets.token_hex()
        self.url, self.ca_file = f"https://127.0.0.1:{port}", folder / "apiserver.crt"
        key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
        form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        (folder / "accounts.key").write_bytes(key.private_bytes(*form))
        (folder / "tokens.csv").write_text(f"{admin},admin,admin,system:masters\n")
        self.spawn(
            "etcd",
            "--data-dir=etcd",
            f"--listen-client-urls={store}",
            f"--advertise-client-urls={store}",
            f"--listen-peer-urls=http://127.0.0.1:{peer}",
            f"--initial-advertise-peer-urls=http://127.0.0.1:{peer}",
            f"--initial-cluster=default=http://127.0.0.1:{peer}",
        )
        self.server = self.spawn(
            "kube-apiserver",
            f"--etcd-servers={store}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            f"--secure-port={port}",
            "--cert-dir=.",
            "--token-auth-file=tokens.csv",
            "--authorization-mode=RBAC",
            f"--service-account-issuer={self.url}",
            "--service-account-key-file=accounts.key",
            "--service-account-signing-key-file=accounts.key",
            "--service-cluster-ip-range=10.96.0.0/24",
        )
        eventually("it has a certificate", lambda: self.is_running() and (folder / "apiserver.key").exists())
        trust, headers = ssl.create_default_context(cafile=self.ca_file), {"Authorization": f"Bearer {admin}"}
        self.http = httpx.Client(base_url=self.url, verify=trust, headers=headers, trust_env=False, timeout=60)
        eventually("it is ready", self.is_ready)

    def spawn(self, *command: str) -> subprocess.Popen[bytes]:
        with (self.folder / f"{command[0]}.log").open("wb") as log:
            process = subprocess.Popen(command, cwd=self.folder, stdout=log, stderr=log)
        self.running.callback(process.wait)
        self.running.callback(process.kill)
        return process

    def is_running(self) -> bool:
        assert self.server.poll() is None, (self.folder / "kube-apiserver.log").read_text()[-2000:]
        return True

    def is_ready(self) -> bool:
        try:
            return self.is_running() and self.http.get("/readyz").is_success
        except httpx.TransportError:
            return False

    def create(self, path: str, name: str, **members: Any) -> Any:
        metadata = {"name": name} | members.pop("metadata", {})
        return self.http.post(path, json={"metadata": metadata, **members}).raise_for_status().json()

    def account(self, namespace: str, name: str, *cluster_roles: str) -> None:
        self.create(f"/api/v1/namespaces/{namespace}/serviceaccounts", name)
        for role in cluster_roles:
            self.bind(namespace, name, role)

    def bind(self, namespace: str, name: str, role: str) -> None:
        subjects = [{"kind": "ServiceAccount", "namespace": namespace, "name": name}]
        reference = {"kind": "ClusterRole", "name": role}
        self.create(f"{RBAC}/clusterrolebindings", f"{name}-{role}", subjects=subjects, roleRef=reference)

    def token(self, namespace: str, name: str, *audiences: str) -> str:
        path = f"/api/v1/namespaces/{namespace}/serviceaccounts/{name}/token"
        return str(self.create(path, name, spec={"audiences": audiences})["status"]["token"])

    def accepts(self, token: str, *audiences: str) -> bool:
        path, spec = "/apis/authentication.k8s.io/v1/tokenreviews", {"token": token, "audiences": audiences}
        return bool(self.create(path, "", spec=spec)["status"].get("authenticated"))

    def settings_as(self, name: str, *cluster_roles: str) -> dict[str, str]:
        """Those of a Cardex that runs under a new service account."""
        self.account("registry", name, *cluster_roles)
        token_file = self.folder / f"{name}.token"
        token_file.write_text(self.token("registry", name))
        values = {"URL": self.url, "TOKEN_FILE": token_file, "CA_FILE": self.ca_file}
        return {f"CARDEX_AUTH_KUBERNETES_{key}": str(value) for key, value in values.items()}


@pytest.fixture(scope="session")
def cluster(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Cluster]:
    with ExitStack() as running:
        cluster = Cluster(tmp_path_factory.mktemp("cluster"), running)
        for namespace in ["registry", "shop", "other"]:
            cluster.create("/api/v1/namespaces", namespace)
        rules = [{"apiGroups": [""], "resources": ["services"], "verbs": ["list"]}]
        cluster.create(f"{RBAC}/clusterroles", "list-services", rules=rules)
        yield cluster
