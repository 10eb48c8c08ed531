"""Long work on many images, cached a part at a time so that a killed run keeps what it did."""

import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from secondlook._support.cache import cached
from secondlook._support.progress import progress

Work = Callable[[np.ndarray], np.ndarray]


class Timed(NamedTuple):
    """A result, and the seconds that it took when it was first computed."""

    values: np.ndarray
    seconds: float


def in_parts(work: Work, inputs: np.ndarray, part_size: int, label: str) -> Timed:
    """Apply `work`, which gives one row for each input, to `part_size` inputs at a time."""
    seconds = 0.0
    for start in progress(range(0, max(len(inputs), 1), part_size), label, leave=False):
        part = _one_part(work, inputs[start : start + part_size])
        if start == 0:  # filled in place, so that the whole is in memory only once
            values = np.empty((len(inputs), *part.values.shape[1:]), part.values.dtype)
        values[start : start + part_size] = part.values
        seconds += part.seconds
    return Timed(values, seconds)


@cached
def _one_part(work: Work, inputs: np.ndarray) -> Timed:
    start = time.perf_counter()
    values = work(inputs)
    return Timed(values, time.perf_counter() - start)
