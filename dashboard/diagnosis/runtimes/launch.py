"""Reads a launcher container's command: which tool starts the ranks, how many, and on which hosts."""

import re
import shlex
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Literal

import msgspec

from dashboard.logtext.lines import MAX_RANKS
from dashboard.model.job import Job
from dashboard.model.objects import Container

Tool = Literal["openmpi", "hydra", "horovodrun", "deepspeed", "torchrun"]

_TOOL = re.compile(r"(mpirun|mpiexec)([._-][\w.]+)?|orterun|prterun|horovodrun|deepspeed")
_VARIABLE = re.compile(r"\$(?:\((\w+)\)|\{(\w+)\}|(\w+))")
_ASSIGNMENT = re.compile(r"(?:^|[\s;])([A-Za-z_]\w*)=([\w.:,/-]+)(?=[\s;]|$)")
_TORCHRUN = re.compile(r"\btorchrun\b|torch\.distributed\.(run|launch)\b")
_PER_TORCHRUN = re.compile(r"--nproc[-_]per[-_]node[= ]+(\d{1,3})\b")
_LONGEST_SCRIPT = 100_000


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_TWO_VALUES = _names("mca gmca prtemca pmixmca omca genv env")
_SWITCHES = _names(
    """allow-run-as-root oversubscribe nooversubscribe tag-output timestamp-output display-map display-allocation
    display-devel-map report-bindings bynode byslot bycore pernode nolocal use-hwthread-cpus merge-stderr-to-stdout
    enable-recovery debug-daemons leave-session-attached noprefix bind-to-core bind-to-none bind-to-socket q quiet v
    verbose d debug l prepend-rank genvall genvnone envall envnone print-rank-map print-all-exitcodes rr gloo mpi
    ordered-output disable-auto-cleanup check-mpi autotune disable-cache hierarchical-allreduce no-stall-check
    log-with-timestamp log-without-timestamp prefix-output-with-timestamp force-multi no-ssh-check no-local-rank
    no-python module no-ssh bind-cores-to-rank save-pid elastic-training""".replace("\n", " ")
)
LOCAL_HOSTS = _names("localhost 127.0.0.1")


class Host(msgspec.Struct, frozen=True, gc=False):
    name: str
    """The first label of its DNS name."""
    slots: int


class Launch(msgspec.Struct, frozen=True, dict=True):
    tool: Tool
    seen: bool
    """The tool's command line stands in the manifest. If not, the rest is its implementation's defaults."""
    hosts: tuple[Host, ...]
    """Where the tool will put ranks, in its order. Empty if that cannot be told."""
    command: str = ""
    flags: dict[str, str] = {}
    """By name, without dashes and with `-` for `_`; a switch has the value ''. MCA parameters are `mca NAME`."""
    exported: dict[str, str] = {}
    """Variables that the ranks get from the launcher."""
    program: str = ""
    count: int | None = None
    """The number of processes asked for."""
    per_host: int | None = None
    by_node: bool = False
    oversubscribe: bool = False
    local_only: bool = False
    """Every process runs in the launcher's own pod."""
    elastic: bool = False
    vague: bool = False
    """Something that moves ranks cannot be read, such as a shell variable or a rankfile."""
    torchrun: bool = False
    """Each process is a torchrun, which starts `per_torchrun` ranks of its own."""
    per_torchrun: int | None = None

    @cached_property
    def slots(self) -> int:
        return sum(host.slots for host in self.hosts)

    @property
    def short_of_slots(self) -> bool:
        """The tool will refuse to start. Hydra never does: it wraps around."""
        if self.tool == "hydra" or self.oversubscribe or self.vague or self.elastic or self.local_only:
            return False
        wanted = self.count or (self.per_host or 0) * len(self.hosts)
        return bool(self.hosts) and wanted > self.slots

    @property
    def tag_flag(self) -> str | None:
        """The flag that would put its rank before each line."""
        return {"openmpi": "--tag-output", "hydra": "-prepend-rank"}.get(self.tool)


def short_host(name: str) -> str:
    name = name.rpartition("@")[2]
    return name if re.fullmatch(r"[\d.]+", name) else name.partition(".")[0]


