import json
import os

import pytest
from pydantic import ValidationError

from dashboard.settings.cluster import ClusterSettings
from dashboard.sources.cluster.credentials import load_credentials
from dashboard.sources.cluster.errors import NoCredentials

SECRET = "do-not-show-this"


def kubeconfig(path, name="one", user=None, **cluster):
    config = {
        "current-context": name,
        "contexts": [{"name": name, "context": {"cluster": name, "user": name, "namespace": f"{name}-team"}}],
        "clusters": [{"name": name, "cluster": {"server": f"https://{name}.invalid", **cluster}}],
        "users": [{"name": name, "user": {"token": SECRET} if user is None else user}],
    }
    path.write_text(json.dumps(config))
    return str(path)


async def test_no_kubeconfig_says_what_to_do(tmp_path):
    with pytest.raises(NoCredentials, match=r"No kubeconfig at .*absent.*--kubeconfig"):
        await load_credentials(str(tmp_path / "absent"), None)


async def test_an_unknown_context_lists_the_known(tmp_path):
    with pytest.raises(NoCredentials, match=r"no context 'two'.*it has: one"):
        await load_credentials(kubeconfig(tmp_path / "config"), "two")


@pytest.mark.parametrize(
    "text",
    [
        f"users: [{{token: {SECRET}",
        f"- {SECRET}",
        "# nothing",
        "{current-context: a, contexts: [{name: a, context: {cluster: a, user: a}}], "
        f"clusters: [{{name: a, cluster: {{server: x}}}}], users: [{{name: a, token: {SECRET}}}]}}",
    ],
)
async def test_a_malformed_kubeconfig_is_named_but_not_quoted(tmp_path, text):
    (tmp_path / "config").write_text(text)
    with pytest.raises(NoCredentials, match="config cannot be used") as caught:
        await load_credentials(str(tmp_path / "config"), None)
    assert SECRET not in str(caught.value)


async def test_of_several_files_the_first_names_the_context(tmp_path, monkeypatch):
    (tmp_path / "empty").touch()
    files = [str(tmp_path / "empty"), kubeconfig(tmp_path / "a"), kubeconfig(tmp_path / "b", "two")]
    monkeypatch.setenv("KUBECONFIG", os.pathsep.join(files))
    assert (await load_credentials(None, None)).server == "https://one.invalid"
    assert (await load_credentials(None, "two")).namespace == "two-team"


async def test_a_user_may_have_no_credentials(tmp_path):
    assert (await load_credentials(kubeconfig(tmp_path / "config", user={}), None)).headers == []


async def test_a_failing_plugin_is_named_with_its_words(tmp_path):
    plugin = {"apiVersion": "client.authentication.k8s.io/v1", "command": "sh"}
    plugin["args"] = ["-c", "echo session expired >&2; exit 1"]
    with pytest.raises(NoCredentials, match=r"plugin sh failed.*session expired"):
        await load_credentials(kubeconfig(tmp_path / "config", user={"exec": plugin}), None)


@pytest.mark.parametrize(
    ("server", "proxied"),
    [
        ("https://one.invalid", True),
        ("https://a.inner.invalid", False),
        ("https://192.0.2.7:6443", False),
        ("https://127.0.0.1:6443", False),
    ],
)
async def test_the_environments_proxy_is_read_as_kubectl_does(tmp_path, monkeypatch, server, proxied):
    monkeypatch.setenv("https_proxy", "http://proxy.invalid:3128")
    monkeypatch.setenv("no_proxy", ".inner.invalid,192.0.2.0/24")
    found = await load_credentials(kubeconfig(tmp_path / "config", server=server), None)
    assert found.proxy == ("http://proxy.invalid:3128" if proxied else None)


def test_namespaces_are_checked_and_given_once():
    assert ClusterSettings(namespace=("a", " b", "a")).namespace == ("a", "b")
    with pytest.raises(ValidationError, match="not a namespace's name"):
        ClusterSettings(namespace=("a/b",))
