"""With no --auth, only the user who started the server gets in."""

import os
import re
import signal
import socket
import stat
import subprocess
from pathlib import Path

import httpx
import pytest

from dashboard.server.socket_owners import connecting_user
from tests.support.browser import chromium
from tests.support.server import serving

KILLED = Path(__file__).parents[1] / "cases" / "rank-sigkill" / "timeline.jsonl.gz"
DEFAULT = {"RANKWATCH_AUTH": ""}


def printed_address(server):
    return re.search(r"Open (http://[^\s\"]+)", server.output)[1]


@pytest.fixture(scope="module")
def server():
    with serving("--replay", KILLED, "--log-level", "error", env=DEFAULT) as server:
        yield server


@pytest.mark.parametrize("path", ["/", "/api/v1/jobs", "/api/v1/jobs/ml-team/mnist/logs", "/metrics", "/changes"])
@pytest.mark.parametrize("token", ["", "wrong", "é"])
def test_others_on_the_machine_are_refused(server, path, token):
    answer = server.get(path, token=token)
    assert answer.status_code == 401
    assert "rankwatch serve" in answer.json()["detail"]


def test_a_program_sends_the_token_from_a_file_that_only_its_user_reads(server):
    [file] = (server.home / "state" / "rankwatch").iterdir()
    for holder in (file, server.home / "stderr"):
        assert stat.S_IMODE(holder.stat().st_mode) == 0o600
    answer = httpx.get(f"{server.url}/api/v1/jobs", headers={"Authorization": f"Bearer {file.read_text()}"})
    assert len(answer.json()["jobs"]) == 1


@pytest.mark.browser
def test_the_printed_address_signs_the_browser_in_and_leaves_no_token_to_copy(server):
    with chromium() as browser:
        page = browser.new_page()
        page.goto(f"{server.url}/nodes")
        assert "Only the user who started this server" in page.inner_text("main")
        page.goto(printed_address(server))
        assert page.url == f"{server.url}/"
        page.locator("a[href*='/jobs/ml-team/']").first.click()
        page.wait_for_url("**/jobs/**")
        assert "signal 9" in page.inner_text("main")


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can run a program as another user")
@pytest.mark.tool("curl")
@pytest.mark.parametrize("pasted", [False, True])
def test_a_cookie_works_only_for_the_user_who_signed_in(server, pasted):
    address = printed_address(server)
    if pasted:
        entered = httpx.post(f"{server.url}/auth/sign-in", data={"token": address.partition("token=")[2]})
    else:
        entered = httpx.get(address, headers={"Accept": "text/html"})
    cookie = entered.headers["set-cookie"].partition(";")[0]

    def status(user):
        options = ["--noproxy", "*", "--output", os.devnull, "--write-out", "%{http_code}", "--cookie", cookie]
        command = ["curl", "--disable", "--silent", *options, f"{server.url}/api/v1/jobs"]
        return subprocess.check_output(command, user=user, cwd="/", text=True)

    assert [status("root"), status("nobody"), status("root")] == ["200", "401", "200"]


@pytest.mark.skipif(not Path("/proc/net/tcp").exists(), reason="only Linux tells")
def test_a_connection_has_a_user_until_its_process_closes_it():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = listener.getsockname()
        with socket.create_connection(server) as connection:
            client = connection.getsockname()
            assert connecting_user(client, server) == os.geteuid()
            assert connecting_user(("127.0.0.2", client[1]), server) is None
        assert connecting_user(client, server) is None


def test_the_demo_is_open():
    with serving(command="demo", env=DEFAULT) as demo:
        assert demo.get("/api/v1/jobs").status_code == 200


def test_a_hangup_leaves_no_token_and_no_database(tmp_path):
    with serving("--replay", KILLED, env=DEFAULT | {"TMPDIR": str(tmp_path)}) as server:
        assert list(tmp_path.iterdir())
        server.process.send_signal(signal.SIGHUP)
        assert server.process.wait(60) == 0
        assert [*tmp_path.iterdir(), *(server.home / "state" / "rankwatch").iterdir()] == []
