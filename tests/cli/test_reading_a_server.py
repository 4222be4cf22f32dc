"""`status`, `logs` and `wait` against a replay with the default sign-in."""

import json
import os
import socket

import pytest
from ephemeral_port_reserve import reserve

from dashboard.cli.sessions import sign_in
from dashboard.cli.sessions.names import FoundJob, parse_job
from dashboard.model.errors import UserError
from tests.support.saved import CASES, refusal, reports, run, write
from tests.support.server import serving

LONG = "".join(f"[1,{step % 2}]<stdout>:step {step} \u202e\n" for step in range(1, 6001))


@pytest.fixture(scope="module")
def mine(tmp_path_factory):
    """The variables of the user who started the server."""
    log = write(tmp_path_factory.mktemp("long"), {"long-launcher-x7k2p.log": LONG})
    recordings = (CASES / case / "timeline.jsonl.gz" for case in ("rank-killed-pods-gone", "gang-deadlock"))
    with serving("--replay", *recordings, log, "--at", "2026-12-25T10:00:00Z", env={"RANKWATCH_AUTH": ""}) as server:
        yield {"RANKWATCH_SERVER": server.url, "XDG_STATE_HOME": str(server.home / "state")}


def test_the_user_who_started_it_needs_no_token_and_another_is_told_why_not(mine):
    titles, *rows = run("status", **mine).stdout.splitlines()
    assert {"OWNER", "AGE", "GPUS", "PROGRESS", "LEFT"} <= set(titles.split())
    assert any(row.startswith("4 jobs") for row in rows)
    assert "only the user who started it" in refusal("status", "--server", mine["RANKWATCH_SERVER"])


@pytest.mark.parametrize(
    ("flags", "steps"),
    [
        ([], range(1, 6001)),
        (["--tail", 5500], range(501, 6001)),
        (["--tail", 2, "--rank", 1], [5997, 5999]),
        (["--grep", r"STEP 1\d?7 ", "--tail", 3], [177, 187, 197]),
        (["--tail", 0], []),
    ],
)
def test_logs_choose_lines(mine, flags, steps):
    printed = run("logs", "long", *flags, **mine).stdout
    assert printed.splitlines() == [f"[1,{step % 2}]<stdout>:step {step} \\u202e" for step in steps]


def test_wait_takes_several_jobs_and_one_failure_decides(mine):
    done = run("wait", "long", "ml-team/gpt", "--timeout", "0", "--json", **mine)
    assert done.returncode == 1
    assert [job["name"] for job in json.loads(done.stdout)["jobs"]] == ["long", "gpt"]


def test_a_filter_that_finds_nothing_says_so(mine):
    assert reports("status", "-l", "no=such", **mine) == []


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["status", "-l", "a b"], "not a label selector"),
        (["status", "--state", "sad"], "'sad' is not one of"),
        (["logs", "long", "--grep", "("], "not a regular expression"),
        (["logs", "long", "--attempt", 9], "has had 1"),
    ],
)
def test_bad_usage(mine, arguments, complaint):
    assert complaint in refusal(*arguments, **mine)


def test_a_server_that_is_not_there():
    assert "connection refused" in refusal("status", "--server", f"http://127.0.0.1:{reserve()}")


class Kubeconfig:
    async def bearer_token(self):
        return "mine"


async def test_the_kubeconfigs_token_goes_neither_over_plain_http_nor_to_another_users_port(monkeypatch):
    assert await sign_in.find_token("https://one.invalid", "Bearer", Kubeconfig()) == "mine"
    with pytest.raises(UserError, match="not https"):
        await sign_in.find_token("http://one.invalid", "Bearer", Kubeconfig())
    with socket.create_server(("127.0.0.1", 0)) as listener:
        assert sign_in.listening_users(listener.getsockname()[1]) <= {os.getuid()}
    monkeypatch.setattr(sign_in, "listening_users", lambda port: {os.getuid() + 1})
    with pytest.raises(UserError, match="Another user"):
        await sign_in.find_token("http://localhost:8080", "Bearer", Kubeconfig())


@pytest.mark.parametrize(("text", "uid"), [("job.batch/a", "1"), ("vcjob/a", "2"), ("jobs.batch.volcano.sh/a", "2")])
def test_a_kind_tells_namesakes_apart(text, uid):
    jobs = [FoundJob("ml", "a", "1", "job.batch"), FoundJob("ml", "a", "2", "job.batch.volcano.sh")]
    assert parse_job(text, ()).newest_by_namespace(jobs)["ml"].uid == uid
