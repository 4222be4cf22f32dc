"""The parser, on output that a job could forge."""

import msgspec
from hypothesis import given
from hypothesis import strategies as st

from dashboard.model.samples import ProbeSample
from dashboard.sources.probe.parse import MAX_RANKS, parse_output
from tests.support.container import BLANK


def output(*processes, tail=""):
    """Each process is its pid, rank, name, parent and two states."""
    lines = ["rankwatch-probe 1", "memory kills 1"]
    for pid, rank, name, _, _ in processes:
        lines += [f"rank {pid} PMI_RANK={rank}", f"name {pid} {name}"]
    for reading in (0, 1):
        lines.append(f"clock {10 + 2 * reading}.00")
        for pid, _, _, parent, states in processes:
            lines.append(f"process {pid} {states[reading]} {parent} {50 * reading} 0 1024 3 do_wait")
    return "\n".join([*lines, "complete", tail]).encode()


def test_cpu_is_summed_over_a_ranks_processes_and_the_time_between_readings():
    (rank,) = parse_output(output((5, 0, "python", 1, "SS"), (6, 0, "python", 5, "SR")), BLANK).ranks
    assert (rank.pid, rank.cpu_cores, rank.processes) == (5, 0.5, 2)


def test_a_stopped_helper_speaks_for_its_rank_and_a_stopped_wrapper_does_not():
    family = [(4, 0, "bash", 1, "TT"), (5, 0, "python", 4, "SS"), (6, 0, "python", 5, "TT")]
    assert parse_output(output(*family), BLANK).ranks[0].pid == 6
    assert parse_output(output(*family[:2]), BLANK).ranks[0].states == "SS"


def test_a_zombie_is_no_rank_and_a_shell_alone_is_marked():
    ranks = parse_output(output((5, 0, "python", 1, "SZ"), (6, 1, "sh", 1, "SS")), BLANK).ranks
    assert [(entry.rank, entry.wrapper) for entry in ranks] == [(1, True)]


def test_output_that_is_cut_short_gives_the_counter_but_no_ranks():
    sample = parse_output(output((5, 0, "python", 1, "SS")).partition(b"complete")[0], BLANK)
    assert (sample.problem, sample.memory.oom_kills, sample.ranks) == ("the script was cut short", 1, [])


def test_a_time_out_in_the_optional_tools_loses_nothing_else():
    late = msgspec.structs.replace(BLANK, problem="it gave no answer in 25 s")
    sample = parse_output(output((5, 0, "python", 1, "SS"), tail="gpu 0, 9"), late)
    assert (sample.problem, len(sample.ranks), sample.gpus) == ("", 1, [])


def test_stacks_keep_only_the_main_thread_and_lose_secrets_and_terminal_codes():
    tail = (
        'stack 5 Thread 9 (idle): "loader"\nstack 5 other (a.py:1)\nstack 5 Thread 5 (idle): "MainThread"\n'
        "stack 5 \x1b[31mfetch (https://ann:hunter2@example.org/a.py:2)\n"
    )
    (stack,) = parse_output(output((5, 0, "python", 1, "SS"), tail=tail), BLANK).stacks
    (frame,) = stack.frames
    assert frame.startswith("fetch (https://")
    assert "hunter2" not in frame


def test_ranks_past_the_bound_count_as_unread():
    sample = parse_output(output(*((pid, pid, "a", 1, "SS") for pid in range(2, MAX_RANKS + 12))), BLANK)
    assert (len(sample.ranks), sample.unread) == (MAX_RANKS, 10)


WORDS = st.sampled_from(
    [*output((5, 0, "python", 1, "RR")).split(), b"stack", b"Thread", b"gpu", b"9" * 19, b"-1", b"\xff", "٣".encode()]
)
LINES = st.one_of(
    st.sampled_from(output((5, 0, "python", 1, "RR")).splitlines()),
    st.lists(WORDS, max_size=9).map(b" ".join),
    st.binary(max_size=40),
)


@given(st.lists(LINES, max_size=40))
def test_any_output_gives_a_sample_that_survives_the_store(lines):
    sample = parse_output(b"\n".join([b"rankwatch-probe 1", *lines, b""]), BLANK)
    assert msgspec.json.decode(msgspec.json.encode(sample), type=ProbeSample) == sample
