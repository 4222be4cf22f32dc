"""What routes depend on: who asks, the store, and the job that the address names."""

import functools
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any

from fastapi import Depends, Path, Query, Request
from fastapi.responses import HTMLResponse

from dashboard.model.access import Viewer
from dashboard.model.report import Report
from dashboard.model.units import utcnow
from dashboard.settings.web import WebSettings
from dashboard.store.results import CollectorStatus
from dashboard.store.store import Store
from dashboard.web import links
from dashboard.web.access import CurrentViewer
from dashboard.web.render import render


def store_of(request: Request) -> Store:
    store: Store = request.app.state.store
    return store


@dataclass(frozen=True)
class Context:
    request: Request
    viewer: Viewer
    store: Store

    def url(self, path: str, /, **query: links.Value) -> str:
        return links.url(self.request, path, **query)

    def public_root(self) -> str:
        """Where links that leave the page start."""
        settings: WebSettings = self.request.app.state.settings
        if settings.public_url:
            return settings.base_url
        return f"{self.request.url.scheme}://{self.request.url.netloc}{links.root_path(self.request)}"

    @functools.cached_property
    def collector(self) -> CollectorStatus:
        return self.store.status(self.viewer)

    @functools.cached_property
    def now(self) -> datetime:
        return self.collector.clock or utcnow()

    def page(self, template: str, /, **values: Any) -> HTMLResponse:
        return render(self.request, template, viewer=self.viewer, collector=self.collector, now=self.now, **values)


async def _context(request: Request, viewer: CurrentViewer) -> Context:
    return Context(request, viewer, store_of(request))


Ctx = Annotated[Context, Depends(_context)]


def _named_job(
    ctx: Ctx,
    namespace: Annotated[str, Path(description="The job's namespace.")],
    name: Annotated[str, Path(description="The job's name.")],
    uid: Annotated[str | None, Query(description="Which job of that name. The default is the newest.")] = None,
) -> Report:
    with ctx.store.database.snapshot():
        _ = ctx.collector  # Each page shows it, and here it takes no transaction of its own.
        return ctx.store.jobs.report(ctx.viewer, namespace, name, uid)


NamedJob = Annotated[Report, Depends(_named_job)]
