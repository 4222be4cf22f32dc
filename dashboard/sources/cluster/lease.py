"""Elects one of several replicas by a Kubernetes Lease."""

import asyncio
import contextlib
import logging
import math
import secrets
import socket
import time
from collections.abc import Callable, Coroutine
from typing import Any

import msgspec

from dashboard.model.units import parse_time, utcnow
from dashboard.sources.cluster.client import Client
from dashboard.sources.cluster.errors import ClusterError, Conflict, NotFound

log = logging.getLogger(__name__)
Record = dict[str, Any]


class Lease:
    """Expiry is judged by how long the record has stood unchanged on this machine's clock, never by the times in it."""

    def __init__(
        self,
        client: Client,
        name: str,
        namespace: str | None = None,
        *,
        duration: float = 15,
        renew_within: float = 10,
        retry: float = 2,
    ) -> None:
        self.identity = f"{socket.gethostname()}_{secrets.token_hex(4)}"
        self.problem = ""
        """Why the Lease cannot be read or written, while it cannot."""
        self._client, self._name, self._namespace = client, name, namespace
        self._duration, self._renew_within, self._retry = duration, renew_within, retry
        self._seen: object = None
        self._seen_at = 0.0

    async def lead(self, work: Callable[[int], Coroutine[Any, Any, None]]) -> None:
        """Run `work(epoch)` whenever this replica holds the Lease, and cancel it when the Lease is lost.

        Ends when `work` returns or raises, or when cancelled, and then frees the Lease for the next replica.
        A holder that was paused may act once more before it learns of its loss, so writes must check the epoch:
        a 64-bit number that is higher for every later holder.
        """
        try:
            while True:
                record, taken_at = await self._acquire()
                log.info("Took the Lease %s as %s", self._name, self.identity)
                working = asyncio.create_task(work(_epoch(record)))
                holding = asyncio.create_task(self._hold(_epoch(record), taken_at))
                try:
                    done, _ = await asyncio.wait((working, holding), return_when=asyncio.FIRST_COMPLETED)
                finally:
                    working.cancel()
                    holding.cancel()
                    await asyncio.gather(working, holding, return_exceptions=True)
                if working in done:
                    return working.result()
                holding.result()
                log.warning("Lost the Lease %s", self._name)
        finally:
            await self._release()

    async def _acquire(self) -> tuple[Record, float]:
        while True:
            began = time.monotonic()
            try:
                taken = await self._take()
                self.problem = ""
                if taken:
                    return taken, began
            except Conflict:
                pass  # Another replica was quicker.
            except ClusterError as error:
                self._note(error)
            await asyncio.sleep(self._retry)

    async def _take(self) -> Record | None:
        now = _now()
        claim = {"holderIdentity": self.identity, "acquireTime": now, "renewTime": now}
        spec = {**claim, "leaseDurationSeconds": math.ceil(self._duration)}
        try:
            record = await self._read()
        except NotFound:
            return await self._write("POST", "", {"metadata": {"name": self._name}, "spec": spec})
        held = record.get("spec", {})
        if held != self._seen:
            self._seen, self._seen_at = held, time.monotonic()
        expired = time.monotonic() - self._seen_at >= held.get("leaseDurationSeconds", self._duration)
        if held.get("holderIdentity", "") not in ("", self.identity) and not expired:
            return None
        return await self._replace(record, {**spec, "leaseTransitions": held.get("leaseTransitions", 0) + 1})

    async def _hold(self, epoch: int, renewed_at: float) -> None:
        """Renew until the Lease is someone else's, or could not be renewed in time."""
        with contextlib.suppress(TimeoutError, NotFound):
            while True:
                async with asyncio.timeout(renewed_at + self._renew_within - time.monotonic()):
                    await asyncio.sleep(self._retry)
                    began = time.monotonic()
                    try:
                        record = await self._read()
                        if not self._is_mine(record) or _epoch(record) != epoch:
                            return
                        await self._replace(record, {"renewTime": _now()})
                        renewed_at, self.problem = began, ""
                    except NotFound:
                        raise
                    except ClusterError as error:
                        self._note(error)

    async def _release(self) -> None:
        # If this fails, the Lease expires by itself.
        with contextlib.suppress(ClusterError, TimeoutError):
            async with asyncio.timeout(self._duration / 3):
                if self._is_mine(record := await self._read()):
                    await self._replace(record, {"holderIdentity": ""})

    def _is_mine(self, record: Record) -> bool:
        return bool(record.get("spec", {}).get("holderIdentity") == self.identity)

    def _note(self, error: ClusterError) -> None:
        if str(error) != self.problem:
            log.warning("Cannot use the Lease %s. %s", self._name, error)
        self.problem = str(error)

    async def _leases(self) -> str:
        namespace = self._namespace or await self._client.default_namespace()
        return f"/apis/coordination.k8s.io/v1/namespaces/{namespace}/leases"

    async def _read(self) -> Record:
        return await self._client.get(f"{await self._leases()}/{self._name}", Record, timeout=self._renew_within / 2)

    async def _replace(self, record: Record, changes: Record) -> Record:
        """The record carries its resourceVersion, so of two replicas that write at once, one gets a conflict."""
        return await self._write("PUT", f"/{self._name}", {**record, "spec": {**record.get("spec", {}), **changes}})

    async def _write(self, method: str, suffix: str, record: Record) -> Record:
        path = await self._leases() + suffix
        answer = await self._client.request(method, path, body=record, timeout=self._renew_within / 2)
        return msgspec.json.decode(answer, type=Record)


def _now() -> str:
    return utcnow().strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def _epoch(record: Record) -> int:
    """The count of takeovers starts again if the Lease is deleted, so its creation time goes in front."""
    created = int(parse_time(record["metadata"]["creationTimestamp"]).timestamp())
    return created * 1_000_000 + int(record["spec"].get("leaseTransitions", 0))
