"""Who may read which part of a report.

A sentence can embed log text or another tenant's job name. Such a part is wrapped in Unicode noncharacters together
with the right that it needs and the words to show instead. `for_viewer` resolves every part.
"""

import re
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from dashboard.model.report import Evidence, Note, Overview, Report, Verdict

_OPEN, _SPLIT, _CLOSE = "\ufdd0", "\ufdd1", "\ufdd2"
_MARKS = re.compile(f"[{_OPEN}{_SPLIT}{_CLOSE}]")
_FIELD = f"([^{_OPEN}{_SPLIT}{_CLOSE}]*)"
_PART = re.compile(f"{_OPEN}{_FIELD}{_SPLIT}{_FIELD}{_SPLIT}{_FIELD}{_CLOSE}")
HIDDEN_LOG = "[log text hidden]"

AnyReport = TypeVar("AnyReport", bound=Overview)


class Viewer(msgspec.Struct, frozen=True):
    """The namespaces in which someone may see jobs, and may read logs. None means all of them."""

    name: str = ""
    jobs: frozenset[str] | None = frozenset()
    logs: frozenset[str] | None = frozenset()
    kinds: frozenset[tuple[str, str]] = frozenset()
    """Namespace and kind, for namespaces outside `jobs` where only some kinds of job may be seen."""

    def sees(self, namespace: str) -> bool:
        return self.jobs is None or namespace in self.jobs

    def sees_job(self, namespace: str, kind: str) -> bool:
        return self.sees(namespace) or (namespace, kind) in self.kinds

    def reads_logs(self, namespace: str) -> bool:
        sees_some = self.sees(namespace) or any(namespace == space for space, _ in self.kinds)
        return sees_some and (self.logs is None or namespace in self.logs)


UNRESTRICTED = Viewer(jobs=None, logs=None)


def _part(namespace: str, text: str, instead: str) -> str:
    return _OPEN + _SPLIT.join(_MARKS.sub("", field) for field in (namespace, text, instead)) + _CLOSE


def from_log(text: str, instead: str = HIDDEN_LOG) -> str:
    """Text from the job's own logs or from inside its pods."""
    return _part("", text, instead)


def from_namespace(namespace: str, text: str, instead: str) -> str:
    """Text that only those who may see jobs in that namespace may read."""
    return _part(namespace or "-", text, instead)


def text_for(text: str, viewer: Viewer, namespace: str) -> str:
    """One sentence of a job in `namespace`, as this viewer may read it."""

    def choose(part: re.Match[str]) -> str:
        allowed = viewer.sees(part[1]) if part[1] else viewer.reads_logs(namespace)
        return part[2] if allowed else part[3]

    return _MARKS.sub("", _PART.sub(choose, text))


def verdict_for(verdict: Verdict, viewer: Viewer, namespace: str) -> Verdict:
    def shown(item: Evidence) -> Evidence:
        quote = item.quote and text_for(item.quote, viewer, namespace)
        if item.kind == "log" and not viewer.reads_logs(namespace):
            quote = HIDDEN_LOG
        return replace(item, quote=quote, text=item.text and text_for(item.text, viewer, namespace))

    return replace(
        verdict,
        summary=text_for(verdict.summary, viewer, namespace),
        advice=[text_for(line, viewer, namespace) for line in verdict.advice],
        evidence=[shown(item) for item in verdict.evidence],
    )


def for_viewer(report: AnyReport, viewer: Viewer) -> AnyReport:
    """The report in plain text, without what this viewer may not read."""
    space = report.namespace
    shown = replace(
        report,
        verdict=report.verdict and verdict_for(report.verdict, viewer, space),
        notes=[Note(note.id, text_for(note.text, viewer, space)) for note in report.notes],
    )
    if isinstance(shown, Report):
        shown.attempts = [
            replace(attempt, verdict=attempt.verdict and verdict_for(attempt.verdict, viewer, space))
            for attempt in shown.attempts
        ]
    return shown
