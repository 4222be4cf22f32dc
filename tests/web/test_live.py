"""Pages that change while they are open."""

import re
from datetime import timedelta

import pytest
from playwright.sync_api import expect

from dashboard.model.observations import LogLines, LogStream, WatchHealth
from dashboard.model.units import utcnow
from dashboard.sources.cluster.sights import watch_losses
from tests.support.browser import serious_findings
from tests.support.cluster import wait_for
from tests.support.fed_server import feeding
from tests.support.proxies import SUB_PATH, proxying
from tests.support.timelines import Story

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def fed():
    with feeding() as server:
        yield server


@pytest.fixture(autouse=True)
def no_idle_refresh(page):
    """So that only the stream can bring news."""
    page.context.add_init_script("window.setInterval = () => 0")


def running(server, name):
    story = Story(name, start=utcnow() - timedelta(seconds=30)).submit().launch().train(120, seconds=0.1)
    server.tell(story)
    wait_for(lambda: "step 119" in server.get(f"/api/v1/jobs/ml-team/{name}/logs").text)
    return story


def selection(page):
    return page.evaluate("getSelection().toString()")


def test_a_verdict_arrives_without_disturbing_the_reader(page, fed):
    story = running(fed, "calm")
    fed.send(WatchHealth(utcnow(), "nodes", True, "", "No permission to list nodes."))
    page.set_viewport_size({"width": 1200, "height": 500})
    page.goto(f"{fed.url}/jobs/ml-team/calm")
    page.locator("#blind summary").click()
    page.locator("#rank-1").focus()
    page.evaluate("getSelection().selectAllChildren(document.querySelector('h1')); scrollTo(0, 60)")
    fed.tell(story.kill(1))
    expect(page.locator("#verdict .sentence")).to_contain_text("Rank 1 on calm-worker-1")
    expect(page.get_by_role("status")).to_contain_text("calm: failing")
    expect(page).to_have_title("calm · failing · rankwatch")
    expect(page.locator("#rank-1")).to_be_focused()
    expect(page.locator("#blind")).to_have_attribute("open", "")
    assert page.evaluate("[getSelection().toString().trim(), scrollY]") == ["calm", 60]
    fed.send(WatchHealth(utcnow(), "nodes", False))
    expect(page.locator("#blind")).to_have_count(0)
    expect(page.locator("#timeline")).to_be_visible()


def test_the_sections_that_come_with_a_verdict_leave_the_last_output_where_it_was_scrolled(page, fed):
    story = running(fed, "scrolled")
    fed.tell(story.say("a long line " * 200))
    wait_for(lambda: "a long line" in fed.get("/api/v1/jobs/ml-team/scrolled/logs").text)
    page.add_init_script("delete Element.prototype.moveBefore")  # As in Safari, where what is moved loses its place.
    page.goto(f"{fed.url}/jobs/ml-team/scrolled")
    (log := page.locator("#log")).evaluate("log => log.scrollTop = 20")
    expect(log).to_have_attribute("data-hold", "")
    fed.tell(story.kill(1))
    expect(page.locator("#verdict .sentence")).to_contain_text("Rank 1 on scrolled-worker-1")
    assert log.evaluate("log => log.scrollTop") == 20


def test_a_selected_name_stays_selected_while_rows_come_and_pass_it(page, fed):
    first, names = running(fed, "ordered-a"), page.locator("#jobs .title a")
    running(fed, "ordered-b")
    page.goto(f"{fed.url}/?q=ordered-")
    names.first.evaluate("name => getSelection().selectAllChildren(name)")
    running(fed, "ordered-c")
    expect(names).to_have_text(["ordered-c", "ordered-b", "ordered-a"])
    assert selection(page) == "ordered-b"
    fed.tell(first.kill(0))
    expect(names).to_have_text(["ordered-a", "ordered-c", "ordered-b"])
    assert selection(page) == "ordered-b"


def test_the_list_keeps_its_filter_and_the_half_typed_search(page, fed):
    page.goto(fed.url)
    running(fed, "listed-a")
    page.get_by_role("searchbox").fill("listed-")
    expect(page).to_have_url(f"{fed.url}/?q=listed-")
    running(fed, "other")
    fed.tell(running(fed, "listed-b").kill(0))
    expect(page.locator("#jobs .title a")).to_have_text(["listed-b", "listed-a"])
    expect(page.get_by_role("searchbox")).to_be_focused()
    expect(page.get_by_role("searchbox")).to_have_value("listed-")


