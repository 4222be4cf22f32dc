"""Every piece of evidence in every case leads to what it quotes, marked."""

import html
import json
import re
from datetime import timedelta

import pytest

from dashboard.model.access import UNRESTRICTED, Viewer
from dashboard.model.units import parse_time
from dashboard.store.results import JobFilter
from dashboard.web.links import JobLinks
from dashboard.web.views.citations import all_evidence, citation_key
from tests.support.saved import CASES
from tests.support.stores import replayed
from tests.support.timelines import Story
from tests.web.client import client_of

INPUTS = {path.parent.name: path for name in ("snapshot", "timeline.jsonl.gz") for path in CASES.glob(f"*/{name}")}
"""Of each case its timeline, or else its snapshot."""


def letters(text):
    return re.sub(r"[\W_]+", "", text).lower()


def marked(page):
    parts = re.findall(
        r'<(div|tr) (?:id="here"|class="picked"|class="line plain" id="here")[^>]*>(.*?)</\1>', page, re.S
    )
    spans = [(re.findall(r"<span>(.*)</span>", part) or [part])[0] if tag == "div" else part for tag, part in parts]
    return html.unescape(re.sub(r"<em>.*?</em>|<[^>]+>", "", " ".join(spans)))


def astray(client, job, item):
    """What is wrong with the evidence's link, if anything."""
    address = JobLinks("", job).evidence(item)
    if address is None:
        return "no link"
    page = client.get(address).raise_for_status().text
    if item.kind == "metric":
        return None if 'id="inside"' in page else "no measurements"
    if item.kind == "absence" and item.stream and not item.line:
        return None if "No lines here" in page else "the log is not empty"
    if not (shown := letters(marked(page))):
        return "nothing is marked"
    if item.quote and 'id="quote-gone"' in page:
        return "no version holds it"
    start = letters(next((part for part in re.split("[\n…]", item.quote or "") if letters(part)), ""))
    return None if start[-30:] in shown or shown[-30:] in start else f"marked {marked(page)!r}"


@pytest.mark.parametrize("case", sorted(INPUTS))
def test_evidence_leads_to_what_it_quotes(case, shared_client):
    path = INPUTS[case]
    expected = json.loads(path.with_name("expected.json").read_text())
    at = parse_time(expected["at"]) + timedelta(seconds=expected.get("later", 0)) if "at" in expected else None
    wrong = []
    with replayed(path, at=at) as store:
        shared_client.app.state.store = store
        for listed in store.jobs.page(UNRESTRICTED, JobFilter()).jobs:
            job = store.jobs.report(UNRESTRICTED, listed.namespace, listed.name, listed.uid)
            for item in {citation_key(item): item for item in all_evidence(job)}.values():
                if problem := astray(shared_client, job, item):
                    wrong.append(f"{problem}: {item}")
    assert not wrong, "\n".join(wrong)


@pytest.fixture(scope="module")
def shared_client():
    """Making the app takes longer than replaying a case."""
    with client_of(None) as client:
        yield client


def test_a_pod_s_termination_message_needs_the_right_to_logs(tmp_path):
    story = Story("private").submit().launch().train(3).exit(1)
    story.rows[-1]["object"]["status"]["containerStatuses"][0]["state"]["terminated"]["message"] = "the log's end"
    with replayed(story.save(tmp_path / "story.jsonl.gz")) as store:
        for viewer, readable in ((UNRESTRICTED, True), (Viewer(jobs=None), False)):
            [versions] = store.objects.versions(viewer, story.uid, story.launcher)
            assert ("the log's end" in repr(versions)) is readable
