import json
import subprocess
import sys

import jsonschema_rs
import pytest

from dashboard.assets import asset_folder
from tests.support.server import rankwatch

SMALL, WIDE = "/api/v1/jobs/ml-team/small", "/api/v1/jobs/research/wide"


def names(server, **query):
    return [job["name"] for job in server.get("/api/v1/jobs", **query).json()["jobs"]]


def every(server, path, key, **query):
    page = server.get(path, **query).json()
    return page[key] + (every(server, path, key, **query | {"cursor": page["next"]}) if page["next"] else [])


def test_the_list_puts_trouble_first_and_leaves_out_the_long_lists(server):
    jobs = server.get("/api/v1/jobs").json()["jobs"]
    assert [job["state"] for job in jobs[:4]] == ["failing", "failing", "failing", "running"]
    assert jobs[-1]["uid"] == "first-of-its-name"
    assert not {"ranks", "attempts", "pods"} & jobs[0].keys()


def test_the_list_filters(server):
    assert names(server, namespace="research") == ["wide"]
    assert names(server, namespace="ml-team", state="failing") == ["small"]
    assert set(names(server, namespace=["research", "ml-team"], cause=["out-of-memory", "killed"])) == {"small", "wide"}
    assert names(server, q="WIDE-worker-341") == ["wide"]
    assert names(server, q="%") == []


def test_blank_parameters_do_not_filter(server):
    assert names(server, namespace="", state="", cause="", q="", limit="", cursor="") == names(server)


