"""Folds chunks of a log into its record.

One RE2 search skips over ordinary output. Lines are read one by one only where one may match, just before that, and
after an error until the job has got past it. Where chunks are cut changes no verdict.
"""

import re
from datetime import datetime, timedelta

from dashboard.diagnosis.logs import complaints, hits, launches, tracebacks
from dashboard.diagnosis.logs.activity import activity_of
from dashboard.diagnosis.logs.catalogue import LAUNCH_CAUSES, Catalogue, Signature
from dashboard.diagnosis.logs.record import LogFacts, TailLine
from dashboard.diagnosis.logs.recovery import Recovery, severity_of
from dashboard.logtext.lines import Line, read_line
from dashboard.logtext.stamps import STAMP, stamp_of
from dashboard.model.observations import LogLines

TAIL = 8
_TAIL_WINDOW = 2048
_WARY_LINES = 60
_BOX_LINES = 45
_FULL_WEIGHT = 3
_SHORTEST_PAUSE = 5.0
_LOOK_BACK = 12_000
"""Bytes before a known message, or the end of a chunk, in which the program's own complaints are looked for."""
_FREE_LINES = 10_000
"""Past this many lines read one by one, and one in 200 of all lines, a log is flooded with errors."""
_FLOODING_MATCHES = 300
_SAMPLING = 7
_BOX_RULE = "-" * 74
_BLANK_LINES = re.compile(rb"(?:(?:%b)?+[ \t]*+\n)++" % STAMP)

_AFTER_BAR = re.compile(r"(?:it/s|s/it)[^\]]{0,300}\]([A-Za-z][^|]{0,2000})$")
"""A message that landed behind a progress bar, which leaves its line unfinished."""
_DEBRIS = re.compile(
    r"""\s*$ | [-=*#]{3,} | =\s | \s*\*\*\* | \s+(File\s"|[\^~]+$|\[\[|at\s|what\(\)|\d+\s+0x|raise\s|return\s)
    | \s*\#\d+\s | frame\s\#\d | \d+!?:\s\[ | \[\d+\]:$ | \[[\w.@:-]+:\d+(:\d+:\d+)?\]\s | \[(proxy|mpiexec)[:@]
    | \S+:\d+:\d+\s\[\d+\]\s.*NCCL\s | \[[EWFI]\d*\s[^\]]*\.[ch]pp:\d+\] | [EWF]\d{4}\s[\d:.]+\s.*torch/distributed
    | During\shandling | The\sabove\sexception | Exception\sraised\sfrom | Last\serror: | Original\sTraceback
    | CUDA\skernel\serrors | For\sdebugging\sconsider | Compile\swith\s` | Hint: | Backtrace\sfor | Image\s+PC\s
    | \S+\s+[0-9A-F]{16}\s | /\S+\(\S*\)\s?\[0x | (Current\sthread|Thread)\s0x | Extension\smodules: | Root\sCause
    | Failures: | \S+\sFAILED$ | Search\sfor\s`cuda | \d+\stotal\sprocess | This\stypically\srefers | Please\ssee\sthe
    | <omitting\spython\sframes>
    """,
    re.VERBOSE,
)
_WORK = re.compile(
    r"\b(step|epoch|iter|loss|batch|shard|it/s|s/it|done|saved|finished|complete"
    r"|resum|retry|continu|skipping|recover|falling back)|\d%",
    re.IGNORECASE,
)


def scan(log: LogFacts, chunk: LogLines, catalogue: Catalogue) -> tuple[list[int], bool]:
    """Fold the chunk in. Gives the numbers of its telling lines, and whether anything but output came of it."""
    return _Scan(log, chunk, catalogue).run()


