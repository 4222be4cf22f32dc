"""Fuzzes one of the parsers in targets.py with atheris (`pip install -e '.[dev,fuzz]'`).

    nice python -m tests.fuzz.run TARGET SECONDS [FOLDER]    # FOLDER keeps the corpus between runs
    python -m tests.fuzz.run TARGET FILE                     # one input again, with its traceback

It goes on after an exception, and prints and saves the first input for each place that raised, as FOLDER/raised-*.
An input that takes a minute or 2 GB ends the run. Add what it finds to test_found.py, in a readable form.
"""

import resource
import sys
import tempfile
import traceback
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["dashboard"]):
    from tests.fuzz.targets import LONGEST_INPUT, TARGETS

_MEMORY = 2 << 30


def fuzz(name, seconds, folder):
    function, seeds = TARGETS[name]
    (corpus := folder / "corpus").mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds()):
        (corpus / f"seed-{number}").write_bytes(seed)

    def try_one(data):
        try:
            function(data)
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            place = next((frame for frame in reversed(frames) if "/dashboard/" in frame.filename), frames[-1])
            saved = folder / f"raised-{Path(place.filename).stem}-{place.lineno}-{type(error).__name__}"
            if not saved.exists():
                saved.write_bytes(data)
                print(f"{saved}: {error!r:.200}", file=sys.stderr)

    resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY, _MEMORY))
    flags = [f"-max_total_time={seconds}", f"-max_len={LONGEST_INPUT}", "-timeout=60", f"-artifact_prefix={folder}/"]
    atheris.Setup([sys.argv[0], str(corpus), *flags, "-verbosity=0", "-print_final_stats=1"], try_one)
    atheris.Fuzz()


def main(name="", what="", folder=None):
    if name not in TARGETS or not what:
        sys.exit(f"{__doc__}\nTargets: {', '.join(TARGETS)}")
    if what.isdecimal():
        fuzz(name, int(what), Path(folder or tempfile.mkdtemp(prefix=f"rankwatch-fuzz-{name}-")))
    else:
        TARGETS[name][0](Path(what).read_bytes())


if __name__ == "__main__":
    main(*sys.argv[1:4])
