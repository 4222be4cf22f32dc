"""The rows of `kubectl get pods`, `kubectl get events` and describe's events. Their headers may be missing."""

import re
from dataclasses import dataclass

from dashboard.model.units import parse_duration

_AGE = r"(?:(?:\d{1,4}[smhdy]){1,3}|<unknown>|<invalid>)"
_NAME = r"[a-z0-9][a-z0-9.-]{0,252}"
_NAMESPACE = r"^[ \t]{0,8}(?:(?P<namespace>[a-z0-9][a-z0-9-]{0,62})[ \t]+)?"
_REPEATS = rf"(?P<last>{_AGE})(?: \(x(?P<count>\d{{1,9}}) over (?P<first>{_AGE})\))?"
_KIND = r"(?P<type>Normal|Warning)[ \t]+(?P<reason>[A-Z][\w-]{0,127})[ \t]+"
POD_ROW = re.compile(
    rf"{_NAMESPACE}(?:pod/)?(?P<name>{_NAME})[ \t]+(?P<ready>\d\d?)/(?P<of>\d\d?)[ \t]+"
    r"(?P<status>[A-Z][\w:/.-]{1,80})"
    rf"[ \t]+(?P<restarts>\d{{1,6}})(?: \((?P<ago>{_AGE}) ago\))?[ \t]+(?P<age>{_AGE})"
    rf"(?:[ \t]+(?P<ip><none>|[\da-f]*[.:][\da-f.:]+)[ \t]+(?P<node><none>|{_NAME}))?(?!\S)",
    re.MULTILINE,
)
LISTED_EVENT = re.compile(
    rf"{_NAMESPACE}{_REPEATS}[ \t]+{_KIND}(?P<kind>[A-Za-z.]{{1,63}})/(?P<name>{_NAME})[ \t]+"
    r"(?:spec\.\w+\{[\w-]+\}[ \t]+)?(?P<message>\S.*)",
    re.MULTILINE,
)
DESCRIBED_EVENT = re.compile(
    rf"^[ \t]{{0,8}}{_KIND}{_REPEATS}[ \t]+(?:[a-z][\w./-]{{0,127}}(?:, [\w.-]{{1,253}})?[ \t]+)?(?P<message>\S.*)",
    re.MULTILINE,
)
HEADER = re.compile(
    r"\s*(?:(?:NAME|NAMESPACE|LAST SEEN)(?:\s+[A-Z(][A-Z()/_-]*)+|Type\s+Reason\s+Age\b.*|Events:.*)\s*$"
)
_KINDS = {"mpijob": "MPIJob", "trainjob": "TrainJob", "podgroup": "PodGroup", "jobset": "JobSet"}


@dataclass(frozen=True)
class PodRow:
    """Ages are in seconds."""

    namespace: str
    name: str
    ready: bool
    status: str
    restarts: int
    restarted: float | None
    age: float | None
    node: str


@dataclass(frozen=True)
class EventRow:
    namespace: str
    kind: str
    name: str
    """Empty if the paste does not say what the event is about."""
    type: str
    reason: str
    message: str
    count: int
    first: float | None
    last: float | None


def _seconds(age: str | None) -> float | None:
    try:
        return parse_duration(age) if age else None
    except ValueError:
        return None


def kind_named(word: str) -> str:
    """`pods`, `po` and `mpijob.kubeflow.org` as the API spells their kinds."""
    word = word.lower().partition(".")[0].removesuffix("s")
    return {"po": "Pod", "no": "Node", **_KINDS}.get(word, word.capitalize())


def pod_row(line: str, namespace: str) -> PodRow | None:
    if not (row := POD_ROW.match(line)):
        return None
    return PodRow(
        namespace=row["namespace"] or namespace,
        name=row["name"],
        ready=row["ready"] == row["of"],
        status=row["status"],
        restarts=int(row["restarts"]),
        restarted=_seconds(row["ago"]),
        age=_seconds(row["age"]),
        node=(row["node"] or "").replace("<none>", ""),
    )


def event_row(line: str, namespace: str, kind: str, name: str) -> EventRow | None:
    """The arguments say what a row of `describe` is about; a row of `get events` says so itself."""
    if row := LISTED_EVENT.match(line):
        namespace, kind, name = row["namespace"] or namespace, kind_named(row["kind"]), row["name"]
    elif not (row := DESCRIBED_EVENT.match(line)):
        return None
    last = _seconds(row["last"])
    first, count = _seconds(row["first"]) or last, int(row["count"] or 1)
    return EventRow(namespace, kind, name, row["type"], row["reason"], row["message"].rstrip(), count, first, last)
