"""The job page's charts, in a browser."""

from datetime import timedelta

import pytest
from playwright.sync_api import expect

from dashboard.model.units import utcnow
from tests.support.browser import NARROW, scrolls_sideways, serious_findings
from tests.support.cluster import wait_for
from tests.support.fed_server import feeding
from tests.support.timelines import Story

pytestmark = pytest.mark.browser


def test_the_charts_share_the_timelines_axis_are_read_by_mouse_and_keys_and_follow_the_job(page):
    story = Story("j", start=utcnow() - timedelta(seconds=200)).submit().launch().train(30).kill(1)
    quiet = Story("quiet", start=utcnow()).submit().launch().say("hello")
    with feeding() as server:
        server.tell(quiet)
        server.tell(story.wait(10).launch().train(60, first=20))
        wait_for(lambda: len(server.get("/api/v1/jobs/ml-team/j/progress").json().get("points", ())) == 90)
        page.goto(f"{server.url}/jobs/ml-team/j")
        plot, readout = page.locator("#plot-loss .u-over"), page.locator("#progress-readout")
        expect(plot).to_be_visible()
        ours, theirs = plot.bounding_box(), page.locator("#timeline [data-axis]").bounding_box()
        assert (ours["x"], ours["width"]) == pytest.approx((theirs["x"], theirs["width"]), abs=2)
        page.locator("#progress-charts").press("End")
        expect(readout).to_contain_text("attempt 2 · step 79 · loss 0.0287 · 0.5 steps a second")
        plot.hover(position={"x": ours["width"] * 0.15, "y": 20})
        expect(readout).to_contain_text("attempt 1")
        assert serious_findings(page) == []
        server.tell(story.train(1, first=80))
        expect(page.locator("#progress dd").first).to_have_text("80")
        page.set_viewport_size(NARROW)
        wait_for(lambda: not scrolls_sideways(page))
        page.goto(f"{server.url}/jobs/ml-team/quiet")
        expect(page.locator("#progress")).to_contain_text("No step is recognised")
        page.close()  # Or it may complain that its server has gone.