def test_the_log_follows_only_while_the_reader_is_at_its_end(page, fed):
    story = running(fed, "talkative")
    page.goto(f"{fed.url}/jobs/ml-team/talkative/logs")
    last, log = page.locator(".line").last, page.locator("#log")
    fed.tell(story.train(40, first=120, seconds=0.01))
    expect(last).to_contain_text("step 159")
    expect(last).to_be_in_viewport()

    log.evaluate("log => log.scrollTop = 300")
    expect(page.get_by_text("Paused until")).to_be_visible()
    fed.tell(story.train(200, first=160, seconds=0.01))
    expect(page.locator("#log-bar")).to_contain_text("360 lines printed")
    expect(last).to_contain_text("step 159")
    assert log.evaluate("log => log.scrollTop") == 300

    log.evaluate("log => log.scrollTop = log.scrollHeight")
    expect(last).to_contain_text("step 359")
    expect(last).to_be_in_viewport()


def test_an_ended_attempt_s_log_points_to_the_newer_one(page, fed):
    story = running(fed, "retried")
    page.goto(f"{fed.url}/jobs/ml-team/retried/logs?attempt=1")
    expect(page.get_by_text("Following")).to_be_visible()
    fed.tell(story.kill(1).wait(1).launch().say("second try"))
    expect(page.locator("#viewing")).to_contain_text("attempt 1 of 2, which has ended")
    expect(page.get_by_text("Following")).to_have_count(0)
    page.get_by_role("link", name="Go to attempt 2").click()
    expect(page.locator(".line").last).to_contain_text("second try")


def test_the_last_output_comes_alone_and_its_heading_waits_with_selected_lines(page, fed):
    story = running(fed, "selected")
    with page.expect_response(lambda response: "hx-request" in response.request.headers):
        page.goto(f"{fed.url}/jobs/ml-team/selected")
    with page.expect_response(lambda response: "/selected/output" in response.url):
        fed.tell(story.train(1, first=120))
    expect(page.locator("#output .line").last).to_contain_text("step 120")
    (selected := page.locator("#output .line > span").last).select_text()
    text = selected.inner_text()
    expect(page.locator("#log")).to_have_attribute("data-hold", "")
    fed.tell(story.kill(1).wait(1).launch().say("second try").kill(0))
    expect(page.locator("#verdict")).to_contain_text("attempt 2")
    assert selection(page) == text
    expect(page.locator("#output")).to_contain_text(re.compile("attempt 1.*step 120", re.S))
    page.evaluate("getSelection().removeAllRanges()")
    expect(page.locator("#output")).to_contain_text(re.compile("attempt 2.*second try", re.S))


def test_a_stream_that_a_gateway_cuts_opens_again_unnoticed(page, fed):
    story = running(fed, "cut")
    page.clock.install()
    page.add_init_script("""window.sources = [];
    window.EventSource = class extends EventSource { constructor(url) { super(url); sources.push(this); } }""")
    page.goto(f"{fed.url}/jobs/ml-team/cut")
    page.wait_for_function("() => sources[0]?.readyState === EventSource.OPEN")
    page.clock.run_for(5000)
    cut = "sources[0].dispatchEvent(new Event('error')), [sources.length, disconnected.hidden]"
    assert page.evaluate(cut) == [2, True]
    fed.tell(story.kill(1))
    expect(page.locator("#states .true")).to_contain_text("failing")


def test_the_log_says_what_was_dropped_and_how_to_tag_lines(page, fed):
    story = Story("untagged", start=utcnow() - timedelta(seconds=30), command=["mpirun", "python", "train.py"])
    fed.tell(story.submit().launch().say("hello"))
    fed.send(LogLines(utcnow(), LogStream("ml-team", story.launcher, "launcher"), b"later\n", False, skipped=1200))
    wait_for(lambda: fed.get("/api/v1/jobs/ml-team/untagged").is_success)
    page.goto(f"{fed.url}/jobs/ml-team/untagged/logs")
    expect(page.locator("#log .dropped")).to_have_text("1,200 lines printed here were not kept")
    expect(page.locator("#log-notes")).to_contain_text("--tag-output")
    download = "/api/v1/jobs/ml-team/untagged/logs/download"
    assert fed.get(download, q="later").text.startswith("[rankwatch: 1,200 lines not kept]")
    assert "[rankwatch: 1,200 further lines of" in fed.get(download, q="hello").text