@pytest.mark.parametrize(
    ("path", "key"), [("/api/v1/jobs", "jobs"), (f"{SMALL}/history", "transitions"), (f"{SMALL}/logs", "lines")]
)
def test_small_pages_add_up_to_one_large_page(server, path, key):
    whole = server.get(path).json()
    assert whole["next"] is None and len(whole[key]) > 5
    assert every(server, path, key, limit=len(whole[key]) // 3) == whole[key]


def test_the_tail_and_the_first_error_of_a_log(server):
    whole = server.get(f"{SMALL}/logs").json()["lines"]
    assert server.get(f"{SMALL}/logs", tail="true", limit=3).json() == {"lines": whole[-3:], "next": None}
    [first] = server.get(f"{SMALL}/logs", first_error="true", attempt=2).json()["lines"]
    assert first["attempt"] == 2 and "signal 9" in first["text"]


def test_a_name_means_the_newest_job_and_a_uid_an_older_one(server):
    newest = server.get("/api/v1/jobs/ml-team/again").json()
    older = server.get("/api/v1/jobs/ml-team/again", uid="first-of-its-name").json()
    assert (newest["deleted_at"], older["last_state"]) == (None, "running")
    assert server.get(SMALL, uid="first-of-its-name").status_code == 404


def test_history_and_logs_filter_by_rank_and_attempt(server):
    steps = server.get(f"{WIDE}/history", rank=2730, attempt=2).json()["transitions"]
    assert {(step["rank"], step["attempt"], step["pod"]) for step in steps} == {(2730, 2, "wide-worker-341")}
    assert steps[-1]["state"] == "failed" and steps[-1]["at"].endswith("Z")
    lines = server.get(f"{SMALL}/logs", rank=0, attempt=1, q="STEP 7 ").json()["lines"]
    assert [(line["rank"], line["text"]) for line in lines] == [(0, "step 7 loss 0.2875")]


def test_the_log_downloads_as_filtered_text(server):
    answer = server.get(f"{SMALL}/logs/download", rank=1, attempt=1)
    assert answer.headers["content-disposition"] == 'attachment; filename="ml-team-small.log"'
    assert answer.text == "2026-01-05T10:00:17Z [1,1]<stdout>:Loading the checkpoint from /data/latest.pt\n"


def test_the_bundle_reads_back_to_the_same_verdict(server, tmp_path):
    (tmp_path / "bundle").write_bytes(server.get(f"{SMALL}/bundle").content)
    printed = subprocess.run(rankwatch("diagnose", tmp_path / "bundle", "--json"), capture_output=True, check=True)
    [read_back], served = json.loads(printed.stdout)["jobs"], server.get(SMALL).json()
    assert served["verdict"]["culprit_ranks"] == [1]
    assert [read_back[key] for key in ("state", "verdict", "ranks")] == [
        served[k] for k in ("state", "verdict", "ranks")
    ]


@pytest.mark.parametrize(
    ("path", "status", "named"),
    [
        ("/api/v1/jobs/ml-team/absent", 404, "ml-team/absent"),
        ("/api/v1/jobs/ml-team/absent/bundle", 404, "ml-team/absent"),
        ("/api/v1/jobs/ml-team/%00", 404, "ml-team"),
        ("/api/v1/nothing", 404, "nothing at this address"),
        ("/static/../pyproject.toml", 404, "nothing at this address"),
        ("/api/v1/jobs?limit=0", 422, "limit"),
        ("/api/v1/jobs?state=sleepy", 422, "state"),
        (f"{SMALL}/logs?rank={10**30}", 422, "rank"),
        ("/api/v1/jobs?cursor=nonsense", 400, "cursor"),
        (f"{SMALL}/history?cursor=%FF", 400, "cursor"),
    ],
)
def test_errors_are_problems_that_name_their_cause(server, path, status, named):
    answer = server.get(path)
    assert (answer.status_code, answer.headers["content-type"]) == (status, "application/problem+json")
    assert answer.json()["status"] == status and named in answer.json()["detail"]


@pytest.mark.parametrize("tail", ["", "/history", "/logs"])
def test_answers_hold_exactly_what_the_schema_says(server, tail):
    document = server.get("/openapi.json").json()
    for schema in document["components"]["schemas"].values():
        schema["additionalProperties"] = False
    described = document["paths"]["/api/v1/jobs/{namespace}/{name}" + tail]["get"]["responses"]["200"]["content"]
    schema = described["application/json"]["schema"] | {"components": document["components"]}
    jsonschema_rs.validate(schema, server.get(SMALL + tail).json(), validate_formats=True)
    assert not jsonschema_rs.is_valid(schema, {})


def test_a_field_is_described_by_the_string_under_it_also_in_a_subclass(server):
    fields = server.get("/openapi.json").json()["components"]["schemas"]["Report"]["properties"]
    assert fields["gpus"]["description"] == "Held now."
    assert "description" not in fields["attempt_count"]


def test_the_manual_lists_every_route(server):
    manual = (asset_folder("docs") / "api.md").read_text()
    paths = [
        path.replace("/api/v1/jobs/{namespace}/{name}", "JOB") for path in server.get("/openapi.json").json()["paths"]
    ]
    assert [path for path in paths if f"`{path}`" not in manual] == []


def test_health_and_metrics(server):
    assert server.get("/healthz").json() == server.get("/readyz").json() == {"status": "ok"}
    assert 'state="failing"' in server.get("/metrics").text


def test_generated_requests_get_only_documented_answers(server, tmp_path):
    """Half of the run names a job that exists, so that it gets past the 404."""
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    real_job = '[parameters]\n"path.namespace" = "ml-team"\n"path.name" = "small"\n"query.uid" = ""\n'
    for config, paths in (("", "."), (real_job, "{name}")):
        (tmp_path / "schemathesis.toml").write_text(config)
        command = [
            "-c",
            "from schemathesis.cli import schemathesis; schemathesis()",
            "run",
            f"{server.url}/openapi.json",
        ]
        options = ["--checks", checks, "--max-examples", "10", "--seed", "1", "--phases", "coverage,fuzzing"]
        options += ["--include-path-regex", paths]
        run = subprocess.run([sys.executable, *command, *options], cwd=tmp_path, capture_output=True, text=True)
        assert run.returncode == 0, run.stdout + run.stderr
