"""Addresses. Each starts with the request's root path, so that rankwatch works below any sub-path."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import quote, urlencode

from fastapi import Request

from dashboard.model.report import Evidence, Overview

Value = str | int | Sequence[str] | None


def root_path(request: Request) -> str:
    root: str = request.scope.get("root_path", "")
    return root


def route_path(request: Request) -> str:
    path: str = request.scope["path"]
    return path.removeprefix(root_path(request))


def with_query(path: str, /, **query: Value) -> str:
    """Parameters that are None or empty are left out."""
    encoded = urlencode({name: value for name, value in query.items() if value not in (None, "")}, doseq=True)
    return f"{path}?{encoded}" if encoded else path


def url(request: Request, path: str, /, **query: Value) -> str:
    return with_query(root_path(request) + path, **query)


@dataclass(frozen=True)
class JobLinks:
    """The addresses of one job. They carry its UID, since names come back."""

    root: str
    job: Overview
    _logs: dict[str, str] = field(default_factory=dict)
    """By stream. A page has hundreds of links into one."""

    def page(self, tail: str = "", /, **query: Value) -> str:
        return self._below("/jobs", tail, query)

    def api(self, tail: str = "", /, **query: Value) -> str:
        return self._below("/api/v1/jobs", tail, query)

    def rank(self, rank: int, attempt: int | None = None) -> str:
        return self.page(f"/ranks/{rank}", attempt=attempt)

    def line(self, stream: str, number: int) -> str:
        if stream not in self._logs:
            self._logs[stream] = self.page("/logs", stream=stream)
        return f"{self._logs[stream]}&line={number}#here"

    def event(self, uid: str) -> str:
        return self.page("/events", event=uid) + "#here"

    def evidence(self, item: Evidence) -> str:
        """Where the evidence can be seen in its context."""
        if item.stream and item.line:
            return self.line(item.stream, item.line)
        if item.event_uid:
            return self.event(item.event_uid)
        pod = item.source if item.source != self.job.name else ""
        if item.kind == "status" and pod:
            return self.page("/pods", q=pod)
        if item.kind in ("status", "spec"):
            return self.page("/manifest", field=item.field, pod=pod) + "#here"
        if item.kind == "metric":
            return self.page() + "#inside"
        return self.page("/events" if item.kind == "event" else "/logs")

    def _below(self, top: str, tail: str, query: dict[str, Value]) -> str:
        return with_query(f"{self.root}{top}/{self._names}{tail}", uid=self.job.uid, **query)

    @cached_property
    def _names(self) -> str:
        return "/".join(quote(name, safe="") for name in (self.job.namespace, self.job.name))
