import re
from pathlib import Path
from typing import get_args

from dashboard.diagnosis.logs.catalogue import JOB_VALUES, Signature
from dashboard.model.report import Cause, JobState, RankState
from tests.support.logs import diagnose_log

DOCS = Path(__file__).parents[2] / "docs"


def test_every_cause_and_state_is_explained():
    text = (DOCS / "causes.md").read_text()
    assert re.findall(r"^### (.+)", text, re.MULTILINE) == list(get_args(Cause))
    assert [state for state in (*get_args(JobState), *get_args(RankState)) if f"`{state}`" not in text] == []


def test_every_field_and_value_of_a_signature_is_explained():
    text = (DOCS / "extending.md").read_text()
    assert [name for name in (*Signature.__struct_fields__, *JOB_VALUES) if f"`{name}`" not in text] == []


def test_the_example_signature_works(tmp_path):
    (tmp_path / "site.toml").write_text(
        re.search(r"```toml\n(.*?)```", (DOCS / "extending.md").read_text(), re.DOTALL)[1]
    )
    verdict = diagnose_log("[1,4]<stderr>:FATAL: no licence for mesher", signatures=[tmp_path]).verdict
    assert verdict.summary == "Rank 4 found no licence for mesher."
