"""Tells what an ordinary line says about the program that printed it. Not every line is a sign of life."""

import re
import zlib
from functools import lru_cache
from typing import Literal

Activity = Literal["step", "carries-on", "other", "idle"]
"""`step`: work was done. `carries-on`: the program says that it goes on after an error. `idle`: a heartbeat, a
warning, a clean-up or a person's comment, which a dead job's log has too."""

_NUMBER = r"[-+]?\d[\d.]*(?:[ed][-+]?\d+)?"
_STEP = re.compile(
    r"(?:(?<![a-z])(?:(?:time)?step|epoch|iter(?:ation)?|batch|round|episode|sweep|cycle|generation|shard|chunk"
    r"|update|acc(?:uracy)?|residual)s?|loss)(?: index)?\W{0,12}\d"
    r"|\d%\s*\||\d ?(?:it|img|images|samples|tokens?|tok)/s|\ds/it|(?<![\w/.-])\d+ ?/ ?\d+(?![\w/])|^time = \d"
    rf"|^\s*(?:{_NUMBER}[\s,|]+){{2}}{_NUMBER}"
)
_HEARTBEAT = re.compile(
    r"heart.?beat|keep.?alive|\balive\b|\bmonitor|watchdog|liveness|health.?check|\bping\b|\bstill\b|\bwaiting\b"
    r"|\bidle\b|no progress|\bstuck\b|^\W*tick\W*\d*$|^(?:wandb|swanlab|comet \w+):"
)
_COMMENT = re.compile(
    r"(?:^|\s)(?:i(?:'m|'ve| am| have| had| get| got| see| tried| think| ran| was| also| can)|my|me|anyone|any idea"
    r"|thanks?|please|same (?:here|issue|problem|error)|you|we(?:'re|'ve| are| have| see| get))\b"
    r"|\?\s*$|^\s*(?:```|@\w)"
)
_CLEAN_UP = re.compile(
    r"clean|releas|remov|delet|freed|freeing|shut|tear|exit|clos(?:e|ing)\b|closed|stop|terminat|kill|destroy"
    r"|unmount|flush|upload|sync(?:ed|ing)|copying|archiv|epilog|finaliz|finished|\bended|\bdone\b|\bbye\b|^\++ "
)
_NOISE = re.compile(
    r"warn|deprecat|nccl |gpu.{0,12}(?:util|mem|temp)|(?:mem|memory|cpu|disk) (?:usage|used)"
    r"|\b(?:elapsed|real|user|sys|date|wall.?(?:time|clock))\b|\bjob.?id\b|^[^a-z]*$"
)
_CARRIES_ON = re.compile(r"skipp(?:ing|ed)|falling back|fall(?:s|ing)? ?back to|continuing|ignoring|recovered|resuming")
_SMALL_WORDS = re.compile(r" (?:an?|and|are|as|be|by|for|if|in|is|it|not|of|on|or|that|the|this|to|with)(?= )")
_VARYING = re.compile(r"0x[0-9a-f]+|[\W\d_]+")
_WIDTH = 300


def activity_of(text: str) -> Activity:
    return _activity_of(text[:_WIDTH].lower())


@lru_cache(maxsize=256)  # Ranks print the same lines.
def _activity_of(text: str) -> Activity:
    if _HEARTBEAT.search(text) or _COMMENT.search(text):
        return "idle"
    cleans_up = _CLEAN_UP.search(text) is not None
    if _STEP.search(text) and (not cleans_up or "loss" in text or text.lstrip().startswith(("step", "epoch", "iter"))):
        return "step"
    if cleans_up:
        return "idle"
    if _CARRIES_ON.search(text):
        return "carries-on"
    return "idle" if _NOISE.search(text) or _is_prose(text) else "other"


def is_routine(text: str) -> bool:
    """A step or a heartbeat, which a run prints again and again."""
    return activity_of(text) == "step" or _HEARTBEAT.search(text[:_WIDTH].lower()) is not None


def _is_prose(text: str) -> bool:
    """A line out of a paragraph, as in a launcher's help text or a person's report."""
    return text.count(" ") > 4 and len(_SMALL_WORDS.findall(text)) > 1 and not re.search(r"\d\d", text)


def shape_of(text: str) -> int:
    """The same for lines that differ only in their numbers."""
    return zlib.crc32(_VARYING.sub("", text[:_WIDTH])[:40].encode())