def read_hosts(text: str, default_slots: int = 1) -> tuple[Host, ...]:
    """Hosts in a hostfile (`h slots=2`, `h:2`) or a comma list. One that is named again gains slots."""
    slots: dict[str, int] = {}
    for entry in re.split(r"[\n,]", text):
        if found := re.match(r"\s*([\w.@-]+)(?::(\d{1,5})|\s+slots\s*=\s*(\d{1,5}))?", entry):
            name = short_host(found[1])
            slots[name] = slots.get(name, 0) + int(found[2] or found[3] or default_slots)
    return tuple(Host(name, count) for name, count in slots.items())


def default_hosts(job: Job) -> tuple[Host, ...]:
    """The hostfile that the operator writes for this job."""
    return tuple(Host(name, job.slots or 1) for name in job.hosts)


def read_launch(job: Job, container: Container | None = None, hosts: Sequence[Host] | None = None) -> Launch:
    """`container` and `hosts` default to the manifest's launcher and the operator's hostfile."""
    container = container or (job.launcher.spec.main if job.launcher else Container())
    listed = default_hosts(job) if hosts is None else tuple(hosts)
    env = {entry.name: entry.value for entry in container.env if entry.value_from is None}
    usual: Tool = "hydra" if job.implementation in ("mpich", "intel") else "openmpi"
    calls = list(_calls([_expand(word, env) for word in (*container.command, *container.args)], env))
    if not calls:
        return Launch(usual, seen=False, hosts=listed, vague=True)
    name, *words = calls[-1]
    flags, exported, program = _read_flags(words, env)
    tool = _tool(name.rpartition("/")[2], flags, usual)
    count, per_host = _count(flags, tool), _per_host(flags, tool, env)
    chosen = _choose_hosts(flags, tool, listed)
    mapping = flags.get("map-by", flags.get("mca rmaps_base_mapping_policy", "")).lower()
    settings = " ".join(f"{key}={value}" for key, value in {**env, **flags}.items()).lower()
    rest = " ".join(program)
    inner = _PER_TORCHRUN.search(rest)
    placing = [value for key, value in flags.items() if key in _PLACING]
    return Launch(
        tool,
        seen=True,
        hosts=chosen,
        command=" ".join([name, *words]),
        flags=flags,
        exported={**(env if tool in ("hydra", "horovodrun") else {}), **exported},
        program=program[0] if program else "",
        count=count,
        per_host=per_host,
        by_node=mapping.startswith("node") or flags.get("rank-by") == "node" or bool({"bynode", "rr"} & set(flags)),
        oversubscribe=bool(re.search(r"(?<!no)oversubscribe(?!=(0|false))", settings)),
        local_only=bool(chosen) and all(host.name in LOCAL_HOSTS for host in chosen),
        elastic="host-discovery-script" in flags,
        vague=len(calls) > 1
        or any("$" in value or "`" in value for value in placing)
        or bool({"rankfile", "rf", "app", "configfile", "include", "exclude", "npersocket"} & set(flags))
        or bool(re.match(r"ppr:\d+:(?!node)|seq|rankfile", mapping))
        or ":" in program
        or not _operator_hostfile(flags),
        torchrun=bool(_TORCHRUN.search(rest)),
        per_torchrun=int(inner[1]) or None if inner else None,
    )


_COUNT = ("np", "n", "c", "num-proc")
_PER_HOST = ("N", "npernode", "ppn", "perhost", "num-gpus")
_HOSTS = ("H", "host", "hosts", "hostlist")
_PLACING = frozenset((*_COUNT, *_PER_HOST, *_HOSTS, "map-by", "num-nodes"))


def _expand(word: str, env: dict[str, str]) -> str:
    if "$" not in word or len(word) > _LONGEST_SCRIPT or word.count("$") > 500:
        return word
    known = {**env, **dict(_ASSIGNMENT.findall(word))}
    return _VARIABLE.sub(lambda found: known.get(found[found.lastindex or 0], found[0])[:2000], word)


def _calls(words: list[str], env: dict[str, str], depth: int = 0) -> Iterator[list[str]]:
    """Each call of a launch tool among these words, or in a shell script that one of them holds."""
    if words and words[0] in ("echo", "which", "ls", "printf", "type", "command", "pip", "test", "["):
        return
    for index, word in enumerate(words):
        if _TOOL.fullmatch(word.rpartition("/")[2]) and " " not in word:
            if not {"--version", "-V", "--check-build"} & set(words[index + 1 : index + 2]):
                yield words[index:]
            return
        if depth < 3 and " " in word and len(word) <= _LONGEST_SCRIPT and _TOOL.search(word):
            for command in _commands(word):
                yield from _calls(command, env, depth + 1)


