import gzip
import json
import re

import msgspec
import pytest

from tests.support.cases import INPUTS, VERDICTS, answer, diagnose
from tests.support.playback import CASES, expectation

ANSWERS = {line.split()[0]: line for line in VERDICTS.read_text().splitlines()}

PUNCTUATION = bytes(code for code in range(128) if not chr(code).isalnum())


def short(pod):
    return (
        "launcher"
        if "-launcher" in pod
        else re.sub(r".*?-((?:master|worker|workers|node)(?:-\d+)+)(?:-\w{5})?$", r"\1", pod)
    )


def alphanumerics(text):
    plain = re.sub(r"\x1b\[[\d;]*m|\\u001b\[[\d;]*m|\\u\w{4}|\\[nrt]", "", text, flags=re.ASCII)
    return plain.encode("ascii", "ignore").translate(None, PUNCTUATION).decode()


def text_of(path):
    blobs = [file.read_bytes() for file in (path.rglob("*") if path.is_dir() else [path]) if file.is_file()]
    return alphanumerics(b"".join(gzip.decompress(b) if b[:2] == b"\x1f\x8b" else b for b in blobs).decode("latin-1"))


@pytest.mark.parametrize("name", INPUTS)
def test_the_report_is_as_expected(name):
    case = name.partition("/")[0]
    expected, report = expectation(case), diagnose(name)
    verdict, first = report.verdict, report.attempts[0].verdict if report.attempts else None
    chosen = {"state": report.state, "cause": verdict and verdict.cause, "first_attempt_cause": first and first.cause}
    chosen["confidence"] = verdict and verdict.confidence
    if chosen["cause"] == "out-of-memory":
        chosen["confidence_if_oom"] = verdict.confidence
    exact = {
        "ranks": verdict.culprit_ranks if verdict else [],
        "pods": sorted(map(short, verdict.culprit_pods if verdict else [])),
        "rank_pods": [rank.pod and short(rank.pod) for rank in report.ranks],
        "rank_states": [rank.state for rank in report.ranks],
    }
    assert {key: value for key, value in chosen.items() if value not in expected.get(key, [value])} == {}
    assert exact == {key: expected.get(key, value) for key, value in exact.items()}
    assert set(exact["ranks"]) <= set(expected.get("ranks_within", exact["ranks"]))
    said = json.dumps(msgspec.to_builtins([verdict, report.notes])).lower()
    assert json.dumps(expected.get("mentions", ""))[1:-1].lower() in said
    assert answer(name, report) == ANSWERS.get(name)
    if verdict:
        assert verdict.summary and verdict.evidence and verdict.advice
        source = text_of(CASES / name)
        quotes = [item.quote for item in verdict.evidence if item.kind != "absence"]
        pieces = [piece for quote in quotes for piece in re.split(r"\n|…|\[redacted\]", quote)]
        assert [piece for piece in pieces if alphanumerics(piece) not in source] == []
