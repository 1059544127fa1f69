"""The one rule by which both sides are timed."""

import time
from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")

MOST_RUNS = 15


def best_time(
    work: Callable[[], Result], enough: float = 0.5, least_runs: int = 1
) -> tuple[float, Result]:
    """Repeats short work, and gives its least time and its last result."""
    times: list[float] = []
    while len(times) < least_runs or (sum(times) < enough and len(times) < MOST_RUNS):
        result = None  # two results at once would double the peak memory
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result
