"""`rankwatch diagnose` on a very long log, and on a very wide job."""

import json
import tempfile
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

from benchmarks.figures import Cost, Figure, check, scaled, tenfold
from benchmarks.rig.output import death, training_lines
from benchmarks.rig.processes import median, run
from benchmarks.rig.verdicts import blame
from tests.support.server import rankwatch
from tests.support.timelines import START, crash_loop

_PATTERNS = (
    "(CUDA|HIP) out of memory",
    "rank [0-9]+ with PID [0-9]+ on node [^ ]+ exited on signal [0-9]+",
    "Traceback \\(most recent call last\\):",
    "Watchdog caught collective operation timeout",
    "No space left on device",
)
"""From five of the signatures, in grep's syntax."""
_RANKS, _CULPRIT = 64, 42
_ROUNDS = 3


def measure(scale: float) -> Iterator[Figure]:
    megabytes, pods = scaled(1000, scale), scaled(4096, scale)
    with tempfile.TemporaryDirectory(prefix="rankwatch-benchmark-") as folder:
        log, timeline = Path(folder, "train-launcher-x7k2p.log"), Path(folder, "timeline.jsonl.gz")
        _write_log(log, megabytes / 10)
        tenth = median([_diagnose(log, "crash", _CULPRIT) for _ in range(_ROUNDS)])
        _write_log(log, megabytes)
        rounds = [(_grep(log), _diagnose(log, "crash", _CULPRIT)) for _ in range(_ROUNDS)]
        grep, whole = (median(costs) for costs in zip(*rounds, strict=True))
        ratio = whole.seconds / grep.seconds
        yield Figure(
            f"`diagnose` on a log of {megabytes:,} MB",
            f"{whole.seconds:.2f} s ({ratio:.1f}×)",
            "within 5× grep",
            ratio <= 5,
            f"`grep -cE`, five patterns: {grep.seconds:.2f} s",
        )
        yield Figure("Its peak memory", f"{whole.megabytes:.0f} MB", "under 200 MB", whole.megabytes < 200)
        yield tenfold("lines", tenth, whole)
        narrow, wide = (_wide_job(timeline, size) for size in (pods // 10, pods))
        yield tenfold(f"ranks ({pods:,}, a pod each)", narrow, wide)


def _write_log(path: Path, megabytes: float) -> None:
    """As `kubectl logs --timestamps` prints it: a thousand lines a second, and then one rank's death."""
    lines, moment = training_lines(_RANKS), START
    with path.open("wb") as log:
        while log.tell() < megabytes * 1e6:
            for first in range(0, len(lines), 1000):
                moment += timedelta(seconds=1)
                second = f"{moment:%Y-%m-%dT%H:%M:%S}".encode()
                stamped = enumerate(lines[first : first + 1000])
                log.write(b"".join(b"%b.%09dZ %b" % (second, n * 999_983, line) for n, line in stamped))
        last_words = death(_CULPRIT, "train-worker-5").splitlines(keepends=True)
        log.writelines(b"%b.999999999Z %b" % (second, line) for line in last_words)


def _grep(log: Path) -> Cost:
    cost, output = run(["grep", "-cE", "|".join(_PATTERNS), log])
    check("lines that grep found", int(output), 1)
    return cost


def _diagnose(path: Path, cause: str, culprit: int) -> Cost:
    cost, output = run(rankwatch("diagnose", "--json", path))
    check(f"verdict on {path.name}", [blame(report) for report in json.loads(output)["jobs"]], [(cause, [culprit])])
    return cost


def _wide_job(path: Path, pods: int) -> Cost:
    crash_loop("llm", pods, 1, culprit=pods // 2).save(path)
    return median([_diagnose(path, "out-of-memory", pods // 2) for _ in range(_ROUNDS)])
