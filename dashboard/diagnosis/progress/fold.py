"""Folds what lines say into a log's progress."""

import math
import re
import zlib
from datetime import datetime, timedelta

from dashboard.diagnosis.progress import series
from dashboard.diagnosis.progress.formats import Reading
from dashboard.diagnosis.progress.record import BadLoss, Checkpoint, Counter, ProgressFacts, Quote, RankTimes

MOST_COUNTERS = 12
MOST_TIMED_RANKS = 1024
TIMINGS_KEPT = 5
_MOST_SHAPES = 64
_LONGEST_LINE_SECONDS = 90 * 86400
_TRUST = {"weak": 0, "fair": 1, "firm": 2, "own": 4}

_FIGURES = re.compile(r"[^\s\d]*\d\S*|\W+|\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)\b")
_TIMES = re.compile(r"\d[\d/-]*[T ]?\d\d:\d\d:[\d.,]+|\d+:\d\d:[\d.,]+")
# The patterns of words are for lower-case text. With IGNORECASE they take several times as long.
_HEARTBEAT = re.compile(
    r"heart.?beat|alive|watchdog|\bstill\b|waiting|warn|retry|health|monitor|\bping|\btick|\bidle|\butil|\bpoll"
    r"|timed? ?out|stall|^[we]\d{4} |^\[[we]\d* "
)
_TROUBLE = re.compile(r"warn|wait|retry|timed? ?out|stall|last")
_LONG_PHASE = re.compile(r"(?<![a-z])(?:eval|validat|testing|checkpoint|ckpt|saving|compil|autotun|inductor)")
_OTHER_WORK = re.compile(
    r"(?<![a-z])(?:eval|val(?:id|\b|_)|test(?:ing|\b)|checkpoint|ckpt|sav(?:e|ing)|compil|autotun|inductor|warm.?up"
    r"|generat|sampl(?:e|ing)\b|rollout|predict|infer|upload|download|loading|tokeniz|process(?:ed|ing)|writ(?:e|ing)"
    r"|wrote|export(?:ing|ed)|convert|merging|shuffl|solving)"
)
_PHASE_OVER = re.compile(
    r"\b(?:saved|done|finished|completed?|took|loaded|wrote|written)\b|(?:loss|acc|accuracy|ppl)\W{1,4}\d"
)
_COUNTING = re.compile(r"\d ?(?:/| of ) ?\d+(?![\d/.]| ?[KMGT]i?B)")
_WORDS_AT_STEP = re.compile(r"(?:step|iter|itr|update|batch|epoch)[a-z_]*[^a-z]*\d[^a-z]*([a-z]*)", re.IGNORECASE)


def fold_reading(progress: ProgressFacts, reading: Reading, quote: Quote, *, sampled: bool = False) -> bool:
    """Gives whether a counter advanced. With `sampled`, lines before this one went unread."""
    role, main = reading.format.role, progress.counters.get(progress.main)
    if role in ("step", "other") and (reading.step is not None or reading.epoch is not None):
        return _count(progress, reading, quote, sampled)
    if role == "loss":
        _note_loss(progress, reading, quote, None)
    elif role == "header":
        progress.header = reading.format.id
    elif role == "announce":
        progress.bar_expected = True
    elif role == "resume":
        progress.resumed_from = reading.step
    elif role == "end" and main:
        main.ended = True
    elif role in ("saving", "saved") and main:
        step = main.value if reading.step is None and main.counts_steps else reading.step
        checkpoint = Checkpoint(step, main.position, quote)
        progress.saving, progress.saved = (checkpoint, progress.saved) if role == "saving" else (None, checkpoint)
    return False


def date_frame(progress: ProgressFacts, first: Reading, last: Reading, quote: Quote) -> datetime | None:
    """When the last frame of a long line was drawn. The line's timestamp is that of an early one."""
    if quote.at is None or first.format is not last.format or first.step is None or last.step is None:
        return quote.at
    if counter := progress.counters.get(_key(last, quote.text)):
        counter.held = True
    if first.epoch == last.epoch:
        seconds = (last.elapsed or 0) - (first.elapsed or 0)
    else:
        steps = ((last.epoch or 0) - (first.epoch or 0)) * (last.total or 0) + last.step - first.step
        seconds = steps * (_printed_pace(last) or 0)
    return quote.at + timedelta(seconds=min(max(seconds, 0), _LONGEST_LINE_SECONDS))


