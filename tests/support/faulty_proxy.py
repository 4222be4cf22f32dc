"""Stands before a real API server and fails in the ways that it cannot be asked to. It passes no websockets."""

import contextlib
import json
import re
import socket
import threading
import time
from dataclasses import dataclass

import httpx

from tests.support.tls_server import serve_tls

_JSON = ("Content-Type", "application/json")
_PASSED_UP = ("authorization", "accept", "content-type", "user-agent")


@dataclass
class Fault:
    pattern: str
    status: int
    body: bytes
    headers: tuple
    left: float
    """How many more requests get it. Set it to 0 to end the fault."""


class FaultyProxy:
    """A context manager. `kubeconfig` leads through it, with the admin's token or the one given."""

    def __init__(self, cluster, token=None):
        self._cluster, self._token = cluster, token
        self.requests = []
        """The monotonic time, method and path with query of every request."""
        self.down = False
        """While true, every request's connection is closed with no answer."""
        self._faults = []
        self._open = {}
        self._frozen = set()
        self._lock = threading.Lock()

    def __enter__(self):
        with contextlib.ExitStack() as stack:
            port, self.authority = stack.enter_context(serve_tls(self._answer))
            self.server = f"https://127.0.0.1:{port}"
            user = {"token": self._token} if self._token else None
            self.kubeconfig = self._cluster.kubeconfig_with(user=user, server=self.server, authority=self.authority)
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_):
        self.down = True
        self.cut()
        self._cleanup.close()

    def refuse(self, pattern, status, *, times=1, retry_after=None):
        """Answer requests whose path and query match with this status."""
        headers = (_JSON, *([("Retry-After", str(retry_after))] if retry_after is not None else []))
        self._faults.append(fault := Fault(pattern, status, json.dumps(_status(status)).encode(), headers, times))
        return fault

    def expire_watch(self, pattern):
        """The next matching watch gets a 200 that holds a 410. `cut` brings that watch on."""
        body = json.dumps({"type": "ERROR", "object": _status(410)}).encode() + b"\n"
        self._faults.append(fault := Fault(f"(?=.*watch=){pattern}", 200, body, (_JSON,), 1))
        return fault

    def cut(self, pattern=""):
        """Break the connections of matching answers that are under way."""
        for exchange in self._matching(pattern):
            with contextlib.suppress(OSError):
                socket.socket.shutdown(exchange.connection, socket.SHUT_RDWR)

    def freeze(self, pattern=""):
        """Leave those connections open, but never pass another byte. New requests work. Returns how many there were."""
        self._frozen.update(frozen := self._matching(pattern))
        return len(frozen)

    def _matching(self, pattern):
        return [exchange for exchange, path in self._open.copy().items() if re.search(pattern, path)]

    def _answer(self, exchange):
        self._open[exchange] = exchange.path  # First, so that a request either finds `down` set or is there to be cut.
        try:
            self._pass_on(exchange)
        finally:
            del self._open[exchange]

    def _pass_on(self, exchange):
        body = exchange.rfile.read(int(exchange.headers.get("Content-Length", 0)))
        self.requests.append((time.monotonic(), exchange.command, exchange.path))
        if self.down:
            raise ConnectionAbortedError
        with self._lock:
            fault = next((f for f in self._faults if f.left > 0 and re.search(f.pattern, exchange.path)), None)
            if fault:
                fault.left -= 1
        if fault:
            exchange.reply(fault.status, [fault.body], fault.headers)
            return
        headers = {name: value for name, value in exchange.headers.items() if name.lower() in _PASSED_UP}
        # Only this thread may close the connection. If another did, this one would go on reading from its number,
        # which by then belongs to some later test's socket.
        upstream = httpx.Client(base_url=self._cluster.server, verify=self._cluster.tls, timeout=None, trust_env=False)
        try:
            with upstream, upstream.stream(exchange.command, exchange.path, headers=headers, content=body) as answer:
                passed = [
                    (name, answer.headers[name]) for name in ("Content-Type", "Retry-After") if name in answer.headers
                ]
                exchange.reply(answer.status_code, self._unless_frozen(exchange, answer.iter_bytes()), passed)
        except httpx.TransportError as error:
            raise ConnectionAbortedError from error

    def _unless_frozen(self, exchange, chunks):
        yield from (chunk for chunk in chunks if exchange not in self._frozen)
        if exchange in self._frozen:
            exchange.rfile.read()  # Until the client gives up.
            raise ConnectionAbortedError


def _status(code):
    return {"kind": "Status", "apiVersion": "v1", "status": "Failure", "code": code, "message": "made to fail"}
