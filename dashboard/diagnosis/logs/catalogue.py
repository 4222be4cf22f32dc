"""Loads and checks log signatures: rankwatch's own, and a site's."""

import functools
import re
import string
import tomllib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import re2

from dashboard.diagnosis.patterns import compile_any, compile_pattern, compile_set, number_groups
from dashboard.logtext.decoding import decode
from dashboard.logtext.lines import read_line
from dashboard.model.errors import UserError
from dashboard.model.report import Cause, Confidence

BUILT_IN = Path(__file__).parent / "signatures"
_LITERAL_OR_END = re.compile(r"\\Q.*?(?:\\E|\Z)|\\.|\[\^?\]?(?:\\.|\[:\^?\w+:\]|[^\]\\])*\]|\$")
JOB_VALUES = frozenset(
    {"who", "job", "kind", "namespace", "pod", "node", "launcher", "container", "pod_spec", "resources", "image"}
    | {
        "memory_limit",
        "more_memory",
        "worker",
        "slots",
        "slots_field",
        "fewer_slots",
        "mpirun",
        "workers",
        "gpus",
        "export",
    }
)
"""What a summary or advice may name besides the signature's own captures."""
LAUNCH_CAUSES = frozenset(
    {"dns", "ssh-auth", "ssh-unreachable", "exec-failed", "not-enough-slots", "missing-program", "launch-error"}
    | {"ran-on-launcher", "sidecar", "container-start"}
)
"""The ranks did not start."""

Topic = Literal[
    "worker-login", "worker-exec", "sshd-listens", "sshd-accepts", "key-permissions", "no-hostfile", "torchrun",
    "sockets", "rdma", "rendezvous", "launch", "launch-ended", "success", "closing",
    "traceback", "exception", "program-error", "openmpi", "hydra",
    "ranks-finished", "relayed", "stuck", "gpu-unusable", "job-status", "signalled",
]  # fmt: skip
"""A fact that a message shows. Rules ask for these, and never for a signature by its id."""


