"""What a training job prints under `mpirun --tag-output`."""

import functools
import random

DEATH = "exited on signal 11"
_WARNING_EVERY = 500
_WARNINGS = (
    "/opt/python/torch/optim/lr_scheduler.py:224: UserWarning: Detected call of `lr_scheduler.step()` too early.",
    "[WARNING] [stage3.py:2069:step] 1 pytorch allocator cache flushes since last step.",
    "Gradient overflow. Skipping step, loss scaler 0 reducing loss scale to 32768.0",
    "W bfc_allocator.cc:246] Allocator (GPU_0_bfc) ran out of memory trying to allocate 1.19GiB with freed_by_count=0. "
    "The caller indicates that this is not a failure, but may mean that there could be performance gains.",
    "\x1b[33mWARNING\x1b[0m dataloader: shard 17 was slow to open, retrying once",
)
"""None is a fault. One looks like one, and one has colour codes."""
CYCLE = 20_000


@functools.cache
def training_lines(ranks: int) -> list[bytes]:
    """`CYCLE` lines with no timestamps, the same on every run."""
    chance = random.Random(ranks)

    def line(number: int) -> str:
        tag = f"[1,{number % ranks}]"
        if number % _WARNING_EVERY == _WARNING_EVERY - 1:
            return f"{tag}<stderr>:{chance.choice(_WARNINGS)}\n"
        progress = f"epoch {number // 5000} step {number // ranks} loss {chance.uniform(0.5, 3):.4f}"
        speed = f"{chance.uniform(9e3, 12e3):.0f} tokens/s"
        return f"{tag}<stdout>:{progress} lr 3.0e-04 grad_norm {chance.uniform(0, 2):.3f} {speed}\n"

    return [line(number).encode() for number in range(CYCLE)]


def death(rank: int, host: str) -> bytes:
    rule = "-" * 74
    noticed = f"mpirun noticed that process rank {rank} with PID 39 on node {host} {DEATH} (Segmentation fault)."
    return f"{rule}\n{noticed}\n{rule}\n".encode()
