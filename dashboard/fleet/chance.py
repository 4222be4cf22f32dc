"""How surprising a count is."""

import math

SURPRISING = 0.01
"""What chance would bring about more often than this is not reported."""


def chance_of_at_least(count: int, expected: float) -> float:
    """An upper bound on the Poisson tail, which is tight where the tail is small."""
    if count <= expected:
        return 1
    exactly = math.exp(count * math.log(expected) - expected - math.lgamma(count + 1))
    return min(1, exactly / (1 - expected / (count + 1)))