class Signature(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The fields are explained in docs/extending.md."""

    id: Annotated[str, msgspec.Meta(pattern="^[a-z0-9-]+$")]
    role: Literal["cause", "symptom", "exit", "harmless"]
    pattern: str
    hits: Annotated[tuple[str | dict[str, str], ...], msgspec.Meta(min_length=1)]
    misses: tuple[str, ...] = ()
    span: Annotated[int, msgspec.Meta(ge=0, le=200)] = 0
    details: tuple[str, ...] = ()
    cause: Cause | None = None
    confidence: Confidence = "likely"
    summary: str = ""
    advice: tuple[str, ...] = ()
    note: str = ""
    fatal: bool = False
    final: bool = False
    generic: bool = False
    weak: bool = False
    stops: bool = False
    excuses: bool = False
    blames: Literal["printer", "nobody"] = "printer"
    topics: tuple[Topic, ...] = ()


@functools.cache
def _compiled(pattern: str) -> Any:
    return compile_pattern(number_groups(_padded(pattern)), mebibytes=2)


def _padded(pattern: str) -> str:
    """A copy from a terminal may fill each line with spaces, so `$` allows for them."""
    return _LITERAL_OR_END.sub(lambda found: " *$" if found[0] == "$" else found[0], pattern)


def _groups(pattern: Any, found: Any) -> dict[str, str]:
    values = ((_name(name), found.group(index)) for name, index in pattern.groupindex.items())
    return {name: value.decode(errors="replace").strip() for name, value in values if value}


def _name(group: bytes | str) -> str:
    return (group.decode() if isinstance(group, bytes) else group).rpartition("__")[0]


def captures(signature: Signature, text: str) -> dict[str, str] | None:
    """What the signature's pattern captures in a line, or None if it does not match."""
    pattern = _compiled(signature.pattern)
    found = pattern.search(text.encode())
    return _groups(pattern, found) if found else None


def detail_captures(signature: Signature, lines: Iterable[str]) -> dict[str, str]:
    """What its details capture in a message's lines. They are joined first, since launchers wrap them anywhere."""
    joined = " ".join(" ".join(lines).split()).encode()
    taken: dict[str, str] = {}
    for pattern in map(_compiled, signature.details):
        for found in pattern.finditer(joined):
            for name, value in _groups(pattern, found).items():
                taken[name] = (
                    f"{taken[name]},{value}" if name == "culprits" and name in taken else taken.get(name, value)
                )
    return taken


def _loose(pattern: str) -> str:
    """For a chunk, where a line's text follows a timestamp and prefixes, so `^` means "after a space, `:` or `]`"."""
    return re.sub(r"(?<![\[\\])\^", r"(?:^|[] :])", pattern)


@functools.lru_cache(maxsize=8)
def _any_of(patterns: tuple[str, ...]) -> Any:
    return compile_any((_loose(_padded(pattern)) for pattern in patterns), mebibytes=128)


def _set_of(patterns: Iterable[str]) -> Any:
    return compile_set(map(_padded, patterns), mebibytes=64)


class Catalogue:
    """All signatures, in the order in which they claim a line: a site's first, and bare exceptions last."""

    def __init__(self, signatures: Iterable[Signature]) -> None:
        self._ordered = sorted(signatures, key=lambda one: (one.generic, "exception" in one.topics))
        self.by_id = {signature.id: signature for signature in self._ordered}
        self._set = _set_of(signature.pattern for signature in self._ordered)
        self.exception = next((one for one in reversed(self._ordered) if "exception" in one.topics), None)
        """The signature for an exception that no other knows."""
        self._anywhere = self._finder(frozenset())

    def _finder(self, without: frozenset[str]) -> Any:
        return _any_of(tuple(one.pattern for one in self._ordered if one.id not in without))

    def shows(self, signature_id: str, topic: Topic) -> bool:
        return signature_id in self.by_id and topic in self.by_id[signature_id].topics

    def next_candidate(self, data: bytes, start: int, without: frozenset[str] = frozenset()) -> int:
        """An offset inside the first line from `start` on that some signature may match, or -1."""
        found = (self._finder(without) if without else self._anywhere).search(data, start)
        return int(found.start()) if found else -1

    @functools.cached_property
    def _loose_set(self) -> Any:
        return _set_of(_loose(signature.pattern) for signature in self._ordered)

    def stopping_at(self, raw: bytes) -> list[str]:
        """The ids of all signatures that make this line a candidate."""
        return [self._ordered[index].id for index in self._loose_set.Match(raw) or ()]

    def match(self, text: str) -> tuple[Signature, dict[str, str]] | None:
        indexes = self._set.Match(text.encode())
        if not indexes:
            return None
        signature = self._ordered[min(indexes)]
        return signature, captures(signature, text) or {}


@functools.cache
def load_catalogue(folders: tuple[Path, ...] = ()) -> Catalogue:
    """A site's signature replaces a built-in one with the same id. A bad one is refused with its file and reason."""
    signatures: dict[str, Signature] = {}
    for folder in folders:
        if not folder.is_dir():
            raise UserError(f"--signatures: {folder} is not a folder")
        for path, signature in read_folder(folder):
            problem = "its id is used twice" if signature.id in signatures else next(problems(signature), None)
            if problem:
                raise UserError(f"{path}: signature {signature.id}: {problem}")
            signatures[signature.id] = signature
    for _, signature in read_folder(BUILT_IN):
        used = signatures.get(signature.id, signature)
        signatures[signature.id] = msgspec.structs.replace(used, topics=used.topics or signature.topics)
    try:
        return Catalogue(signatures.values())
    except re2.error:
        raise UserError("--signatures: together the patterns are too large to compile") from None


class _File(msgspec.Struct, forbid_unknown_fields=True):
    signature: list[Signature] = []
    progress: list[Any] = []
    """Formats of progress lines, which `progress.formats` reads."""


def read_folder(folder: Path) -> Iterator[tuple[Path, Signature]]:
    for path in sorted(folder.glob("*.toml")):
        try:
            entries = msgspec.convert(tomllib.loads(decode(path.read_bytes())), _File).signature
        except (OSError, ValueError, RecursionError, msgspec.ValidationError) as error:
            raise UserError(f"{path}: {error}") from None
        yield from ((path, signature) for signature in entries)


def problems(signature: Signature) -> Iterator[str]:
    """Everything wrong with a signature, its own sample lines included."""
    names = set(JOB_VALUES)
    for pattern in (signature.pattern, *signature.details):
        try:
            names |= {_name(name) for name in _compiled(pattern).groupindex}
        except re2.error as error:
            reason = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error
            yield f"{pattern!r} is not a valid RE2 pattern: {reason}"
            return
    if captures(signature, "") is not None:
        yield "its pattern matches an empty line"
    if signature.role == "cause" and not (signature.cause and signature.summary):
        yield "a signature with role = 'cause' needs a cause and a summary"
    yield from _template_problems((signature.summary, signature.note, *signature.advice), names)
    for sample in signature.hits:
        yield from _sample_problems(signature, {"line": sample} if isinstance(sample, str) else sample)
    yield from (
        f"it matches its miss {miss!r}" for miss in signature.misses if sample_captures(signature, miss) is not None
    )


def _template_problems(templates: Iterable[str], names: set[str]) -> Iterator[str]:
    for template in templates:
        try:
            fields = [(field, spec or how) for _, field, spec, how in string.Formatter().parse(template)]
        except ValueError as error:
            yield f"{template!r}: {error}; write a brace twice"
            continue
        for field, extra in fields:
            if field is not None and (field not in names or extra):
                yield f"{{{field}}} is neither a capture nor one of: {', '.join(sorted(JOB_VALUES))}"


def sample_captures(signature: Signature, sample: str) -> dict[str, str] | None:
    texts = [read_line(line.encode(), False, past_dates=True).text for line in sample.split("\n")]
    first = captures(signature, texts[0])
    return None if first is None else {**detail_captures(signature, texts[: signature.span + 1]), **first}


def _sample_problems(signature: Signature, sample: dict[str, str]) -> Iterator[str]:
    line = sample.get("line", "")
    found = sample_captures(signature, line)
    if found is None:
        yield f"it does not match its hit {line!r}"
        return
    for name, value in sample.items():
        if name != "line" and found.get(name) != value:
            yield f"in {line!r} it captures {name} = {found.get(name)!r}, not {value!r}"
