"""What every page must be, whatever it shows: small, and under a strict policy."""

import re

import httpx
import pytest

from dashboard.assets import asset_folder
from tests.support.server import serving
from tests.support.timelines import crash_loop

BUDGET = 300_000
TABS = ("", "?attempt=1", "/logs", "/logs?unfolded=1&start=1", "/pods", "/events", "/manifest", "/ranks/2730")


def weight(server, path):
    """With its scripts and styles, as a first visit gets them, and before compression."""
    page = server.get(path)
    assert page.status_code == 200, path
    files = {*re.findall(r'"(/static/[^"]+)"', page.text), "/static/js/stream.js"}
    return len(page.content) + sum(len(server.get(name).raise_for_status().content) for name in files)


def test_pages_of_4096_ranks_on_512_pods_stay_in_budget(server):
    assert [tab for tab in TABS if weight(server, "/jobs/research/wide" + tab) > BUDGET] == []


def test_pages_of_4096_ranks_on_4096_pods_stay_in_budget(tmp_path):
    story = crash_loop("tall", 4096, 1, culprit=2730, pods_per_node=8)
    for number in range(300):
        story.say(f"{number} " + "<long>" * number, 2730)
    with serving("--replay", story.save(tmp_path / "tall.jsonl.gz")) as server:
        assert "1 failed, 4,095 aborted" in server.get("/jobs/ml-team/tall").text
        assert [tab for tab in TABS if weight(server, "/jobs/ml-team/tall" + tab) > BUDGET] == []


@pytest.mark.parametrize("path", ["/", "/jobs/ml-team/small", "/jobs/ml-team/absent", "/api/v1/jobs", "/docs/use"])
def test_the_policy_allows_nothing_inline_and_no_other_host(server, path):
    headers = server.get(path).headers
    policy = dict(rule.split(maxsplit=1) for rule in headers["content-security-policy"].split("; "))
    assert policy["default-src"] == "'none'" and set(policy.values()) == {"'none'", "'self'"}
    assert (headers["x-content-type-options"], headers["cache-control"]) == ("nosniff", "no-store")


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/jobs/ml-team/absent", 404),
        ("/jobs/ml-team/small?attempt=9", 404),
        ("/jobs/ml-team/small/ranks/2", 404),
        ("/jobs/ml-team/small/ranks/two", 422),
        ("/jobs/ml-team/small/logs?before=nonsense", 400),
        ("/jobs/ml-team/small/logs?stream=gone&line=7", 200),
        ("/jobs/ml-team/small/events?event=gone", 200),
        ("/jobs/ml-team/small/pods?page=99999999999999999999", 200),
        ("/jobs/ml-team/small/manifest?field=spec[[.x", 200),
        ("/docs/..%2FREADME", 404),
    ],
)
def test_a_stale_or_mistyped_link_gets_a_page(server, path, status):
    answer = httpx.get(server.url + path, headers={"Accept": "text/html"}, trust_env=False, timeout=60)
    assert answer.status_code == status and 'id="content"' in answer.text


def test_every_page_of_the_manual_is_served_and_its_links_lead_somewhere(server):
    pages = {
        path.stem: server.get(f"/docs/{path.stem}").raise_for_status().text
        for path in asset_folder("docs").glob("*.md")
    }
    broken = [
        (name, target, anchor)
        for name, html in pages.items()
        for target, anchor in re.findall(r'<a href="([\w-]*)(?:#([^"]*))?"', html)
        if f'id="{anchor or "content"}"' not in pages.get(target or name, "")
    ]
    assert broken == []
