"""Wires sources, monitor, store and web application into a server."""

import asyncio
import gc
import logging
import socket
import sys
import tempfile
from collections.abc import Callable, Coroutine
from contextlib import AsyncExitStack
from dataclasses import dataclass, field, replace
from typing import Any

import uvloop

from dashboard.diagnosis.tracker import Tracker
from dashboard.model.source import Source
from dashboard.monitor.clock import Clock, Recording
from dashboard.monitor.election import collect_when_elected
from dashboard.monitor.good_runs import GoodRunSource
from dashboard.monitor.monitor import Setup, collect
from dashboard.monitor.probes import pass_on_probe_requests
from dashboard.monitor.tasks import together
from dashboard.notify.audience import Audience
from dashboard.notify.dispatch import RetryPolicy
from dashboard.notify.notification import ServerInfo
from dashboard.notify.notifier import Notifier, make_notifier
from dashboard.notify.routes import load_routes
from dashboard.server.histories import ClusterGuard, default_database
from dashboard.server.http import listen, serve_http, until_signalled
from dashboard.server.local_token import issued_token
from dashboard.server.logs import set_up_logging
from dashboard.settings.access import AccessSettings
from dashboard.settings.cluster import ClusterSettings
from dashboard.settings.diagnosis import DiagnosisSettings
from dashboard.settings.inside import InsideSettings
from dashboard.settings.notify import NotifySettings
from dashboard.settings.store import LoggingSettings, StoreSettings
from dashboard.settings.web import WebSettings
from dashboard.sources.cluster.client import Client
from dashboard.sources.cluster.lease import Lease
from dashboard.sources.cluster.source import ClusterSource
from dashboard.sources.metrics.source import MetricsSource
from dashboard.sources.probe.source import ProbeSource
from dashboard.store.changes import relay
from dashboard.store.results import CollectorStatus, Mode
from dashboard.store.retention import Retention
from dashboard.store.store import Store, open_store
from dashboard.web.access import check_access, install_access
from dashboard.web.access.followers import FollowerRights
from dashboard.web.app import create_app

log = logging.getLogger(__name__)

Work = Callable[[Store, Client, "Settings"], Coroutine[Any, Any, None]]


@dataclass(frozen=True)
class Settings:
    web: WebSettings = field(default_factory=WebSettings)
    access: AccessSettings = field(default_factory=AccessSettings)
    cluster: ClusterSettings = field(default_factory=ClusterSettings)
    diagnosis: DiagnosisSettings = field(default_factory=DiagnosisSettings)
    inside: InsideSettings = field(default_factory=InsideSettings)
    notify: NotifySettings = field(default_factory=NotifySettings)
    store: StoreSettings = field(default_factory=StoreSettings)
    logging: LoggingSettings = field(default_factory=LoggingSettings)


def serve_cluster(settings: Settings) -> None:
    """Until SIGTERM or Ctrl-C."""
    audience = Audience(load_routes(settings.notify), settings.notify.owner_label)

    async def work(store: Store, client: Client, settings: Settings) -> None:
        shared = store.database.file is None
        guard = ClusterGuard(store, client, adopt=settings.store.adopt_database)
        lease = Lease(client, settings.store.lease_name) if shared and settings.store.lease else None
        collecting = collect_when_elected(store, lease, lambda: _watch(store, client, settings, audience, guard))
        await together(collecting, *([relay(store.database, store.changes)] if shared else []))

    _serve(settings, settings.store.database, work, audience, load_first=False)


def serve_recording(
    source: Source, settings: Settings, *, mode: Mode, label: str = "", recording: Recording | None = None
) -> None:
    """Over a temporary database, so that it never mixes with real history. A `recording` stops the clock."""
    audience = Audience(load_routes(settings.notify), settings.notify.owner_label)

    async def work(store: Store, client: Client, settings: Settings) -> None:
        notifier = _notifier(store, client, settings, audience, replay=True)
        status, chores = CollectorStatus(mode=mode, label=label), [notifier.dispatcher.run]
        setup = Setup([source], settings.diagnosis, status, Clock(recording), chores=chores)
        await collect(store, notifier.recorder(store, settings.store.log_lines), setup)

    with tempfile.TemporaryDirectory(prefix="rankwatch-") as folder:
        _serve(settings, f"sqlite:///{folder}/{mode}.db", work, audience, load_first=True)