class _Scan:
    def __init__(self, log: LogFacts, chunk: LogLines, catalogue: Catalogue) -> None:
        self.log, self.chunk, self.catalogue = log, chunk, catalogue
        self.data = chunk.data if chunk.data.endswith(b"\n") else chunk.data + b"\n"
        self.telling: list[int] = []
        self.news = not log.output
        self.unbroken = not chunk.skipped
        self.recovery = Recovery(log)
        self.candidate = -1
        """Where the next line that a signature may match begins."""
        self.read_until = 0
        """In a flood, every line is read up to here."""

    def run(self) -> tuple[list[int], bool]:
        log, data = self.log, self.data
        log.stamped = self.chunk.stamped
        log.cursor = self.chunk.cursor or log.cursor
        if self.chunk.skipped:
            log.lines += self.chunk.skipped
            log.output += self.chunk.skipped
            log.progress += self.chunk.skipped * _FULL_WEIGHT
            log.wary = log.boxed = 0
            log.open.clear()
            self.recovery.skip(self.chunk.skipped)
        position = 0
        while position < len(data):
            if log.wary and not (log.open or log.boxed) and (blank := _BLANK_LINES.match(data, position)):
                log.lines += data.count(b"\n", position, blank.end())
                position = blank.end()
            elif (stop := self._next_to_read(position)) > position:
                self._output_in_bulk(position, stop)
                position = stop
            else:
                end = data.index(b"\n", position)
                self._one_line(data[position:end])
                position = end + 1
        log.first_at = log.first_at or self._stamp(0)
        log.last_at = self._stamp(data.rfind(b"\n", 0, -1) + 1) or log.last_at
        return self.telling, self.news

    def _stamp(self, start: int) -> datetime | None:
        return stamp_of(self.data, start) if self.chunk.stamped else None

    def _next_to_read(self, position: int) -> int:
        """Where the next line begins that must be read by itself."""
        log, data = self.log, self.data
        if position < self.read_until:
            return position
        if log.read_singly > _FREE_LINES + log.lines // 200 and len(data) - position > _LOOK_BACK:
            return self._skip_flood(position)
        if log.wary or log.open or log.boxed or self.recovery.standing or log.lines < launches.OPENING_LINES:
            return position
        if self.candidate < position:
            self.candidate = self._line_at(self.catalogue.next_candidate(data, position), position)
        if self.candidate == position:
            return position
        complaint = complaints.next_candidate(data, max(position, self.candidate - _LOOK_BACK), self.candidate)
        return self.candidate if complaint < 0 else self._line_at(complaint, position)

    def _skip_flood(self, position: int) -> int:
        """Passes over the messages that keep coming, up to just before another message or the end of the chunk."""
        log = self.log
        flooding = frozenset(name for name, count in log.matched.items() if count >= _FLOODING_MATCHES)
        found = self._line_at(self.catalogue.next_candidate(self.data, position, flooding), position)
        self.read_until = min(found + _LOOK_BACK // 4, len(self.data))
        stop = self._line_at(max(found - _LOOK_BACK // 4, position), position)
        if stop > position:
            log.open.clear()
            log.tracebacks.clear()
            log.boxed = 0
        return stop

    def _line_at(self, offset: int, least: int) -> int:
        """Where the line with this offset begins. The end of the chunk for -1."""
        return len(self.data) if offset < 0 else max(least, self.data.rfind(b"\n", least, offset) + 1)

    def _one_line(self, raw: bytes) -> None:
        log = self.log
        log.lines += 1
        log.read_singly += 1
        if log.read_singly > _FREE_LINES // 2 and log.read_singly % _SAMPLING == 0:
            for name in self.catalogue.stopping_at(raw):
                log.matched[name] = log.matched.get(name, 0) + _SAMPLING
        line = read_line(raw, self.chunk.stamped, past_dates=True)
        log.tagged = log.tagged or line.rank is not None
        in_box = self._follow_box(line)
        is_detail = bool(log.open) and hits.extend(log, line, self.catalogue)
        if is_detail:
            self.news = True
            self.telling.append(log.lines)
        if log.wary:
            tracebacks.follow(log, line)
        matched = self.catalogue.match(line.text)
        if not matched and "%|" in line.text and (glued := _AFTER_BAR.search(line.text)):
            matched = self.catalogue.match(glued[1])
        if not matched and log.tracebacks and self.catalogue.exception and tracebacks.looks_like_exception(log, line):
            matched = self.catalogue.exception, {"error": line.text}
        if not matched or matched[0].role == "harmless":
            self._follow_launches(line)
        if matched and is_detail and matched[0].generic and matched[0].role == "exit":
            return  # The message that it belongs to has said the same.
        if matched and not hits.excused(log, matched[0]):
            self._message(line, *matched)
        elif log.wary and log.hits and tracebacks.extend_message(log, line):
            self.news = True
            self.telling.append(log.lines)
        elif in_box or (log.wary and _is_debris(line.text)):
            if in_box and log.boxed == _BOX_LINES - 1:
                self._remember([raw], log.lines)  # An unfamiliar box: its first line is its headline.
            if in_box and (help_text := complaints.follow_help(log, line, _BOX_LINES - log.boxed)):
                self.recovery.add(help_text, "launch")
        else:
            self._ordinary(line, excused=matched is not None)
            self._remember([raw], log.lines)

    def _follow_launches(self, line: Line) -> None:
        log = self.log
        if log.lines <= launches.OPENING_LINES and not (log.wary or log.launch_ended or log.boxed):
            launches.note_opening(log, line)
        elif self.recovery.may_have_ended and launches.opens_again(log, line):
            self.recovery.launch_again(presumed=True)

    def _message(self, line: Line, signature: Signature, captures: dict[str, str]) -> None:
        log = self.log
        if "traceback" in signature.topics:
            tracebacks.begin(log, line)
        if log.presumed and signature.role == "exit" and "job-status" not in signature.topics:
            launches.withdraw_presumed(log)
        ends_traceback = bool(log.tracebacks) and signature.role != "harmless" and "traceback" not in signature.topics
        origin = tracebacks.end(log, line) if ends_traceback else ""
        hit = hits.record(log, signature, captures, line, origin)
        is_new = hit.line == log.lines
        self.news = self.news or is_new or signature.role != "harmless"
        if signature.role != "harmless":
            severity = severity_of(signature, origin == "uncaught")
            if severity == "ended" or (signature.fatal and signature.cause in LAUNCH_CAUSES):
                log.before_end = log.before_end if log.launch_ended else log.tail[-4:]
                log.launch_ended, log.launcher_gone = True, log.launcher_gone or signature.final
            self.recovery.add(hit, severity, fatal=signature.fatal)
            if is_new:
                self.recovery.forget_dropped()
                self.telling.append(log.lines)
            log.wary = _WARY_LINES
        elif "launch" in signature.topics or "worker-login" in signature.topics:
            self.recovery.launch_again()
        elif "success" in signature.topics or "closing" in signature.topics:
            log.closing, self.news = hits.new_match(log, signature.id, line), True
            if "success" in signature.topics:
                self.recovery.succeed()

    def _ordinary(self, line: Line, excused: bool) -> None:
        log = self.log
        weight = _weight(line.text) if log.wary else _FULL_WEIGHT
        log.wary = max(log.wary - 1, 0)
        self._count_output(1, weight, line.at, line.at)
        activity = activity_of(line.text)
        if excused or (activity != "step" and any(not message.excuses for message in log.open)):
            return  # It belongs to the message before it.
        if activity != "step" and log.complaints and complaints.extend(log, line):
            return
        if activity != "carries-on" and self._complaint(line):
            return
        if self.recovery.standing:
            self.news = self.recovery.see(line, activity) or self.news

    def _complaint(self, line: Line) -> bool:
        """Keeps the line if it is a complaint that the program has not worked on after before."""
        hit = complaints.record(self.log, line) if complaints.is_complaint(line.text) else None
        if hit:
            self.recovery.add(hit, "error")
            self.recovery.forget_dropped()
        return hit is not None

    def _follow_box(self, line: Line) -> bool:
        """Whether the line is inside a help box. Lines that ranks print in the middle of one are not."""
        if line.text == _BOX_RULE:
            self.log.boxed = 0 if self.log.boxed else _BOX_LINES
            return False
        self.log.boxed = max(self.log.boxed - 1, 0)
        return bool(self.log.boxed) and line.app_rank is None and _weight(line.text) < _FULL_WEIGHT

    def _remember(self, lines: list[bytes], first: int) -> None:
        stamped, tail = self.chunk.stamped, self.log.tail
        for number, raw in enumerate(lines, first):
            if (raw.partition(b" ")[2] if stamped else raw).strip():
                tail.append(TailLine(number, raw[:500].decode(errors="ignore")))
        del tail[:-TAIL]

    def _output_in_bulk(self, start: int, stop: int) -> None:
        log, data = self.log, self.data
        count = data.count(b"\n", start, stop)
        ending = data[max(start, stop - _TAIL_WINDOW) : stop - 1].rsplit(b"\n", TAIL)
        if len(ending) <= TAIL and stop - start > _TAIL_WINDOW:
            ending = data[start : stop - 1].rsplit(b"\n", TAIL)
        del ending[:-TAIL]
        log.lines += count
        self._remember(ending, log.lines - len(ending) + 1)
        if not log.tagged:
            log.tagged = read_line(ending[-1][:200], self.chunk.stamped).rank is not None
        last_start = stop - 1 - len(ending[-1])
        first, last = self._stamp(start), self._stamp(last_start)
        self._count_output(count, count * _FULL_WEIGHT, first, last)
        if first and last and count > 1:
            usual = (last - first).total_seconds() / count
            self._find_pauses(start, first, last_start, last, 16 * usual if count > 256 else 0)

    def _count_output(self, count: int, weight: int, first: datetime | None, last: datetime | None) -> None:
        log = self.log
        if first and log.output_at and self.unbroken:
            self._note_pause((first - log.output_at).total_seconds())
        self.unbroken = True
        log.output += count
        log.progress += weight
        log.first_output_at = log.first_output_at or first
        log.heard_at = self._heard_at(last or log.output_at)
        log.output_at = last or log.output_at

    def _heard_at(self, printed_at: datetime | None) -> datetime | None:
        """Lines that are read late are dated by how the node's clock stood to ours when the last one was heard."""
        log, arrived = self.log, self.chunk.at
        if self.chunk.live:
            return arrived
        if not (printed_at and log.heard_at and log.output_at) or log.heard_at == log.output_at:
            return printed_at
        since = printed_at - log.output_at
        return log.heard_at + since if timedelta() <= since <= arrived - log.heard_at else arrived

    def _note_pause(self, seconds: float) -> None:
        if seconds >= _SHORTEST_PAUSE:
            self.log.longest_pause = max(self.log.longest_pause, seconds)

    def _find_pauses(self, low: int, began: datetime, high: int, ended: datetime, least: float) -> None:
        """Bisect between two lines, leaving alone every stretch too short to hold a pause that would be news."""
        seconds = (ended - began).total_seconds()
        if seconds <= max(self.log.longest_pause, least) or seconds < _SHORTEST_PAUSE:
            return
        second = self.data.index(b"\n", low) + 1
        if second >= high:
            self._note_pause(seconds)
            return
        middle = max(second, self.data.rfind(b"\n", low, (low + high) // 2) + 1)
        if moment := self._stamp(middle):
            self._find_pauses(low, began, middle, moment, least)
            self._find_pauses(middle, moment, high, ended, least)


def _is_debris(text: str) -> bool:
    """Part of a traceback, a stack dump or a banner. An indented line is, unless it shows a step."""
    if _DEBRIS.match(text):
        return True
    if not text[:1].isspace() or re.match(r"\s+[\d.]+[\s%/]", text):
        return False
    return (text.startswith("    ") and not text[4:5].isspace()) or activity_of(text) != "step"


def _weight(text: str) -> int:
    return _FULL_WEIGHT if _WORK.search(text) else 1
