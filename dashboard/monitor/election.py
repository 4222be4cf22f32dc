"""Decides when this process is the collector."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from typing import Any

from dashboard.model.errors import UserError
from dashboard.monitor.tasks import together
from dashboard.sources.cluster.lease import Lease
from dashboard.store.errors import Fenced
from dashboard.store.store import Store

log = logging.getLogger(__name__)

_CLAIM_AGAIN_AFTER = 5


async def collect_when_elected(
    store: Store, lease: Lease | None, term: Callable[[], Coroutine[Any, Any, None]]
) -> None:
    """Run `term` whenever this replica holds the Lease; with none, at once."""
    if lease is None:
        try:
            return await term()
        except Fenced:
            raise UserError(
                "another rankwatch has begun to collect into this database; replicas need --lease"
            ) from None
    leading = False

    async def lead(_lease_epoch: int) -> None:
        # The database counts its own epochs: they stay in order when the Lease is renamed or the history is moved.
        nonlocal leading
        leading = True
        try:
            while True:
                try:
                    return await term()
                except Fenced:
                    # One of the two no longer holds the Lease, and will have learned so after this pause.
                    log.warning("Another replica has taken over the database.")
                    await asyncio.sleep(_CLAIM_AGAIN_AFTER)
        finally:
            leading = False

    async def explain_standing_by() -> None:
        while True:
            if not leading:
                store.set_trouble(lease.problem and f"This replica cannot stand for collector. {lease.problem}")
            await asyncio.sleep(1)

    return await together(lease.lead(lead), explain_standing_by())
