"""A live server with sign-in, at a sub-path behind a real nginx and a real Traefik."""

import html
import re
from types import SimpleNamespace

import httpx
import pytest
from playwright.sync_api import expect

from tests.support.apiserver import bare_cluster
from tests.support.browser import chromium, serious_findings
from tests.support.cluster import unique
from tests.support.mpijobs import MpiJob
from tests.support.proxies import SUB_PATH, proxying
from tests.support.server import serving
from tests.support.tenants import Tenants, bearer

pytestmark = pytest.mark.cluster


@pytest.fixture(scope="module")
def live():
    with bare_cluster() as cluster:
        cluster.install_crd()
        tenants = Tenants(cluster)
        MpiJob(cluster, tenants.a.namespace, "first")
        flags = [f"--namespace={account.namespace}" for account in (tenants.a, tenants.b)]
        flags += ["--auth=token", f"--root-path={SUB_PATH}", "--trusted-proxy=127.0.0.1", "--access-cache=1"]
        with serving("--kubeconfig", cluster.kubeconfig, *flags) as server:
            yield SimpleNamespace(url=server.url, tenants=tenants, cluster=cluster)


@pytest.mark.parametrize("strip", [True, False], ids=["stripped", "kept"])
@pytest.mark.parametrize("program", [pytest.param(name, marks=pytest.mark.tool(name)) for name in ("nginx", "traefik")])
def test_sign_in_links_and_live_updates_pass_the_proxy(live, program, strip):
    a, b = live.tenants.a, live.tenants.b
    with (
        proxying(program, live.url, strip=strip) as address,
        httpx.Client(headers={"Accept": "text/html"}, follow_redirects=True, timeout=60, trust_env=False) as browser,
    ):
        form = browser.get(f"{address}/jobs/{a.namespace}/first")
        origin = {"Origin": address.removesuffix(SUB_PATH)}
        page = browser.post(form.url, data={"token": a.token}, headers=origin)
        assert (page.status_code, page.url) == (200, f"{address}/jobs/{a.namespace}/first")
        links = set(re.findall(r'(?:href|src|data-stream)="(/[^"]*)"', page.text))
        assert all(link.startswith(f"{SUB_PATH}/") for link in links)
        [stream] = re.findall(r'data-stream="([^"]+)"', page.text)
        for link in links - {stream}:
            assert browser.get(page.url.join(html.unescape(link))).is_success, link

        with browser.stream("GET", page.url.join(stream)) as changes:
            lines = changes.iter_lines()
            assert next(lines) == "event: change"
            theirs, ours = (MpiJob(live.cluster, account.namespace, unique("job")) for account in (b, a))
            for line in lines:
                assert theirs.uid not in line
                if ours.uid in line:
                    break
            else:
                pytest.fail("the stream ended")


def test_an_open_stream_ends_with_its_token(live):
    account = live.cluster.account(live.tenants.a.namespace)
    with httpx.stream("GET", f"{live.url}/changes", headers=bearer(account), timeout=60, trust_env=False) as changes:
        lines = changes.iter_lines()
        assert next(lines) == "event: change"
        live.cluster.delete(f"/api/v1/namespaces/{account.namespace}/serviceaccounts/{account.name}")
        assert len(list(zip(range(60), lines, strict=False))) < 60


@pytest.mark.browser
@pytest.mark.tool("nginx")
def test_a_browser_signs_in_sees_a_job_arrive_and_signs_out(live):
    a = live.tenants.a
    with proxying("nginx", live.url, strip=True) as address, chromium() as browser:
        page = browser.new_page()
        page.set_default_timeout(60_000)
        page.goto(f"{address}/")
        assert not serious_findings(page)
        page.get_by_label("Kubernetes token").fill(a.token)
        page.get_by_role("button", name="Sign in").click()
        expect(page.get_by_role("link", name="first", exact=True)).to_be_visible()
        MpiJob(live.cluster, a.namespace, "second")
        expect(page.get_by_role("link", name="second", exact=True)).to_be_visible()
        page.get_by_role("link", name=a.user).click()
        page.wait_for_url("**/whoami")
        assert not serious_findings(page)
        page.get_by_role("button", name="Sign out").click()
        page.wait_for_url("**/auth/signed-out")
        page.goto(f"{address}/")
        expect(page.get_by_label("Kubernetes token")).to_be_visible()