def fold_other_line(progress: ProgressFacts, text: str, at: datetime | None) -> None:
    """A line after the last advance is work if it is of a new kind, or tells of more of some other work."""
    shape = zlib.crc32(_FIGURES.sub("", text[:200]).encode())
    wording = zlib.crc32(_TIMES.sub("", text).encode())
    before = progress.shapes.pop(shape, None)
    progress.shapes[shape] = wording
    if len(progress.shapes) > _MOST_SHAPES:
        del progress.shapes[next(iter(progress.shapes))]
    words = text.lower()
    if _HEARTBEAT.search(words):
        progress.repeats += 1
        progress.heartbeats += 1
        progress.in_phase |= bool(_LONG_PHASE.search(words) and not _TROUBLE.search(words))
        return
    if before is None or (before != wording and (_OTHER_WORK.search(words) or _COUNTING.search(text))):
        _note_work(progress, at)
        progress.in_phase = bool(progress.in_phase or _LONG_PHASE.search(words)) and not _PHASE_OVER.search(words)
    else:
        progress.repeats += 1


def _note_work(progress: ProgressFacts, at: datetime | None) -> None:
    progress.worked_at = at or progress.worked_at
    progress.repeats = progress.heartbeats = 0


def _key(reading: Reading, text: str) -> str:
    """Bars are told apart by their totals, and bare counts by the word that follows."""
    one = reading.format
    if one.role == "other" or (one.redrawn and one.trust == "fair"):
        return f"{one.id}/{reading.total or ''}"
    if one.trust == "weak" and reading.loss is None:
        found = _WORDS_AT_STEP.search(text)
        return f"{one.id}/{reading.label}/{found[1][:20] if found else ''}"
    return f"{one.id}/{reading.label}"


def _printed_pace(reading: Reading) -> float | None:
    return 1 / reading.rate if reading.rate else reading.seconds


def _count(progress: ProgressFacts, reading: Reading, quote: Quote, sampled: bool) -> bool:
    value = reading.step if reading.step is not None else reading.epoch or 0.0
    one, key = reading.format, _key(reading, quote.text)
    if one.id == "keras-bar":
        reading.epoch = progress.epoch
    counter = progress.counters.pop(key, None)
    if counter is None:
        trust = one.trust if one.role == "step" else None
        counter = Counter(one.id, trust, value, value, reading.epoch, quote, quote, per_epoch=one.per_epoch or None)
        counter.counts_steps, counter.counts_epochs = reading.step is not None, reading.step is None
        advanced = True
    else:
        advanced = _advance(progress, counter, reading, value, quote, sampled)
    progress.counters[key] = counter
    if len(progress.counters) > MOST_COUNTERS:
        del progress.counters[next(other for other in progress.counters if other != progress.main)]
    progress.bar_expected |= reading.elapsed is not None
    if advanced:
        _take_over(counter, reading, value, quote)
        _note_work(progress, quote.at)
        progress.shapes.clear()
        progress.in_phase = counter.trust is None and not (counter.full or _PHASE_OVER.search(quote.text.lower()))
    if counter.trust is None:
        return advanced
    counter.prints_loss |= reading.loss is not None
    counter.with_loss |= counter.prints_loss
    if advanced:
        _choose_main(progress, key)
        _note_epoch(progress, reading)
    if advanced or (value == counter.value and not progress.bad_loss):
        _note_loss(progress, reading, quote, counter)
    if key == progress.main:
        _note_timings(progress, reading, value, quote)
        if advanced:
            progress.saved, progress.saving = progress.saving or progress.saved, None
            series.extend(progress, counter)
    return advanced


def _advance(
    progress: ProgressFacts, counter: Counter, reading: Reading, value: float, quote: Quote, sampled: bool
) -> bool:
    """Whether the line is news, and not another rank's word on a step that is known."""
    epochs_on = 0
    if counter.counts_steps and reading.epoch is not None and counter.epoch is not None:
        epochs_on = int(reading.epoch) - int(counter.epoch)
    same_printer = reading.rank == counter.printer
    changed = counter.ended or reading.batch != counter.batch
    if epochs_on > 0 and (counter.per_epoch or value <= counter.value):
        if value == counter.value and not (counter.per_epoch or counter.full):
            return False
        work = max((counter.total or counter.value) * epochs_on - counter.value, 0) + value
        counter.per_epoch = True
    elif epochs_on < 0 and not (same_printer and value < counter.value):
        return False
    elif reading.format.per_epoch and not epochs_on and counter.total not in (None, reading.total):
        return False  # Keras draws an evaluation just as it does an epoch.
    elif value > counter.value:
        work = value - counter.value
        counter.per_epoch = False if epochs_on and not counter.per_epoch else counter.per_epoch
    elif value == counter.value or not same_printer or _lags(counter, reading, value):
        return False
    elif counter.full and counter.total == reading.total:
        work, counter.per_epoch = value, True
    else:
        work, changed = 0, changed or counter.trust is not None
        counter.restarts += 1
    if quote.at and counter.last.at:
        gap = (quote.at - counter.last.at).total_seconds()
        if (sampled or counter.held) and work:
            pace = _printed_pace(reading) if counter.held else None
            gap = gap - (work - 1) * pace if pace else gap * min((counter.stride or 1) / work, 1)
        counter.longest_gap = max(counter.longest_gap, gap)
    if value > counter.value and not (sampled and counter.stride):
        counter.stride = 1 if reading.format.redrawn else work
    counter.position += work
    counter.advances += 1
    if changed and counter is progress.counters.get(progress.main, counter):
        progress.comparable_from, progress.usual_pace, progress.slowdown = counter.position, None, None
    return True


