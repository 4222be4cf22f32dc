"""The charts and the probe's panel in a browser, over a replayed story."""

import httpx
import msgspec
import pytest
from playwright.sync_api import expect

from dashboard.model.samples import Memory, MetricSample
from dashboard.model.units import format_time
from tests.inside.probed import GIB, SLEEPING, Probed
from tests.support import browser as browsing
from tests.support.browser import NARROW, scrolls_sideways, serious_findings
from tests.support.server import serving

browser, complaints, page = browsing.browser, browsing.complaints, browsing.page
HOSTILE = "<img src=x onerror=alert(1)> (train.py:37)"


def hung_job():
    job = Probed(6, 2).launch()
    for step in range(60):
        job.train(15, first=15 * step)
        for index in range(job.pods):
            use = (3 + (step * index) % 7 / 10, (20 + step * (index + 1) / 10) * GIB, 64 * GIB, 90 - step % 5 * index)
            job.rows.append(msgspec.to_builtins(MetricSample(job.now, "ml-team", f"j-worker-{index}", "", *use)))
    job.ranks[9], job.memory = SLEEPING, Memory(30 * GIB, 64 * GIB, 31 * GIB, 0)
    job.stacks = dict.fromkeys(range(12), "all_reduce (distributed_c10d.py:3252)") | {9: HOSTILE}
    for pause in (1000, 5):
        job.wait(pause)
        job.rows += [msgspec.to_builtins(job.sample(f"j-worker-{index}", "", "button/1")) for index in range(job.pods)]
    return job


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    job = hung_job()
    with serving("--replay", job.save(tmp_path_factory.mktemp("hung") / "j.gz"), "--at", format_time(job.now)) as made:
        yield made


@pytest.mark.browser
def test_the_job_page_draws_charts_and_puts_the_odd_rank_and_its_stack_first(server, page):
    page.goto(f"{server.url}/jobs/ml-team/j")
    expect(page.locator(".chart .eyebrow")).to_have_text(["CPU", "Memory", "GPU"])
    expect(page.locator("#chart-memory")).to_contain_text("limit 64Gi")
    expect(page.locator("#inside-ranks tbody tr").first).to_contain_text("hrtimer_nanosleep")
    expect(page.locator("#inside summary")).to_contain_text([f"Rank 9 in {HOSTILE}", "Ranks 0–8, 10, 11 in all_reduce"])
    expect(page.locator("#probe-now")).to_have_count(0)
    assert serious_findings(page) == []
    page.set_viewport_size(NARROW)
    assert not scrolls_sideways(page)


@pytest.mark.browser
def test_a_ranks_page_shows_its_own_pod_and_process(server, page):
    page.goto(f"{server.url}/jobs/ml-team/j/ranks/2")
    expect(page.locator("#inside-ranks tbody th")).to_have_text(["2"])
    expect(page.locator("#inside-pods tbody th")).to_have_text(["j-worker-1"])
    expect(page.locator("#chart-memory strong")).to_have_text("31.8Gi")


def test_the_api_gives_the_newest_samples_and_a_replay_cannot_be_probed(server):
    path = "/api/v1/jobs/ml-team/j"
    metrics = server.get(f"{path}/metrics", pod="j-worker-0", limit=2).json()["metrics"]
    assert [round(sample["memory_bytes"] / GIB, 1) for sample in metrics] == [25.8, 25.9]
    refusal = httpx.post(f"{server.url}{path}/probes", timeout=60, trust_env=False)
    assert (refusal.status_code, "--probe" in refusal.json()["detail"]) == (409, True)
