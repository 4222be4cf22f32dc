"""OIDC sign-in at Dex, in a browser. Dex has no package, so the suite does not collect this file.

Build it from its source (`go build ./cmd/dex`), put it on PATH, and run `pytest tests/access/with_dex.py`.
"""

import json
import subprocess

import httpx
import pytest
from ephemeral_port_reserve import reserve
from playwright.sync_api import expect

from tests.support.browser import chromium
from tests.support.cluster import wait_for
from tests.support.server import serving
from tests.support.tenants import moved_case

pytestmark = [pytest.mark.cluster, pytest.mark.browser, pytest.mark.tool("dex")]


def answers(url):
    try:
        return httpx.get(url).is_success
    except httpx.TransportError:
        return False


@pytest.fixture
def dex(tmp_path):
    """Its connector for tests signs anyone in, as a member of the group `authors`."""
    port, own_port = reserve(), reserve()
    issuer = f"http://127.0.0.1:{port}/dex"
    callback = f"http://127.0.0.1:{own_port}/auth/callback"
    config = {
        "issuer": issuer,
        "storage": {"type": "memory"},
        "web": {"http": f"127.0.0.1:{port}"},
        "connectors": [{"type": "mockCallback", "id": "mock", "name": "Mock"}],
        "staticClients": [{"id": "rankwatch", "name": "rankwatch", "secret": "s3cr+t/=", "redirectURIs": [callback]}],
    }
    (tmp_path / "dex.json").write_text(json.dumps(config))
    with subprocess.Popen(["dex", "serve", tmp_path / "dex.json"]) as process:
        try:
            wait_for(lambda: answers(f"{issuer}/.well-known/openid-configuration"))
            yield issuer, own_port
        finally:
            process.kill()


def test_a_group_at_dex_decides_what_a_browser_sees(dex, tenants, tmp_path):
    issuer, port = dex
    tenants.let_in("Group", "dex:authors", tenants.a.namespace)
    moved_case("rank-exception", tmp_path / "jobs", tenants.a.namespace)
    moved_case("rank-sigkill", tmp_path / "jobs", tenants.b.namespace)
    flags = ["--replay", tmp_path / "jobs", "--port", port, "--kubeconfig", tenants.reviewer.kubeconfig]
    flags += ["--auth", "oidc", "--oidc-issuer", issuer, "--oidc-client-id", "rankwatch", "--groups-prefix", "dex:"]
    flags += ["--oidc-scopes", "openid email groups", "--oidc-client-secret", "s3cr+t/="]
    with serving(*flags) as server, chromium() as browser:
        page, visited = browser.new_page(), []
        page.on("request", lambda request: visited.append(request.url))
        page.goto(f"{server.url}/?state=failing")
        page.get_by_role("button", name="Grant Access").click()
        page.wait_for_url(f"{server.url}/?state=failing")
        expect(page.locator("main")).to_contain_text(tenants.a.namespace)
        expect(page.locator("main")).not_to_contain_text(tenants.b.namespace)

        [callback] = [url for url in visited if url.startswith(f"{server.url}/auth/callback")]
        page.goto(callback)
        assert page.url == f"{server.url}/?state=failing"
        page.goto(f"{server.url}/whoami")
        page.get_by_text("Sign out").click()
        expect(page.locator("h1")).to_have_text("Signed out")
        page.goto(callback)
        expect(page.locator("main")).to_contain_text("has been used already")
