"""Tells what a person wrote from what a program printed, so that a guess in a report is never taken for evidence."""

import re

_BANNER = re.compile(r"(?:\S+Z )?\s*-{60,}\s*$")
_PRINTED = re.compile(
    r"^\s*(?:\[?\d{4}-\d\d-\d\d[T ]\d\d:|\[(?:\d+,)?\d+\]|\[rank\d+\]|\[\S{1,300}[:/]\S{1,300}\]|[-=]{60,}\s*$"
    r"|Traceback \(most recent|File \"|Warning: Permanently added|\+ POD_NAME=|Host key verification failed"
    r"|(?:ssh|bash|sh|mpirun|prterun|[\w.]{0,60}(?:Error|Exception)): "
    r"|(?:mpirun|prterun|mpiexec)\S* (?:noticed|detected)"
    r"|\S{1,300}: Permission denied|\S{1,300} \[\d+\] .{0,200}NCCL (?:INFO|WARN)|=   BAD TERMINATION"
    r"|(?:(?:Hi|Hello)\W+)?(?:I am|I'm|[Mm]y rank is|from) (?:rank |process )?\d)"
)
_PERSONAL = re.compile(
    r"(?<![\w/:.\[-])(?:I(?= [a-z]+\b(?!/))|I['’](?:m|ve|d)|[Ww]e|[Oo]ur|[Mm]y|[Aa]ny(?:one| ideas?)"
    r"|[Tt]hanks?|Hi|[Hh]ere['’]s|Here (?:is|are)|[Pp]lease help|[Cc]an you)(?![\w/:=-])"
)
_HEADING = re.compile(r"#{1,4} [A-Z][A-Za-z ,'?/-]*$|\*\*[^*].*\*\*:?$|</?(?:details|summary)\b")
_LEAD_IN = re.compile(r"[A-Za-z][\w ,'’`().-]{0,200}:$")
_SUBJECT = re.compile(r"\b(?:logs?|output|pods?|events?|node|says|shows|manifest|launcher|yaml|dmesg)\b", re.IGNORECASE)
_SENTENCE = re.compile(r"(?:[-*] )?[A-Z][a-z']*(?:,? [\w'’`()-]+){4,}")


def is_printed(line: str) -> bool:
    """It has the marks of a job's output."""
    return _PRINTED.match(line) is not None


def is_personal(line: str) -> bool:
    line = line.strip()
    return len(line) < 2000 and not is_printed(line) and _PERSONAL.search(line) is not None


def _is_written(line: str) -> bool:
    line = line.strip()
    lead_in = _LEAD_IN.match(line) and _SUBJECT.search(line)
    return is_personal(line) or (not is_printed(line) and bool(_HEADING.match(line) or lead_in or line.endswith("?")))


def is_prose(text: str) -> bool:
    """A whole file of it, such as a README or a question with nothing attached."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    if not lines or any(map(is_printed, lines)):
        return False
    written = sum(is_personal(line) or bool(_HEADING.match(line)) for line in lines)
    sentences = sum(_is_written(line) or bool(_SENTENCE.match(line)) for line in lines)
    return written > 0 and sentences > 0.6 * len(lines)


def without_prose(lines: list[str]) -> list[str]:
    """Drops a person's paragraphs, and their lines at either end. mpirun's own prose, between its rules, stays."""
    kept: list[str] = []
    in_banner = in_prose = False
    for number, line in enumerate(lines):
        in_banner ^= _BANNER.match(line) is not None
        if in_banner or not line.strip() or is_printed(line):
            in_prose = False
        elif in_prose:
            in_prose = not lines[number - 1].rstrip().endswith(":") and not line.startswith((" ", "\t"))
            in_prose = in_prose and (_is_written(line) or not lines[number - 1].rstrip().endswith(("?", ".", "*")))
        elif not kept or not lines[number - 1].strip():
            in_prose = _is_written(line) and not line.startswith((" ", "\t"))
        if not in_prose and (kept or line.strip()):
            kept.append(line)
    while kept and not in_banner and (not kept[-1].strip() or is_personal(kept[-1])):
        kept.pop()
    return kept
