"""A stand-in kubelet that serves container logs through a real API server (see `bare_cluster`).

It runs nothing. `tests.support.mpijobs` tells it what each container does and prints.
"""

import contextlib
import itertools
import re
import threading
from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qsl, urlsplit

from tests.support.cluster import unique
from tests.support.tls_server import serve_tls

ROTATE_AT = 10 * 2**20
_STAMP = re.compile(rb"^\d{4}-\S+ ", re.MULTILINE)


class _File:
    def __init__(self):
        self.writes = []
        self.size = 0
        self.next = None


class RunLog:
    """The log of one run of a container. Any thread may write to it."""

    def __init__(self, clock):
        self._clock = clock
        self.running = True
        self.removed = False
        """The runtime has removed the container, so the kubelet answers 200 with an apology."""
        self._file = _File()
        self._mid_line = False
        self._changed = threading.Condition()

    def write(self, text, at=None):
        """All lines of one write carry one timestamp, as under CRI-O. Text with no final newline leaves a line open."""
        data = text.encode() if isinstance(text, str) else text
        stamp = (at or self._clock()).strftime("%Y-%m-%dT%H:%M:%S.%f000Z ").encode()
        with self._changed:
            stamped = (b"" if self._mid_line else stamp) + data[:-1].replace(b"\n", b"\n" + stamp) + data[-1:]
            self._mid_line = not data.endswith(b"\n")
            self._file.writes.append((stamp, stamped))
            self._file.size += len(stamped)
            if self._file.size > ROTATE_AT and not self._mid_line:
                self.rotate()
            self._changed.notify_all()

    def rotate(self):
        """Later requests see only what is written from here on. Open streams cross over."""
        with self._changed:
            self._file.next = _File()
            self._file = self._file.next

    def end(self):
        with self._changed:
            self.running = False
            self._changed.notify_all()

    def read(self, since, tail, follow):
        """The file is chosen now, so a rotation after the answer's headers hides nothing."""
        with self._changed:
            file, place = self._file, len(self._file.writes)
            writes = file.writes[-tail - 1 :] if tail is not None else file.writes[:]
        backlog = b"".join(data for stamp, data in writes if stamp >= since)
        if tail is not None:
            backlog = b"".join(re.findall(rb"[^\n]*\n|[^\n]+", backlog)[-tail:]) if tail else b""
            if tail == 1 and writes and b"\n" not in writes[-1][1] and not _STAMP.match(writes[-1][1]):
                backlog = b"".join(writes[-1])  # The runtime's last piece of an open line, under its own time.
        return itertools.chain([backlog], self._follow(file, place, since) if follow else ())

    def _follow(self, file, place, since):
        follow = True
        while follow:
            with self._changed:
                while place == len(file.writes) and not file.next and self.running:
                    self._changed.wait()
                writes, place = file.writes[place:], len(file.writes)
                if file.next:
                    file, place = file.next, 0
                else:
                    follow = self.running
            yield b"".join(data for stamp, data in writes if stamp >= since)


class Kubelet:
    """A context manager that registers a Ready node called `node`."""

    def __init__(self, cluster):
        self._cluster = cluster
        self.node = unique("node")
        self.requests = []
        """The pod's name and the query of every request for a log."""
        self.skew = timedelta()
        """How far the node's clock is ahead."""
        self.out_of_watchers = False
        """The node has no inotify instance left, so that the kubelet cannot follow a log."""
        self._runs = {}

    def clock(self):
        return datetime.now(UTC) + self.skew

    def __enter__(self):
        with contextlib.ExitStack() as stack:
            port, _ = stack.enter_context(serve_tls(self._answer))
            room = {"cpu": "1000", "memory": "4Ti", "pods": "100000", "nvidia.com/gpu": "8"}
            status = {
                "addresses": [{"type": "InternalIP", "address": "127.0.0.1"}],
                "daemonEndpoints": {"kubeletEndpoint": {"Port": port}},
                "conditions": [{"type": "Ready", "status": "True"}],
                "capacity": room,
                "allocatable": room,
            }
            self._cluster.call("POST", "/api/v1/nodes", {"metadata": {"name": self.node}, "status": status})
            stack.callback(self._cluster.delete, f"/api/v1/nodes/{self.node}")
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_):
        for runs in self._runs.values():
            for run in runs:
                run.end()
        self._cleanup.close()

    def start_run(self, namespace, pod, container, *, first=False):
        """The container's current run from now on. The one before is served as `previous`, unless this is `first`."""
        key = (namespace, pod, container)
        self._runs[key] = [*([] if first else self._runs.get(key, [])[-1:]), RunLog(self.clock)]
        return self._runs[key][-1]

    def _answer(self, exchange):
        url = urlsplit(exchange.path)
        key, query = tuple(url.path.split("/")[2:]), dict(parse_qsl(url.query))
        if not url.path.startswith("/containerLogs/"):
            return exchange.reply(404, [b"this kubelet serves only logs"])
        self.requests.append((key[1], query))
        runs, back = self._runs.get(key, []), 2 if query.get("previous") == "true" else 1
        if len(runs) < back:
            return exchange.reply(400, [f'container "{key[2]}" in pod "{key[1]}" has no such run'.encode()])
        if runs[-back].removed:
            return exchange.reply(200, [b"unable to retrieve container logs for containerd://0"])
        chunks = runs[-back].read(
            since=query.get("sinceTime", "").removesuffix("Z").encode(),
            tail=int(query["tailLines"]) if "tailLines" in query else None,
            follow=query.get("follow") == "true" and not self.out_of_watchers,
        )
        if query.get("follow") == "true" and self.out_of_watchers:
            chunks = [*chunks, b"failed to create fsnotify watcher: too many open files"]
        if query.get("timestamps") != "true":
            chunks = (_STAMP.sub(b"", chunk) for chunk in chunks)
        return exchange.reply(200, chunks, [("Content-Type", "text/plain")])
