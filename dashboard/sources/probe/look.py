"""One look into one pod: exec over a websocket, bounded in time and output."""

import asyncio
import time
from dataclasses import dataclass, field
from urllib.parse import quote

import aiohttp

from dashboard.model.samples import ProbeSample, ProbeWant
from dashboard.model.units import utcnow
from dashboard.sources.cluster.client import Client
from dashboard.sources.cluster.errors import ClusterError, Forbidden, NotFound, Unreachable
from dashboard.sources.probe.parse import MAX_OUTPUT, parse_output
from dashboard.sources.probe.script import COMMAND

TIME_LIMIT = 25.0
_RETRY_SECONDS = 1.0
_STDOUT, _STATUS = b"\x01", b"\x03"
_NO_SHELL = (b"no such file", b"not found in", b"executable file")


@dataclass
class _Heard:
    output: bytearray = field(default_factory=bytearray)
    status: bytes = b""


async def look(client: Client, want: ProbeWant) -> ProbeSample:
    """A look that fails is a sample too: its `problem` says why."""
    began, heard = time.monotonic(), _Heard()
    try:
        async with asyncio.timeout(TIME_LIMIT):
            try:
                await _exec(client, want, heard)
            except ClusterError as error:
                # A want is served once, so a passing fault of the API server must not use it up.
                if heard.output or not (isinstance(error, Unreachable) or error.status >= 500):
                    raise
                await asyncio.sleep(_RETRY_SECONDS)
                await _exec(client, want, heard)
        problem = _ending(heard)
    except TimeoutError:
        problem = f"it gave no answer in {TIME_LIMIT:.0f} s"
    except ClusterError as error:
        problem = _refusal(error, want)
    took = round(time.monotonic() - began, 2)
    blank = ProbeSample(utcnow(), want.namespace, want.pod, want.pod_uid, want.reason, took, problem)
    return parse_output(bytes(heard.output), blank)


async def _exec(client: Client, want: ProbeWant, heard: _Heard) -> None:
    path = f"/api/v1/namespaces/{quote(want.namespace, safe='')}/pods/{quote(want.pod, safe='')}/exec"
    params = [("stdout", "true"), ("container", want.container), *(("command", word) for word in COMMAND)]
    received = 0
    async with client.websocket(path, params=params, protocols=["v4.channel.k8s.io"]) as socket:
        async for message in socket:
            if message.type is not aiohttp.WSMsgType.BINARY:
                return
            channel, data = message.data[:1], message.data[1:]
            if channel == _STDOUT:
                heard.output += data
            elif channel == _STATUS:
                heard.status = data
            if (received := received + len(message.data)) > MAX_OUTPUT:
                return


def _ending(heard: _Heard) -> str:
    """What the end of the stream says was wrong, in our own words: the runtime's may quote the job."""
    if len(heard.output) > MAX_OUTPUT // 2:
        return "it printed too much"
    if b"/bin/sh" in heard.status and any(words in heard.status.lower() for words in _NO_SHELL):
        return "its image has no /bin/sh"
    return "" if heard.output or b'"Success"' in heard.status else "the container runtime did not start the script"


def _refusal(error: ClusterError, want: ProbeWant) -> str:
    if isinstance(error, Forbidden):
        return f"the cluster refused it, and it needs `get` and `create` on pods/exec in namespace {want.namespace}"
    if isinstance(error, NotFound):
        return "the pod was gone"
    if error.status:
        return f"exec was answered with HTTP {error.status}; the container may have ended, or its node be out of reach"
    return "the API server could not be reached"
