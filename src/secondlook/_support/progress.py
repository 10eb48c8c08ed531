"""Progress bars with the time left, and work spread over the cores."""

import sys
import warnings
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from joblib import cpu_count
from tqdm import tqdm

# Libraries that import tqdm.auto ask for widgets, which we do without.
warnings.filterwarnings("ignore", "IProgress not found")

Item = TypeVar("Item")
Result = TypeVar("Result")


def progress(items: Iterable[Item] | None, label: str, **options: Any) -> tqdm:
    """A bar that appears once the work has taken two seconds."""
    # The process's own stderr reaches the terminal under papermill; a kernel's sys.stderr does not.
    # Nested bars share one line, since Jupyter and log files cannot move the cursor up.
    look = {"file": sys.__stderr__, "position": 0, "ncols": 80, "delay": 2, "mininterval": 1}
    return tqdm(items, label, **look, **options)


def parallel_map(work: Callable[[Item], Result], items: Sequence[Item], label: str) -> list[Result]:
    """`work` for each item, in order, on threads: NumPy, SciPy and OpenCV release the GIL."""
    with ThreadPoolExecutor(cpu_count()) as pool:
        return list(progress(pool.map(work, items), label, total=len(items), leave=False))