def test_in_a_crowd_logs_wait_their_turn_and_a_verdict_does_not(page, fed):
    story = running(fed, "crowded")
    page.clock.install()
    page.add_init_script("""window.EventSource = class extends EventSource {
      addEventListener(type, hear) {
        const inCrowd = (data) => data && JSON.stringify({ ...JSON.parse(data), others: 1e5 });
        super.addEventListener(type, ({ data }) => { window.heard = data ?? ""; hear({ type, data: inCrowd(data) }); });
      }
    }""")
    with page.expect_response(lambda response: "hx-request" in response.request.headers):
        page.goto(f"{fed.url}/jobs/ml-team/crowded/logs")
    fed.send(LogLines(utcnow(), LogStream("ml-team", story.launcher, "launcher"), b"one more line\n", False))
    wait_for(lambda: "logs" in page.evaluate("window.heard"))
    page.clock.run_for(3000)
    page.wait_for_timeout(500)
    expect(page.locator("#log")).not_to_contain_text("one more line")
    fed.tell(story.kill(1))
    expect(page.locator("#states .true")).to_contain_text("failing")
    expect(page.locator("#log")).to_contain_text("one more line")


def test_in_a_crowd_the_last_output_waits_longer_than_a_log(page, fed):
    """Among 40 others, a log has its turn every 2.4 s and a part of a page every 12. The test is the stream."""
    running(fed, "thronged")
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    page.add_init_script("""window.EventSource = class extends EventTarget {
        constructor() { window.stream = super(); }
        close() {}
      };
      window.asked = [];
      addEventListener("htmx:configRequest", ({ detail }) => asked.push(detail.path));""")
    page.goto(f"{fed.url}/jobs/ml-team/thronged")
    wait_for(lambda: page.evaluate("Boolean(window.stream)"))
    page.evaluate("data => stream.dispatchEvent(new MessageEvent('change', { data }))", '{"logs": ["*"], "others": 40}')
    for milliseconds, fetched in ((11_000, False), (2000, True)):
        page.clock.run_for(milliseconds)
        assert page.evaluate("asked.some((path) => path.includes('/output'))") is fetched


def test_eight_tabs_share_one_stream(page, fed):
    story = running(fed, "popular")
    streams = []
    page.context.on("request", lambda request: request.url.endswith("/changes") and streams.append(request))
    tabs = [page, *(page.context.new_page() for _ in range(7))]
    for tab in tabs:
        tab.goto(f"{fed.url}/jobs/ml-team/popular/pods")
    assert len(streams) == 1
    page.close()
    fed.tell(story.kill(0))
    for tab in tabs[1:]:
        expect(tab.locator("#states .true")).to_contain_text("failing")


def test_each_reason_for_an_empty_list_has_its_own_words_and_a_lost_server_is_shown(page, complaints):
    heading = page.locator(".empty h2")
    with feeding() as server:
        page.goto(server.url)
        expect(heading).to_have_text("No distributed jobs yet")
        for what, reason, title in [
            ("jobs", watch_losses([], {})["jobs", ""], "No job operator is installed"),
            ("jobs", "No permission to list and watch mpijobs.kubeflow.org.", "No rights to list jobs"),
            ("*", "The API server refuses connections.", "No connection to a cluster"),
        ]:
            server.send(WatchHealth(utcnow(), what, False), WatchHealth(utcnow(), what, True, "", reason))
            expect(heading).to_have_text(title)
            expect(page.locator(".empty")).to_contain_text(reason)
        running(server, "stranded")
        expect(page.locator(".notice.bad").first).to_contain_text("Disconnected from the cluster")
        expect(page.locator("#connection")).to_have_text("Stale")
        assert serious_findings(page) == complaints == []
    expect(page.get_by_role("alert")).to_contain_text(re.compile(r"Disconnected since \d"))
    expect(page.get_by_role("link", name="stranded")).to_be_visible()
    with feeding(port=server.url.rpartition(":")[2]):
        expect(heading).to_have_text("No distributed jobs yet")
        expect(page.get_by_role("alert")).to_be_hidden()
        page.close()
    complaints[:] = [text for text in complaints if "net::ERR_" not in text and not text.startswith("htmx:")]


@pytest.mark.tool("nginx")
def test_every_address_stays_below_the_sub_path_and_updates_pass_nginx(page):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    with feeding(root_path=SUB_PATH) as server:
        server.url = server.url.removesuffix(SUB_PATH)
        with proxying("nginx", server.url, strip=True) as address:
            story = running(server, "proxied")
            page.goto(f"{address}/")
            page.get_by_role("link", name="proxied").click()
            expect(page.locator("#states .true")).to_contain_text("running")
            server.tell(story.kill(1))
            expect(page.locator("#states .true")).to_contain_text("failing")
            for tab in ("Logs", "Pods", "Events", "Manifest", "Overview", "Docs"):
                page.get_by_role("navigation").get_by_role("link", name=tab, exact=True).click()
                page.wait_for_load_state()
                requested += page.locator("a[href]:not([href^=http])").evaluate_all(
                    "links => links.map(link => new URL(link.getAttribute('href'), location).href)"
                )
            page.close()
    assert [url for url in requested if not url.startswith(f"{address}/")] == []
