"""A client for a server that a test runs on loopback."""

import json
from pathlib import Path

from dashboard.settings.cluster import ClusterSettings
from dashboard.sources.cluster.client import Client


def client_for(port: int, folder: Path) -> Client:
    config = {
        "current-context": "c",
        "contexts": [{"name": "c", "context": {"cluster": "c", "user": "u"}}],
        "clusters": [{"name": "c", "cluster": {"server": f"http://127.0.0.1:{port}"}}],
        "users": [{"name": "u", "user": {"token": "t"}}],
    }
    (folder / "config").write_text(json.dumps(config))
    return Client(ClusterSettings(kubeconfig=str(folder / "config")))