async def _watch(store: Store, client: Client, settings: Settings, audience: Audience, guard: ClusterGuard) -> None:
    """One term as the collector of a live cluster."""
    notifier = await asyncio.to_thread(_notifier, store, client, settings, audience, replay=False)
    inside, recorder = settings.inside, notifier.recorder(store, settings.store.log_lines)
    sources: list[Source] = [
        ClusterSource(client, namespaces=settings.cluster.namespace, admit=guard.admit),
        MetricsSource(client, inside),
    ]
    chores = [Retention(store, settings.store).run, notifier.dispatcher.run]
    sources.append(GoodRunSource(store))
    if inside.probe:
        sources.append(probe := ProbeSource(client))
        chores.append(lambda: pass_on_probe_requests(store, recorder, probe.request))
    status = CollectorStatus(
        probe=inside.probe,
        metrics=inside.metrics_api or bool(inside.prometheus_url),
        followed_pods=settings.diagnosis.followed_pods,
    )
    await collect(store, recorder, Setup(sources, settings.diagnosis, status, chores=chores))


def _notifier(store: Store, client: Client, settings: Settings, audience: Audience, *, replay: bool) -> Notifier:
    server = ServerInfo(settings.web.base_url, settings.notify.owner_label, replay)
    rights = FollowerRights(settings.access, client)
    return make_notifier(store, client, audience, rights, server, settings.notify.notify_after, RetryPolicy())


def _serve(settings: Settings, database: str, work: Work, audience: Audience, *, load_first: bool) -> None:
    set_up_logging(settings.logging)
    check_access(settings.access, settings.web)
    Tracker(settings.diagnosis)  # A replica that is not the collector yet must refuse bad signatures too.
    database = database or f"sqlite:///{uvloop.run(default_database(settings.cluster))}"
    with (
        listen(settings.web.host, settings.web.port) as listener,
        open_store(database, settings.store.backup_dir, settings.notify.owner_label) as store,
    ):
        web = settings.web.model_copy(update={"port": listener.getsockname()[1]})
        _tune_interpreter()
        uvloop.run(until_signalled(_run(replace(settings, web=web), store, listener, work, audience, load_first)))
    log.info("Stopped.")


async def _run(
    settings: Settings, store: Store, listener: socket.socket, work: Work, audience: Audience, load_first: bool
) -> None:
    async with AsyncExitStack() as stack:
        client = await stack.enter_async_context(Client(settings.cluster))
        if not load_first and not settings.store.adopt_database:
            await ClusterGuard(store, client, adopt=False).refuse_early(settings.cluster)
        token = stack.enter_context(issued_token(settings.web.port)) if settings.access.auth == "local" else ""
        app = create_app(store, settings.web, audience)
        install_access(
            app, settings.access, settings.web, cluster=client, job_kinds=store.jobs.kinds, local_token=token
        )

        async def serve() -> None:
            while load_first and not store.trouble and not await asyncio.to_thread(store.ready):
                await asyncio.sleep(0.05)
            _announce(settings.web, token, None if load_first else store)
            await serve_http(app, listener, store.changes.end)

        await together(serve(), work(store, client, settings))


def _announce(web: WebSettings, token: str, kept_in: Store | None) -> None:
    local = WebSettings(host=web.host, port=web.port).base_url
    facts = {"address": local, **({"database": str(kept_in.database)} if kept_in else {})}
    announcer = log.getChild("address")
    announcer.setLevel(logging.INFO if token else logging.NOTSET)  # The way in is printed at any --log-level.
    announcer.info("Open %s/%s", web.base_url, f"?token={token}" if token else "", extra=facts)


def _tune_interpreter() -> None:
    # SQLite lets go of the interpreter's lock at every row, and by default waits up to 5 ms to have it back.
    sys.setswitchinterval(0.0005)
    # What has been imported stays, so no collection of garbage need look at it.
    gc.freeze()
