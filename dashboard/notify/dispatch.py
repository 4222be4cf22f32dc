"""Empties the outbox. Each route has a task of its own, so that a receiver which stalls delays nobody else."""

import asyncio
import logging
import random
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import timedelta

from dashboard.model.units import utcnow
from dashboard.notify.letter import Letterhead, write_letter
from dashboard.notify.routes import EVENT, Route
from dashboard.notify.sender import NotDelivered, Sender
from dashboard.store.errors import Unavailable
from dashboard.store.outbox import Delivery, Outbox
from dashboard.store.store import Store

log = logging.getLogger(__name__)

_GIVE_UP_AFTER = timedelta(days=7)
_EVENTS_LIVE_FOR = timedelta(hours=1)
_EXPIRE_EVERY = 60


@dataclass(frozen=True)
class Pace:
    """In seconds."""

    look_every: float = 0.5
    timeout: float = 10
    first_retry: float = 2
    longest_retry: float = 300
    longest_pause: float = 30
    """Of a whole route whose receiver is down."""

    def back_off(self, failures: int, longest: float) -> float:
        return min(self.first_retry * 2.0 ** min(failures, 20), longest) * random.uniform(1, 1.25)


class Dispatcher:
    def __init__(self, store: Store, senders: Mapping[str, tuple[Route, Sender]], head: Letterhead, pace: Pace) -> None:
        self._store, self._senders, self._head, self._pace = store, senders, head, pace
        self._outbox = Outbox(store.database, store.findings)
        self._due = {name: asyncio.Event() for name in senders}

    async def run(self) -> None:
        async with asyncio.TaskGroup() as group:
            for route, sender in self._senders.values():
                group.create_task(self._serve(route, sender))
            await self._look_for_work()

    async def _look_for_work(self) -> None:
        expire_at = 0.0
        while True:
            try:
                if time.monotonic() >= expire_at:
                    expire_at = time.monotonic() + _EXPIRE_EVERY
                    await self._store.write(self._expire)
                for name in self._due.keys() & await asyncio.to_thread(self._outbox.routes_due, utcnow()):
                    self._due[name].set()
            except Unavailable:
                pass  # The monitor says so, and nothing in the outbox is lost.
            except Exception:
                log.exception("The outbox could not be read.")
            await asyncio.sleep(self._pace.look_every if self._due else _EXPIRE_EVERY)

    def _expire(self) -> None:
        now = utcnow()
        if count := self._outbox.expire(now - _GIVE_UP_AFTER) + self._outbox.expire(now - _EVENTS_LIVE_FOR, [EVENT]):
            log.error("Gave up on messages that could not be delivered.", extra={"messages": count})

    async def _serve(self, route: Route, sender: Sender) -> None:
        failures = 0
        while True:
            await self._due[route.name].wait()
            self._due[route.name].clear()
            try:
                while delivery := await self._store.write(self._outbox.take, route.name, utcnow()):
                    failure = await self._try(route, sender, delivery)
                    if failure and (failure.receiver_down or failure.retry_after):
                        pause = self._pace.back_off(failures, self._pace.longest_pause)
                        await asyncio.sleep(max(pause, failure.retry_after))
                    failures = failures + 1 if failure else 0
            except Unavailable:
                continue
            except Exception:
                log.exception("The outbox could not be read.", extra={"route": route.name})
                await asyncio.sleep(self._pace.longest_pause)

    async def _try(self, route: Route, sender: Sender, delivery: Delivery) -> NotDelivered | None:
        about = {"route": route.name, "job_uid": delivery.message.report.uid, "delivery": delivery.id}
        try:
            await sender.send(write_letter(delivery, route, self._head))
        except NotDelivered as error:
            failure = error
        except Exception as error:
            # No traceback, since an error from a library may quote the URL.
            failure = NotDelivered(f"it could not be written ({type(error).__name__})", receiver_down=False)
        else:
            await self._record(lambda: self._outbox.mark_sent(delivery))
            log.info("A message was delivered.", extra=about)
            return None
        wait = max(self._pace.back_off(delivery.tries, self._pace.longest_retry), failure.retry_after)
        await self._record(lambda: self._outbox.put_off(delivery, str(failure), utcnow() + timedelta(seconds=wait)))
        log.warning("A message will be tried again in %.0f s: %s.", wait, failure, extra=about)
        return failure

    async def _record(self, write: Callable[[], None]) -> None:
        """Whatever it takes: a delivery that is not written down would be repeated."""
        while True:
            try:
                return await asyncio.shield(self._store.write(write))
            except Unavailable:
                await asyncio.sleep(self._pace.first_retry)
