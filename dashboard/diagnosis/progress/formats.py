"""Loads and checks the formats of progress lines, and reads one line by them."""

import copy
import functools
import math
import re
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
import re2

from dashboard.diagnosis.patterns import compile_any, compile_pattern, compile_set, number_groups
from dashboard.logtext.decoding import decode
from dashboard.model.errors import UserError

BUILT_IN = Path(__file__).with_suffix(".toml")
PATTERN_ANNOTATION = "rankwatch/progress-pattern"
LONGEST_PATTERN = 1000
"""For the pattern in a job's annotation."""

Role = Literal["step", "other", "loss", "detail", "header", "saving", "saved", "resume", "end", "announce", "ignore"]
Trust = Literal["weak", "fair", "firm", "own"]

_COUNT = r"\d{1,3}(?:,\d{3})+|\d{1,15}"
_PARTS = {
    "number": r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|[-+]?(?i:nan|inf|infinity)\b",
    "count": _COUNT,
    "counter": rf"(?P<step>{_COUNT})(?:st|nd|rd|th)?(?:\s*(?:/|of)\s*(?P<total>{_COUNT}))?(?:$|[^\w.%]|\.(?:$|\D))",
    "bar": r"(?:(?:\d+%)?\|[^|]*\||\d+% )\s*(?P<step>\d+)/(?:(?P<total>\d+)|\?) \[(?P<elapsed>[\d:]+)"
    r"|(?P<step>\d+)it \[(?P<elapsed>[\d:]+)",
    "elsewhere": r"eval|evaluat(?:e|ing|ion)|val|valid|validat(?:e|ing|ion)|test|testing|predict(?:ing|ion)?|inference"
    r"|sanity|(?:down|up)?loading|fetching|generating|sampling|tokeniz\w+|compil\w+|autotun\w+|calibrat\w+|retry\w*",
}
"""What a pattern may name as `%{number}`."""
_CAPTURES = {"step", "total", "epoch", "epochs", "loss", "rate", "elapsed", "batch", "rank", "label"} | {
    f"{kind}{unit}seconds" for kind in ("", "own_", "wait_") for unit in ("", "milli")
}
_WITH_DETAILS = ("step", "loss")
_LARGEST = 1e15
_MOST_PLANS = 4096


