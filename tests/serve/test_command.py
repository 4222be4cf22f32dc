import signal
import socket

import httpx
import pytest
from ephemeral_port_reserve import reserve

from tests.support.cluster import wait_for
from tests.support.saved import CASES, refusal, run
from tests.support.server import environment, serving

KILLED, REFUSED = (CASES / name / "timeline.jsonl.gz" for name in ("rank-sigkill", "ssh-permission-denied"))


def test_a_replay_serves_its_files_and_leaves_no_database(tmp_path):
    with serving(
        "--replay", KILLED, REFUSED, "--database", tmp_path / "own.db", env={"TMPDIR": str(tmp_path)}
    ) as server:
        causes = sorted(job["verdict"]["cause"] for job in server.get("/api/v1/jobs").json()["jobs"])
        assert causes in (["killed", "ssh-auth"], ["out-of-memory", "ssh-auth"])
        assert "rankwatch_log_lines_total" in server.get("/metrics").text
        assert server.stop() == 0
        assert not (server.home / "rankwatch").exists()
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_ends_open_event_streams_in_good_order(number):
    with serving("--replay", KILLED) as server, httpx.stream("GET", server.url + "/changes", timeout=60) as stream:
        assert stream.headers["content-type"].startswith("text/event-stream")
        server.process.send_signal(number)
        stream.read()
        assert server.process.wait(60) == 0
        assert {entry["level"] for entry in server.log} == {"info"}


def test_with_no_cluster_it_serves_is_not_ready_and_can_be_backed_up(tmp_path):
    with serving(ready=False) as server:
        wait_for(lambda: 'rankwatch_blind{what="*"} 1' in server.get("/metrics").text)
        assert (server.get("/").status_code, server.get("/readyz").status_code) == (200, 503)
        same_home = environment(server.home)
        assert "already writing" in refusal("serve", "--port", 0, **same_home)
        assert run("db", "backup", tmp_path / "copy.db", **same_home).stdout.startswith("Backed up")
        assert "Traceback" not in server.output


def test_a_port_in_use():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "already in use" in refusal("serve", "--port", taken.getsockname()[1])


def test_a_database_that_does_not_answer_is_named_without_its_password():
    address = f"127.0.0.1:{reserve()}"
    message = refusal("serve", "--port", 0, "--database", f"postgresql://u:hunter2@{address}/d")
    assert address in message
    assert "hunter2" not in message


def test_a_replay_with_no_job_in_it(tmp_path):
    (tmp_path / "other.json").write_text('{"apiVersion": "v1", "kind": "Service", "metadata": {"name": "web"}}')
    assert "no distributed job" in refusal("serve", "--port", 0, "--replay", tmp_path / "other.json")


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["serve", "--at", "now"], "belong to --replay"),
        (["serve", "--max-size", "lots"], "--max-size"),
        (["db", "backup", "never-made.db"], "no database"),
    ],
)
def test_bad_usage(arguments, complaint):
    assert complaint in refusal(*arguments)