def _lags(counter: Counter, reading: Reading, value: float) -> bool:
    """Whether the line may come from a rank that is just behind, where lines do not tell their ranks."""
    return reading.rank is None and not reading.format.redrawn and counter.value - value <= 2 * counter.stride < value


def _take_over(counter: Counter, reading: Reading, value: float, quote: Quote) -> None:
    counter.value, counter.last, counter.ended = value, quote, False
    counter.counts_steps = counter.counts_steps and value.is_integer()
    total = reading.total if reading.step is not None else reading.epochs
    counter.total = total if total and total >= value else None
    counter.epoch, counter.elapsed, counter.batch = reading.epoch, reading.elapsed, reading.batch
    counter.printer = None if reading.rank is None else int(reading.rank)
    counter.printed_pace = _printed_pace(reading) or counter.printed_pace
    counter.held |= reading.format.redrawn and not quote.line


def standing(counter: Counter) -> tuple[bool, int]:
    """How surely it is the job's own progress. Of two counters, the higher one is."""
    trust = _TRUST[counter.trust or "weak"]
    if counter.trust in ("weak", "fair") and counter.with_loss:
        trust = _TRUST["firm"]
    elif counter.trust == "weak" and counter.total and counter.advances > 1:
        trust = _TRUST["fair"]
    proven = trust > 0 or (counter.advances > 1 and not counter.cycles)
    return counter.trust == "own" or (proven and not counter.counts_epochs), trust


def _choose_main(progress: ProgressFacts, key: str) -> None:
    counter, main = progress.counters[key], progress.counters.get(progress.main)
    if counter is main:
        for other in progress.counters.values():
            other.longest_lead, other.lead = max(other.longest_lead, other.lead), 0
        return
    counter.lead += 1
    if main and standing(counter) == standing(main):
        if counter.elapsed is not None and main.elapsed is not None and counter.format == main.format:
            better = counter.elapsed > main.elapsed  # An evaluation's bar lives inside that of the training.
        else:
            more_telling = counter.total is not None and main.total is None and counter.value >= main.value
            better = more_telling or not main.advances or counter.lead > 2 * max(counter.longest_lead, main.stride, 1)
    else:
        never_moved = main is not None and not (main.value or main.advances) and counter.lead > 3
        better = main is None or never_moved or standing(counter) > standing(main)
    if better:
        progress.main, progress.series, progress.timings = key, [], {}
        progress.comparable_from, progress.usual_pace, progress.slowdown = 0, None, None
        progress.saving = progress.saved = None
        if progress.bad_loss:
            progress.bad_loss.position = counter.position


def _note_epoch(progress: ProgressFacts, reading: Reading) -> None:
    if reading.epoch is not None:
        progress.epoch = reading.epoch
        progress.epochs = reading.epochs or progress.epochs
        progress.epochs_from_zero |= reading.epoch < 1


def _note_loss(progress: ProgressFacts, reading: Reading, quote: Quote, counter: Counter | None) -> None:
    main = progress.counters.get(progress.main)
    if reading.loss is None or main is None or (main.prints_loss and counter is not main):
        return
    if counter is None or counter.counts_epochs:
        bars = (bar for bar in progress.counters.values() if bar.trust and bar.elapsed is not None and not bar.full)
        owner = max(bars, key=lambda bar: bar.elapsed or 0, default=main)
        owner.with_loss |= owner.trust != "weak" or owner.advances > 0
    if math.isfinite(reading.loss):
        progress.loss, progress.bad_loss, progress.had_good_loss = reading.loss, None, True
    elif progress.bad_loss:
        progress.bad_loss.last = quote
        progress.bad_loss.count += 1
    else:
        progress.loss, progress.bad_loss = None, BadLoss(quote, quote, main.position)
    if counter is not main and progress.series:
        progress.series[-1].loss = progress.loss


def _note_timings(progress: ProgressFacts, reading: Reading, step: float, quote: Quote) -> None:
    own = reading.seconds if reading.own_seconds is None else reading.own_seconds
    if reading.rank is None or reading.format.redrawn or (own is None and reading.wait_seconds is None):
        return
    times = progress.timings.get(int(reading.rank))
    if times is None and len(progress.timings) < MOST_TIMED_RANKS:
        times = progress.timings[int(reading.rank)] = RankTimes(-1, [], [], quote)
    if times is None or times.step == step:
        return
    times.step, times.last = step, quote
    for kept, seconds in ((times.own, own), (times.wait, reading.wait_seconds)):
        if seconds is not None:
            kept[:] = [*kept[1 - TIMINGS_KEPT :], seconds]
