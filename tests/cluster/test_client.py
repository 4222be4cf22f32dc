import asyncio
import contextlib
import json
import resource
import shutil
from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from ephemeral_port_reserve import reserve

from dashboard.model.units import format_time, utcnow
from dashboard.settings.cluster import ClusterSettings
from dashboard.sources.cluster import credentials
from dashboard.sources.cluster.client import Client
from dashboard.sources.cluster.errors import ClusterError, Conflict, Forbidden, NotFound, Unauthorized, Unreachable
from tests.support.apiserver import make_certificate
from tests.support.faulty_proxy import FaultyProxy

pytestmark = pytest.mark.cluster
WATCH = {"watch": "true", "resourceVersion": "0"}


def client_of(kubeconfig):
    return Client(ClusterSettings(kubeconfig=str(kubeconfig)))


async def who(client):
    answer = await client.request("POST", "/apis/authentication.k8s.io/v1/selfsubjectreviews", body={})
    return json.loads(answer)["status"]["userInfo"]["username"]


async def becomes(client, user):
    async with asyncio.timeout(60):
        while True:
            with contextlib.suppress(Unauthorized):
                if await who(client) == user:
                    return
            await asyncio.sleep(0.1)


def plugin_user(folder, status):
    """A credential plugin that answers with this status. Calling again changes the answer."""
    answer = {"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": status}
    (folder / "answer").write_text(json.dumps(answer))
    (folder / "plugin").write_text(f"#!/bin/sh\necho >> {folder}/calls\ncat {folder}/answer\n")
    (folder / "plugin").chmod(0o700)
    return {"exec": {"apiVersion": answer["apiVersion"], "command": "./plugin"}}


async def test_any_method_works_and_refusals_have_names(cluster):
    namespace = cluster.namespace()
    path, body = f"/api/v1/namespaces/{namespace}/configmaps", {"metadata": {"name": "a"}}
    async with client_of(cluster.kubeconfig) as client:
        await client.request("POST", path, body=body)
        assert json.loads(await client.request("PATCH", f"{path}/a", body={"data": {"k": "v"}}))["data"] == {"k": "v"}
        with pytest.raises(Conflict):
            await client.request("POST", path, body=body)
        with pytest.raises(NotFound):
            await client.request("GET", f"{path}/b")
    async with client_of(cluster.account(namespace).kubeconfig) as client:
        assert await client.default_namespace() == namespace
        with pytest.raises(Forbidden, match='cannot list resource "configmaps"'):
            await client.request("GET", path)
        with pytest.raises(Forbidden):
            async with client.websocket(path, params=WATCH):
                pass


async def test_a_websocket_carries_messages(cluster):
    path = f"/api/v1/namespaces/{cluster.namespace()}/serviceaccounts"
    async with client_of(cluster.kubeconfig) as client, client.websocket(path, params=WATCH) as socket:
        assert (await socket.receive_json())["object"]["metadata"]["name"] == "default"


async def test_an_unreachable_or_untrusted_server_is_named(cluster, tmp_path):
    closed = f"https://127.0.0.1:{reserve()}"
    async with client_of(cluster.kubeconfig_with(server=closed)) as client:
        with pytest.raises(Unreachable, match=f"{closed}: connection refused"):
            await who(client)
    async with client_of(cluster.kubeconfig_with(authority=make_certificate(tmp_path)[0])) as client:
        with pytest.raises(Unreachable, match="certificate is not trusted"):
            await who(client)


async def test_a_refused_token_file_is_read_again(cluster, tmp_path):
    account = cluster.account(cluster.namespace())
    (tmp_path / "token").write_text("expired\n")
    async with client_of(cluster.kubeconfig_with(user={"tokenFile": str(tmp_path / "token")})) as client:
        with pytest.raises(Unauthorized, match="Sign in again"):
            await who(client)
        (tmp_path / "token").write_text(account.token + "\n")
        await becomes(client, account.user)


