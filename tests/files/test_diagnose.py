"""`rankwatch diagnose` as a user runs it."""

import gzip
import json
import os
import pty
import subprocess

import pytest

from dashboard.bundle.writer import write_bundle
from dashboard.cli.terminal.progress import LARGE
from tests.support.saved import CASES, Read, refusal, reports, run, write
from tests.support.server import environment, rankwatch

SNAPSHOT = CASES / "rank-sigkill/snapshot"
LOG = (SNAPSHOT / "ocr-launcher-846k2.log").read_bytes()


def test_a_gzipped_log_on_standard_input_is_enough(tmp_path):
    command = rankwatch("diagnose", "-", "--json")
    [report] = json.loads(subprocess.check_output(command, input=gzip.compress(LOG), env=environment(tmp_path)))["jobs"]
    [whole] = reports("diagnose", SNAPSHOT)
    assert (report["namespace"], report["name"]) == ("ml-team", "ocr")
    assert report["verdict"]["culprit_ranks"] == whole["verdict"]["culprit_ranks"] != []


def test_a_pipe_gets_plain_text_and_warnings_stay_out_of_it():
    done = run("diagnose", SNAPSHOT.parent)
    assert done.returncode == 0
    assert "Kubernetes says Running" in done.stdout
    assert "exited on signal 9 (Killed)." in done.stdout
    assert "\x1b" not in done.stdout
    assert [line for line in done.stderr.splitlines() if "expected.json" not in line] == []


def test_an_ascii_locale_is_no_obstacle(tmp_path):
    ascii_only = environment(tmp_path) | {"PYTHONIOENCODING": "ascii"}
    assert b"failing" in subprocess.check_output(rankwatch("diagnose", SNAPSHOT), env=ascii_only)


def test_several_jobs_are_listed_and_then_explained():
    text = run("diagnose", SNAPSHOT, CASES / "healthy-running/snapshot").stdout
    assert text.index("NAMESPACE") < text.index("2 jobs: 1 failing, 1 running") < text.index("Evidence")


def test_bad_usage_gets_one_line(tmp_path):
    assert "--at: 'soon'" in refusal("diagnose", SNAPSHOT, "--at", "soon")
    assert "standard input is empty" in refusal("diagnose", "-")
    assert "No such file" in refusal("diagnose", tmp_path / "nothing")


def test_a_reader_that_leaves_changes_nothing():
    unread, written = os.pipe()
    os.close(unread)
    done = subprocess.run(rankwatch("diagnose", SNAPSHOT), stdout=written, stderr=subprocess.PIPE, timeout=300)
    os.close(written)
    assert (done.returncode, done.stderr) == (0, b"")


def on_a_terminal(*arguments, **variables):
    screen, device = pty.openpty()
    inherited = {name: value for name, value in os.environ.items() if "COLOR" not in name}
    env = inherited | {"TERM": "xterm-256color", "COLUMNS": "100"} | variables
    with subprocess.Popen(rankwatch(*arguments), stdout=device, stderr=device, env=env):
        os.close(device)
        shown = b""
        try:
            while block := os.read(screen, 65536):
                shown += block
        except OSError:  # How Linux says that the other end has closed.
            os.close(screen)
    return shown.decode()


def test_a_terminal_gets_colour_unless_it_is_unwanted():
    assert "\x1b[1;31m✗ failing" in on_a_terminal("diagnose", SNAPSHOT)
    plain = on_a_terminal("diagnose", SNAPSHOT, NO_COLOR="1")
    assert ("✗ failing" in plain, "\x1b" in plain) == (True, False)


def test_a_large_file_shows_its_progress_on_a_terminal_only(tmp_path):
    write(tmp_path, {"big.log": b"step 1 loss 0.5\n" * (LARGE // 16) + LOG})
    assert "Reading " in on_a_terminal("diagnose", tmp_path)
    assert run("diagnose", tmp_path).stderr == ""


@pytest.mark.parametrize("case", ["hang-after-progress/timeline.jsonl.gz", "written-paste-signal-9-dmesg/snapshot"])
def test_an_export_is_judged_at_its_capture_time_as_its_source_would_be(tmp_path, case):
    at = "2027-01-01T00:00:00Z"
    source = Read(CASES / case, until=at)
    write(tmp_path, {"export": b"".join(write_bundle(source.all, source.saved.now))})
    [exported] = reports("diagnose", tmp_path)
    assert exported["verdict"]
    assert [exported] == reports("diagnose", CASES / case, "--at", at)