class Format(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The fields are explained in docs/progress.md."""

    id: Annotated[str, msgspec.Meta(pattern="^[a-z0-9-]+$")]
    pattern: str
    hits: Annotated[tuple[str | dict[str, str | float], ...], msgspec.Meta(min_length=1)]
    misses: tuple[str, ...] = ()
    role: Role = "step"
    trust: Trust = "firm"
    unless: str = ""
    details: tuple[str, ...] = ()
    after: str = ""
    per_epoch: bool = False
    redrawn: bool = False


class Reading(msgspec.Struct, gc=False):
    """What one line says. Only `loss` can be NaN or infinite."""

    format: Format
    label: str = ""
    step: float | None = None
    total: float | None = None
    epoch: float | None = None
    epochs: float | None = None
    loss: float | None = None
    rate: float | None = None
    """Steps per second."""
    seconds: float | None = None
    """For one step."""
    own_seconds: float | None = None
    """The part of a step in which this rank worked."""
    wait_seconds: float | None = None
    """The part in which it waited for the others."""
    elapsed: float | None = None
    """Seconds since its bar began."""
    batch: float | None = None
    rank: float | None = None


class Pattern:
    """An RE2 pattern in which several branches may capture the same name."""

    def __init__(self, source: str) -> None:
        expanded = re.sub(r"%\{(\w+)\}", lambda part: f"(?:{_PARTS.get(part[1], part[0])})", source)
        self.source = number_groups(expanded)
        self._compiled = compile_pattern(self.source, mebibytes=4)
        self.groups = [(name.decode().rpartition("__")[0], index) for name, index in self._compiled.groupindex.items()]
        self.names = frozenset(name for name, _ in self.groups)

    def capture(self, text: bytes, into: dict[str, bytes]) -> bool:
        """Add what it captures and `into` lacks. Gives whether it matched."""
        found = self._compiled.search(text)
        if found is None:
            return False
        for name, index in self.groups:
            if name not in into:
                start, end = found.span(index)
                if end > start:
                    into[name] = text[start:end]
        return True


@functools.lru_cache(maxsize=1024)
def _pattern(source: str) -> Pattern:
    return Pattern(source)


@functools.lru_cache(maxsize=256)
def _finder(sources: tuple[str, ...]) -> Any:
    """For a whole chunk, where a line's text follows a timestamp and prefixes."""
    loose = (re.sub(r"(?<![\[\\])\^", "(?:^|[ :])", _pattern(source).source) for source in sources)
    return compile_any(loose, mebibytes=32)


class _Plan(NamedTuple):
    """How to read the lines that match the same patterns."""

    claimant: Format | None
    patterns: tuple[Pattern, ...]
    """The claimant's."""
    shared: tuple[Pattern, ...]
    """The details that any format's line may carry."""


class Formats:
    """All formats, in the order in which they claim a line. A job's own pattern comes before them."""

    def __init__(self, formats: Sequence[Format]) -> None:
        self.ordered = list(formats)
        self.by_id = {one.id: one for one in formats}
        self._own: Format | None = None
        unless = {index: one.unless for index, one in enumerate(formats) if one.unless}
        sources = [*(one.pattern for one in formats), *unless.values()]
        self._set = compile_set((_pattern(source).source for source in sources), mebibytes=32)
        self._unless = {index: place for place, index in enumerate(unless, len(formats))}
        self._sought = tuple(one.pattern for one in formats if one.role not in ("detail", "ignore"))
        self._plan = functools.lru_cache(maxsize=_MOST_PLANS)(self._make_plan)

    def with_own(self, own: Format) -> "Formats":
        both = copy.copy(self)
        both._own, both.by_id = own, {**self.by_id, own.id: own}
        return both

    def finders(self, only: str = "") -> list[Any]:
        """Patterns that find, in a chunk, the lines that one format or any may claim."""
        if only in self.by_id:
            return [_finder((self.by_id[only].pattern,))]
        return [_finder(self._sought), *([_finder((self._own.pattern,))] if self._own else [])]

    def read(self, text: str, header: str = "") -> Reading | None:
        """`text` is a line without its prefixes, and `header` the id of the last table header before it."""
        raw, captured = text.encode(), dict[str, bytes]()
        claimant, patterns, shared = self._plan(header, *(self._set.Match(raw) or ()))
        if self._own and _pattern(self._own.pattern).capture(raw, captured):
            claimant, patterns = self._own, tuple(map(_pattern, self._own.details))
        if claimant is None:
            return None
        for pattern in patterns + shared if claimant.role in _WITH_DETAILS else patterns:
            if not pattern.names <= captured.keys():
                pattern.capture(raw, captured)
        return _reading(claimant, captured)

    def _make_plan(self, header: str, *matched: int) -> _Plan:
        fitting = [
            one for index, one in enumerate(self.ordered) if index in matched and self._unless.get(index) not in matched
        ]
        claimant = next((one for one in fitting if one.role != "detail" and one.after in ("", header)), None)
        patterns = tuple(map(_pattern, (claimant.pattern, *claimant.details))) if claimant else ()
        return _Plan(claimant, patterns, tuple(_pattern(one.pattern) for one in fitting if one.role == "detail"))

    def step_in(self, text: str) -> float | None:
        """The step of training that a line tells of, else its epoch. None for heartbeats, downloads and evaluation."""
        reading = self.read(text)
        if reading is None or reading.format.role != "step":
            return None
        return reading.epoch if reading.step is None else reading.step


def _reading(claimant: Format, captured: dict[str, bytes]) -> Reading:
    reading = Reading(claimant, captured.pop("label", b"")[:40].decode(errors="ignore").lower())
    for name, text in captured.items():
        try:
            value = _seconds_in(text) if name == "elapsed" else float(text.replace(b",", b""))
        except ValueError:
            continue
        if "milli" in name:
            name, value = name.replace("milli", ""), value / 1000
        if name == "loss" or 0 <= value < _LARGEST:
            setattr(reading, name, value)
    return reading


def _seconds_in(clock: bytes) -> float:
    return sum(float(part) * 60**place for place, part in enumerate(reversed(clock.split(b":")[-3:])))


@functools.lru_cache(maxsize=256)
def own_format(pattern: str) -> Format:
    """The format that a job's annotation gives. Raises ValueError with what is wrong."""
    if len(pattern) > LONGEST_PATTERN:
        raise ValueError(f"it is longer than {LONGEST_PATTERN:,} characters")
    own = Format("annotation", pattern, hits=(), trust="own")
    if problem := next(problems(own), None):
        raise ValueError(problem)
    return own


@functools.cache
def load_formats(folders: tuple[Path, ...] = ()) -> Formats:
    """A site's format comes first, and replaces a built-in one with the same id. A bad one is refused."""
    formats: dict[str, Format] = {}
    for path in (path for folder in folders for path in sorted(folder.glob("*.toml"))):
        for one in read_file(path):
            problem = "its id is used twice" if one.id in formats else next(problems(one), None)
            if problem:
                raise UserError(f"{path}: progress format {one.id}: {problem}")
            formats[one.id] = one
    for one in read_file(BUILT_IN):
        formats.setdefault(one.id, one)
    try:
        return Formats(list(formats.values()))
    except re2.error:
        raise UserError("--signatures: together the progress formats are too large to compile") from None


class _File(msgspec.Struct):
    progress: list[Format] = []


def read_file(path: Path) -> list[Format]:
    try:
        return msgspec.convert(tomllib.loads(decode(path.read_bytes())), _File).progress
    except (OSError, ValueError, RecursionError, msgspec.ValidationError) as error:
        raise UserError(f"{path}: {error}") from None


def problems(one: Format) -> Iterator[str]:
    """Everything wrong with a format, its own sample lines included."""
    names: set[str] = set()
    for source in filter(None, (one.pattern, one.unless, *one.details)):
        try:
            names |= _pattern(source).names
            _finder((source,))
        except re2.error as error:
            reason = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error
            yield f"{source!r} is not a valid RE2 pattern: {reason}"
            return
    if unknown := sorted(names - _CAPTURES):
        yield f"it captures {unknown[0]}, which is not one of: {', '.join(sorted(_CAPTURES))}"
    elif one.role == "step" and not names & {"step", "epoch"}:
        yield r"it captures neither a step nor an epoch, as (?P<step>\d+) would"
    elif _pattern(one.pattern).capture(b"", {}):
        yield "its pattern matches an empty line"
    else:
        yield from _sample_problems(one)


def _sample_problems(one: Format) -> Iterator[str]:
    def claims(line: str) -> bool:
        text = line.encode()
        return _pattern(one.pattern).capture(text, {}) and not (one.unless and _pattern(one.unless).capture(text, {}))

    yield from (f"it matches its miss {miss!r}" for miss in one.misses if claims(miss))
    for sample in one.hits:
        expected = {"line": sample} if isinstance(sample, str) else dict(sample)
        line = str(expected.pop("line", ""))
        formats = load_formats() if one.role == "detail" else load_formats().with_own(one)
        reading = formats.read(line) if claims(line) else None
        if reading is None:
            yield f"it does not match its hit {line!r}"
            continue
        for name, value in expected.items():
            found = getattr(reading, name, None)
            if not (isinstance(found, float) and isinstance(value, float) and math.isclose(found, value)):
                yield f"in {line!r} it reads {name} = {found!r}, not {value!r}"
