"""What a log's file name, line prefix or command says about where it came from."""

import re
from dataclasses import dataclass
from pathlib import PurePath

_NODE_SIDE = re.compile(r"(?:^|/)([a-z0-9-]+)_([a-z0-9.-]+)_([0-9a-f-]{32,36})/([a-z0-9-]+)/(\d{1,6})\.log[^/]*$")
_NODE_LINK = re.compile(r"([a-z0-9.-]+)_([a-z0-9-]+)_([a-z0-9-]+)-[0-9a-f]{64}\.log")
_SUFFIXES = re.compile(r"(\.(log|txt|out|gz|\d{1,2}))+$", re.IGNORECASE)
_PREVIOUS = re.compile(r"(?:^|[._-])prev(?:ious)?(?=\.|$)")


@dataclass(frozen=True)
class Origin:
    pod: str = ""
    """Only a guess unless `stated`: a file may have any name."""
    container: str = ""
    namespace: str = ""
    stated: bool = False
    previous: bool = False
    restart: int | None = None
    uid: str = ""
    runs_ago: int = 0
    """In a log of several runs: how many came after this one."""
    folders: tuple[str, ...] = ()


def origin_of(path: PurePath | None) -> Origin:
    if path is None:
        return Origin()
    if found := _NODE_SIDE.search(path.as_posix()):
        return Origin(found[2], found[4], found[1], stated=True, restart=int(found[5]), uid=found[3])
    if found := _NODE_LINK.match(path.name):
        return Origin(found[1], found[3], found[2], stated=True)
    stem, previous = _PREVIOUS.subn("", _SUFFIXES.sub("", path.name))
    pod, _, container = stem.partition(".")
    return Origin(pod, container, previous=bool(previous), folders=path.parent.parts)