async def test_a_plugin_runs_again_on_401_and_on_expiry_but_not_for_each_request(cluster):
    namespace = cluster.namespace()
    first, second = cluster.account(namespace), cluster.account(namespace)
    async with client_of(cluster.kubeconfig_with(user=plugin_user(cluster.folder, {"token": "expired"}))) as client:
        with pytest.raises(Unauthorized):
            await who(client)
        soon = format_time(utcnow() + timedelta(seconds=2))
        plugin_user(cluster.folder, {"token": first.token, "expirationTimestamp": soon})
        await becomes(client, first.user)
        plugin_user(cluster.folder, {"token": second.token})
        await becomes(client, second.user)
        calls = (cluster.folder / "calls").read_text()
        await asyncio.gather(*(who(client) for _ in range(20)))
        assert (cluster.folder / "calls").read_text() == calls


async def test_a_plugin_may_give_a_client_certificate(bare):
    # A bare server trusts its own certificate as a client's, too.
    pair = {"clientCertificateData": "tls.crt", "clientKeyData": "tls.key"}
    status = {field: (bare.kubeconfig.parent / name).read_text() for field, name in pair.items()}
    async with client_of(bare.kubeconfig_with(user=plugin_user(bare.folder, status))) as client:
        assert await who(client) == "loopback"


async def test_in_a_pod_its_own_account_is_used(cluster, tmp_path, monkeypatch):
    account = cluster.account(cluster.namespace())
    (tmp_path / "token").write_text(account.token)
    (tmp_path / "namespace").write_text(account.namespace)
    shutil.copy(cluster.authority, tmp_path / "ca.crt")
    monkeypatch.setattr(credentials, "ACCOUNT", tmp_path)
    monkeypatch.delenv("KUBECONFIG", raising=False)
    monkeypatch.setenv("KUBERNETES_SERVICE_HOST", urlsplit(cluster.server).hostname)
    monkeypatch.setenv("KUBERNETES_SERVICE_PORT", str(urlsplit(cluster.server).port or 443))
    async with Client(ClusterSettings()) as client:
        assert (await who(client), await client.default_namespace()) == (account.user, account.namespace)


async def test_a_kubeconfigs_impersonation_is_kept(cluster):
    async with client_of(cluster.kubeconfig_with(user={**cluster.user, "as": "viewer"})) as client:
        assert await who(client) == "viewer"


async def test_a_change_of_current_context_does_not_move_a_running_client(cluster, monkeypatch):
    monkeypatch.setattr(credentials, "_REREAD_SECONDS", 0)
    monkeypatch.setattr("dashboard.sources.cluster.client._RELOAD_GAP_SECONDS", 0)
    path = cluster.kubeconfig_with(namespace="first")
    async with client_of(path) as client:
        assert await client.default_namespace() == "first"
        config = json.loads(path.read_text())
        config["contexts"][0]["context"]["namespace"] = "edited"
        config["contexts"].append({"name": "other", "context": {"cluster": "test", "user": "test"}})
        path.write_text(json.dumps(config | {"current-context": "other"}))
        assert await client.default_namespace() == "edited"


async def test_retry_after_is_obeyed_but_not_for_ever(cluster):
    with FaultyProxy(cluster) as proxy:
        async with client_of(proxy.kubeconfig) as client:
            proxy.refuse("/version", 429, retry_after=2)
            assert b"gitVersion" in await client.request("GET", "/version")
            (refused, *_), (answered, *_) = proxy.requests
            assert answered - refused > 1.9
            proxy.refuse("/version", 429, times=100, retry_after=0)
            with pytest.raises(ClusterError, match="turning requests away"):
                await client.request("GET", "/version")


async def test_streams_are_capped_neither_by_the_pool_nor_by_a_low_limit_on_files(cluster):
    path = f"/api/v1/namespaces/{cluster.namespace()}/serviceaccounts"
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    async with client_of(cluster.kubeconfig) as client, contextlib.AsyncExitStack() as streams:
        await client.default_namespace()
        resource.setrlimit(resource.RLIMIT_NOFILE, (100, limits[1]))
        streams.callback(resource.setrlimit, resource.RLIMIT_NOFILE, limits)
        for _ in range(120):
            body = await streams.enter_async_context(client.stream(path, params=WATCH))
            assert b"ADDED" in await body.readline()
