"""Puts the parts together for one term as the collector."""

from collections.abc import Sequence
from dataclasses import dataclass

from dashboard.model.access import UNRESTRICTED
from dashboard.model.units import utcnow
from dashboard.notify.dispatch import Dispatcher, Pace
from dashboard.notify.events import EventWriter
from dashboard.notify.intake import Intake
from dashboard.notify.letter import Letterhead
from dashboard.notify.routes import Route
from dashboard.notify.sender import Sender
from dashboard.notify.webhook import Webhook
from dashboard.sources.cluster.client import Client
from dashboard.store.store import Store


@dataclass(frozen=True)
class Notifier:
    """Give `intake` to the recorder as a hook, and run `dispatcher` as a chore."""

    intake: Intake
    dispatcher: Dispatcher


def make_notifier(
    store: Store, client: Client, routes: Sequence[Route], head: Letterhead, settle: float, pace: Pace
) -> Notifier:
    """Call it before the database is claimed, while the heartbeat is still that of the collector before."""

    def sender(route: Route) -> Sender:
        return EventWriter(client, pace.timeout) if route.format == "event" else Webhook(route, pace.timeout)

    watched_since = None if head.replay else store.status(UNRESTRICTED).heartbeat or utcnow()
    senders = {route.name: (route, sender(route)) for route in routes}
    return Notifier(Intake(routes, settle, watched_since), Dispatcher(store, senders, head, pace))