def _commands(script: str) -> Iterator[list[str]]:
    script = re.sub(r"(?m)^\s*#.*$", "", script.replace("\\\n", " "))
    # What a substitution gives cannot be known; keep it as one unreadable word.
    script = re.sub(r"\$\(\([^\n]{0,200}?\)\)|\$\([^()\n]{0,200}\)|`[^`\n]{0,200}`", "$UNKNOWN", script)
    lexer = shlex.shlex(script, posix=True, punctuation_chars=";&|()\n")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    command: list[str] = []
    try:
        for word in lexer:
            if word and not word.strip(";&|()\n"):
                yield command
                command = []
            else:
                command.append(word)
    except ValueError:  # An unclosed quote: the shell will refuse it too.
        return
    yield command


def _read_flags(words: list[str], env: dict[str, str]) -> tuple[dict[str, str], dict[str, str], list[str]]:
    """The tool's flags, the variables that it hands on, and the program with its arguments."""
    flags: dict[str, str] = {}
    exported: dict[str, str] = {}
    rest = words[::-1]

    def take() -> str:
        return rest.pop() if rest and not re.match(r"--?[A-Za-z]\S*$", rest[-1]) else ""

    while rest and rest[-1].startswith(("-", "$")):
        word = rest.pop()
        if word.startswith("$"):
            flags["rankfile"] = word  # Flags that cannot be read may move any rank.
            continue
        name, equals, value = word.lstrip("-").partition("=")
        name = name.replace("_", "-")
        if name in _TWO_VALUES:
            key, equals, value = take().partition("=")
            value = value if equals else rest.pop() if rest else ""
            if name.endswith("env"):
                exported[key] = value
            else:
                flags[f"mca {key}"] = value
        elif name == "x":
            key, equals, value = take().partition("=")
            if equals or key in env:
                exported[key] = value if equals else env[key]
        elif name:
            flags[name] = value if equals or name in _SWITCHES else take()
    return flags, exported, rest[::-1]


def _tool(name: str, flags: dict[str, str], usual: Tool) -> Tool:
    if name == "horovodrun":
        return "horovodrun"
    if name == "deepspeed":
        return "deepspeed"
    if re.search(r"openmpi|orterun|prterun", name) or "allow-run-as-root" in flags:
        return "openmpi"
    return "hydra" if re.search(r"hydra|mpich", name) or {"ppn", "perhost"} & set(flags) else usual


def _number(flags: dict[str, str], *names: str) -> int | None:
    value = next((flags[name] for name in names if name in flags), "")
    return int(value) if re.fullmatch(r"[0-9]{1,9}", value) and int(value) else None


def _count(flags: dict[str, str], tool: Tool) -> int | None:
    if "host-discovery-script" in flags:
        return _number(flags, "max-np", "max-num-proc") or _number(flags, *_COUNT)
    return None if tool == "deepspeed" else _number(flags, *_COUNT)


def _per_host(flags: dict[str, str], tool: Tool, env: dict[str, str]) -> int | None:
    if found := re.match(r"ppr:([0-9]{1,5}):node", flags.get("map-by", "")):
        return int(found[1]) or None
    if "pernode" in flags:
        return 1
    per_host = _number(flags, *_PER_HOST, "slots-per-host")
    return min(per_host, MAX_RANKS) if per_host else _number(env, "I_MPI_PERHOST") if tool == "hydra" else None


def _operator_hostfile(flags: dict[str, str]) -> bool:
    path = next((flags[name] for name in ("hostfile", "machinefile", "f") if name in flags), "/etc/mpi/hostfile")
    return path.startswith(("/etc/mpi/", "/etc/volcano/"))


def _choose_hosts(flags: dict[str, str], tool: Tool, listed: tuple[Host, ...]) -> tuple[Host, ...]:
    named = next((flags[name] for name in _HOSTS if name in flags), None)
    if tool == "deepspeed":
        return listed[: _number(flags, "num-nodes")]
    if named is not None:
        return listed if "$" in named or "/" in named else read_hosts(named)
    if tool == "horovodrun" and not {"hostfile", "host-discovery-script"} & set(flags):
        return (Host("localhost", _number(flags, *_COUNT) or 1),)
    return listed
