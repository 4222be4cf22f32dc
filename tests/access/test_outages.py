"""With a sign-in, a page that cannot show jobs names the cause and the remedy, and comes back by itself."""

import socket

import httpx
import pytest
from playwright.sync_api import expect

from dashboard.web.access import reviews
from tests.support.browser import chromium
from tests.support.cluster import WATCHER_RULES, rule, unique, wait_for
from tests.support.faulty_proxy import FaultyProxy
from tests.support.server import serving
from tests.support.tenants import REVIEWS, bearer

pytestmark = pytest.mark.cluster

PAGE = {"Accept": "text/html"}
MODES = [
    {"auth": "token"},
    {"auth": "proxy", "trusted_proxy": ["192.0.2.1"]},
    {"auth": "oidc", "oidc_issuer": "https://id.example.invalid", "oidc_client_id": "rankwatch"},
]


@pytest.mark.parametrize("mode", MODES, ids=lambda mode: mode["auth"])
async def test_with_no_cluster_the_page_says_so_keeps_its_address_and_the_manual_opens(visit, tenants, tmp_path, mode):
    browser = await visit(kubeconfig=tmp_path / "absent", **mode)
    who = {"X-Forwarded-User": "ann"} if mode["auth"] == "proxy" else bearer(tenants.a)
    page = await browser.get("/nodes?x=1", headers=PAGE | who)
    assert (page.status_code, page.headers["refresh"]) == (503, "5; url=/nodes?x=1")
    assert "no cluster to ask" in page.text
    assert str(tmp_path) not in page.text
    assert (await browser.get("/docs/security", headers=PAGE | who)).status_code == 200


async def test_a_frozen_api_server_is_named_on_the_sign_in_form(visit, tenants, monkeypatch):
    monkeypatch.setattr(reviews, "_ANSWER_SECONDS", 0.5)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        kubeconfig = tenants.cluster.kubeconfig_with(server=f"https://127.0.0.1:{silent.getsockname()[1]}")
        browser = await visit(auth="token", kubeconfig=kubeconfig)
        form = await browser.post("/auth/sign-in?next=/waste", data={"token": tenants.a.token}, headers=PAGE)
    assert (form.status_code, "API server does not answer in time" in form.text) == (503, True)
    assert 'action="/auth/sign-in?next=%2Fwaste"' in form.text


FLAGS = {
    "token": (),
    "proxy": ("--trusted-proxy", "127.0.0.1"),
    "oidc": ("--oidc-issuer", "https://127.0.0.1:1", "--oidc-client-id", "rankwatch"),
}


def signed_in(tenants, mode, account):
    """A proxy may not name a service account, so there a user of the same namespace stands in."""
    if mode != "proxy":
        return PAGE | bearer(account)
    tenants.let_in("User", user := unique("user"), account.namespace)
    return PAGE | {"X-Forwarded-User": user}


@pytest.mark.parametrize("mode", FLAGS)
def test_a_page_names_an_outage_keeps_its_address_and_comes_back(tenants, mode):
    cluster = tenants.cluster
    cluster.install_crd()
    account = cluster.account(tenants.a.namespace, [*REVIEWS, *WATCHER_RULES], cluster_wide=True)
    headers = signed_in(tenants, mode, tenants.a)
    flags = ("--auth", mode, *FLAGS[mode], "--access-cache", 1, "-n", account.namespace)
    with FaultyProxy(cluster, account.token) as proxy, serving(*flags, "--kubeconfig", proxy.kubeconfig) as server:

        def page():
            return httpx.get(f"{server.url}/waste?period=7d", headers=headers, timeout=60)

        wait_for(lambda: page().status_code == 200)
        proxy.down = True
        refused = wait_for(lambda: (answer := page()).status_code == 503 and answer)
        assert "API server cannot be reached" in refused.text
        assert refused.headers["refresh"].endswith("url=/waste?period=7d")
        proxy.down = False
        wait_for(lambda: page().status_code == 200)


@pytest.mark.parametrize("mode", FLAGS)
def test_a_right_that_rankwatch_lacks_is_told_to_that_namespace_alone(tenants, mode):
    cluster = tenants.cluster
    cluster.install_crd()
    watched = ("-n", tenants.a.namespace, "-n", tenants.b.namespace)
    with serving("--auth", mode, *FLAGS[mode], "--kubeconfig", tenants.reviewer.kubeconfig, *watched) as server:
        torch_user = cluster.account(tenants.a.namespace, [rule("kubeflow.org", "pytorchjobs", verbs=["get"])])
        for account in (tenants.a, torch_user):
            page = httpx.get(server.url, headers=signed_in(tenants, mode, account), timeout=60).text
            assert f"in namespace {tenants.a.namespace}" in page
            assert "own account that lacks this right, not yours" in page
            assert "data-stale" in page
            assert tenants.b.namespace not in page


@pytest.mark.browser
def test_pages_outlast_an_outage_and_one_can_sign_out_in_it(tenants):
    cluster = tenants.cluster
    cluster.install_crd()
    account = cluster.account(tenants.a.namespace, [*REVIEWS, *WATCHER_RULES], cluster_wide=True)
    with (
        FaultyProxy(cluster, account.token) as proxy,
        serving(
            "--auth", "token", "--access-cache", 1, "--kubeconfig", proxy.kubeconfig, "-n", account.namespace
        ) as server,
        chromium() as browser,
    ):
        context = browser.new_context()
        open_page, late_page = context.new_page(), context.new_page()
        open_page.goto(server.url)
        open_page.fill("#token", tenants.a.token)
        open_page.click("button.primary")
        expect(open_page.locator("#connection")).to_have_text("Live")

        proxy.down = True
        expect(open_page.locator("#disconnected")).to_contain_text("API server cannot be reached")
        expect(open_page.locator("#connection")).to_have_text("Stale")
        late_page.goto(f"{server.url}/waste?period=7d")
        expect(late_page.locator("#outage")).to_contain_text("API server cannot be reached")

        proxy.down = False
        expect(late_page.locator("h1")).to_contain_text("Waste")
        assert late_page.url == f"{server.url}/waste?period=7d"
        expect(open_page.locator("#disconnected")).to_be_hidden()

        proxy.down = True
        wait_for(lambda: late_page.reload().status == 503)
        late_page.click("text=Sign out")
        expect(late_page.locator("h1")).to_have_text("Signed out")
