"""Skips tests whose real counterpart is not there, unless RANKWATCH_TEST_REQUIRE_ALL is set, as CI does."""

import contextlib
import functools
import gc
import os
import shutil
import signal
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

# Under `nohup` or `&` these are ignored, and so they would be in each command that a test signals. A handler is not
# inherited.
for number in (signal.SIGHUP, signal.SIGINT):
    if signal.getsignal(number) == signal.SIG_IGN:
        signal.signal(number, lambda *_: None)

# Or each of the hundred commands that tests start would compile rankwatch anew, and each worker the tests.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
gc.set_threshold(2_000, 20, 200)  # As in the command itself.

SERVERS = contextlib.ExitStack()
VARIABLES = {"cluster": "RANKWATCH_TEST_KUBECONFIG", "postgres": "RANKWATCH_TEST_POSTGRES"}


def missing(item):
    for marker, variable in VARIABLES.items():
        if item.get_closest_marker(marker) and not os.environ.get(variable):
            yield f"{variable} is not set"
    tools = [mark.args[0] for mark in item.iter_markers("tool")]
    for tool in tools + ["chromium"] * bool(item.get_closest_marker("browser")):
        if not shutil.which(tool):
            yield f"{tool} is not on PATH"


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    if reason := ", ".join(missing(item)):
        (pytest.fail if os.environ.get("RANKWATCH_TEST_REQUIRE_ALL") else pytest.skip)(reason)
    if os.environ.get(VARIABLES["cluster"]) and os.environ.get("PYTEST_XDIST_WORKER", "gw0") != "gw0":
        own_api_server()


@functools.cache
def own_api_server():
    """Tests add and remove CRDs, so parallel workers share no API server. A cluster of your own is used as it is."""
    from tests.support.apiserver import CONTEXT, ApiServer

    if CONTEXT in Path(os.environ[VARIABLES["cluster"]]).read_text():
        os.environ[VARIABLES["cluster"]] = str(SERVERS.enter_context(ApiServer()).kubeconfig)


def pytest_xdist_auto_num_workers():
    """Some worker is mostly waiting for a timer."""
    return os.cpu_count() + 1


def pytest_collection_modifyitems(items):
    """Folders with long tests go first, so that no worker is left to finish one alone."""
    slow = ["faults", "web", "cluster", "progress", "inside", "fleet", "access", "serve", "monitor", "diagnosis"]
    places = {folder: place for place, folder in enumerate(slow)}
    items.sort(key=lambda item: places.get(item.path.parent.name, len(slow)))


def pytest_collection_finish():
    gc.freeze()


def pytest_sessionfinish():
    SERVERS.close()
