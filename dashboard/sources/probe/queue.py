"""Which look comes next. Each want is served once, urgent ones first, and no pod is looked into too often."""

from collections import OrderedDict
from collections.abc import Iterable

from dashboard.model.samples import ProbeWant

MAX_WAITING = 20_000
MAX_REMEMBERED = 50_000
REST_SECONDS = 3.0
"""Between two looks into one pod. It also keeps the two looks that a hang needs apart."""


class LookQueue:
    def __init__(self) -> None:
        self._urgent: dict[ProbeWant, None] = {}
        self._routine: dict[ProbeWant, None] = {}
        self._by_owner: dict[str, set[ProbeWant]] = {}
        self._served: OrderedDict[ProbeWant, None] = OrderedDict()
        self._open: set[str] = set()
        self._rests_until: OrderedDict[str, float] = OrderedDict()

    def __len__(self) -> int:
        return len(self._urgent) + len(self._routine)

    def add(self, wants: Iterable[ProbeWant]) -> None:
        for want in wants:
            line = self._urgent if want.urgent else self._routine
            if want not in self._served and len(line) < MAX_WAITING:
                line[want] = None

    def replace(self, owner: str, wants: Iterable[ProbeWant]) -> None:
        """Withdraw what this owner no longer wants. The rest keep their place in line."""
        wanted = list(wants)
        for want in self._by_owner.pop(owner, set()).difference(wanted):
            (self._urgent if want.urgent else self._routine).pop(want, None)
        if wanted:
            self._by_owner[owner] = set(wanted)
            self.add(wanted)

    def take(self, now: float, *, only_urgent: bool = False) -> ProbeWant | None:
        """The next want whose pod is free. Call `finish` after the look."""
        while self._rests_until and next(iter(self._rests_until.values())) <= now:
            self._rests_until.popitem(last=False)
        for line in (self._urgent,) if only_urgent else (self._urgent, self._routine):
            for want in line:
                if want.pod_uid not in self._open and (want.urgent or want.pod_uid not in self._rests_until):
                    del line[want]
                    self._open.add(want.pod_uid)
                    self._served[want] = None
                    if len(self._served) > MAX_REMEMBERED:
                        self._served.popitem(last=False)
                    return want
        return None

    def finish(self, want: ProbeWant, now: float) -> None:
        self._open.discard(want.pod_uid)
        self._rests_until.pop(want.pod_uid, None)
        self._rests_until[want.pod_uid] = now + REST_SECONDS
