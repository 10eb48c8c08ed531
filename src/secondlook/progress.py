"""Progress bars with the time left, and work spread over the cores."""

import sys
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from joblib import cpu_count
from tqdm import tqdm

Item = TypeVar("Item")
Result = TypeVar("Result")


def progress(items: Iterable[Item] | None, label: str, **options: Any) -> tqdm:
    """A bar that appears once the work has taken two seconds."""
    # The process's own stderr reaches the terminal under papermill; a kernel's sys.stderr does not.
    return tqdm(items, label, file=sys.__stderr__, delay=2, mininterval=1, ncols=100, **options)


def parallel_map(work: Callable[[Item], Result], items: Sequence[Item], label: str) -> list[Result]:
    """`work` for each item, in order, on threads: NumPy, SciPy and OpenCV release the GIL."""
    with ThreadPoolExecutor(cpu_count()) as pool:
        return list(progress(pool.map(work, items), label, total=len(items), leave=False))
