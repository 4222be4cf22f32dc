from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dashboard.diagnosis.context.wording import general_advice
from dashboard.diagnosis.logs.catalogue import BUILT_IN, Catalogue, Signature, load_catalogue, problems, read_folder
from dashboard.logtext.lines import read_line
from dashboard.model.errors import UserError
from dashboard.model.report import Cause
from tests.support.logs import diagnose_log

SIGNATURES = [signature for _, signature in read_folder(BUILT_IN)]
SAMPLES = [hit if isinstance(hit, str) else hit["line"] for signature in SIGNATURES for hit in signature.hits]
SITE = """
[[signature]]
id = "licence"
role = "cause"
fatal = true
pattern = 'no licence for (?P<feature>\\w+)'
cause = "application-error"
summary = "{who} found no licence for {feature}"
advice = ["Ask for more seats for {job}."]
hits = [{ line = "FATAL: no licence for solver", feature = "solver" }]
"""


@pytest.mark.parametrize("signature", SIGNATURES, ids=lambda signature: signature.id)
def test_a_signature_passes_its_samples_and_wins_them(signature):
    assert list(problems(signature)) == []
    catalogue = load_catalogue()
    for hit in signature.hits:
        line = (hit if isinstance(hit, str) else hit["line"]).partition("\n")[0]
        assert catalogue.match(read_line(line.encode(), False).text)[0].id == signature.id
        for prefix in ("", "2026-01-05T10:00:07.123456789Z ", "[1,3]<stderr>:", "[1,3]<stderr>:[rank3]: "):
            assert catalogue.next_candidate(f"step 1\n{prefix}{line}\n".encode(), 0) >= len("step 1\n")


def test_ids_are_unique():
    assert len({signature.id for signature in SIGNATURES}) == len(SIGNATURES)


def test_every_cause_has_advice():
    assert set(general_advice()) == set(get_args(Cause))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_site_adds_its_own(tmp_path, encoding):
    (tmp_path / "site.toml").write_text(SITE, encoding, newline="\r\n")
    verdict = diagnose_log("[1,2]<stderr>:FATAL: no licence for solver", signatures=[tmp_path]).verdict
    assert (verdict.summary, verdict.culprit_ranks) == ("Rank 2 found no licence for solver.", [2])
    assert verdict.advice[0] == "Ask for more seats for job."


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("(?P<feature>", "(?=", "not a valid RE2 pattern"),
        ('"application-error"', '"bad-luck"', "bad-luck"),
        ("{feature}", "{feature.__class__}", "neither a capture"),
        ('feature = "solver"', 'feature = "mesher"', "captures feature = 'solver', not 'mesher'"),
        ("fatal", "fatl", "unknown field `fatl`"),
        ("FATAL: no", "FATAL: a", "does not match its hit"),
        ("[[signature]]", "[[signature]", "line 2"),
    ],
)
def test_a_bad_signature_is_refused_with_its_file_and_reason(tmp_path, old, new, reason):
    (tmp_path / "site.toml").write_text(SITE.replace(old, new))
    with pytest.raises(UserError) as refusal:
        load_catalogue((tmp_path,))
    assert "site.toml" in str(refusal.value) and reason in str(refusal.value)


@given(st.lists(st.sampled_from(SAMPLES) | st.text(max_size=30), max_size=12), st.booleans())
def test_any_mix_of_messages_gives_a_whole_verdict_or_none(lines, stamped):
    verdict = diagnose_log(*lines, stamped=stamped).verdict
    assert verdict is None or (verdict.summary and verdict.evidence and verdict.advice)


@pytest.mark.parametrize("pattern", [r"^costs \$5$", r"^costs [$]5$", r"^costs [][:alpha:]$]5$", r"^costs \Q$\E5$"])
def test_only_a_dollar_that_ends_the_line_allows_spaces(pattern):
    catalogue = Catalogue([Signature("price", "harmless", pattern, ("costs $5",))])
    assert catalogue.match("costs $5   ")
    assert catalogue.next_candidate(b"costs $5   \n", 0) == 0
    assert not catalogue.match("costs  $5")
