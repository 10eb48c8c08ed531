"""Progress bars with the time left, and work spread over the cores."""

import sys
import warnings
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import cache
from typing import Any, TextIO

from joblib import cpu_count
from tqdm import tqdm

# Libraries that import tqdm.auto ask for widgets, which we do without.
warnings.filterwarnings("ignore", "IProgress not found")


def progress[Item](items: Iterable[Item] | None, label: str, **options: Any) -> tqdm:
    """A bar that appears once the work has taken two seconds."""
    # Nested bars share one line, since Jupyter and log files cannot move the cursor up.
    look = {"file": _watched(), "position": 0, "ncols": 80, "delay": 2, "mininterval": 1}
    return tqdm(items, label, **look, **options)


def parallel_map[Item, Result](
    work: Callable[[Item], Result], items: Sequence[Item], label: str
) -> list[Result]:
    """`work` for each item, in order, on threads: NumPy, SciPy and OpenCV release the GIL."""
    context = copy_context()  # such as whether the cache is bypassed
    with ThreadPoolExecutor(cpu_count()) as pool:
        results = pool.map(lambda item: context.copy().run(work, item), items)
        return list(progress(results, label, total=len(items), leave=False))


def tell(text: str) -> None:
    """Print a line in the terminal, even from a notebook, and leave the page as it is."""
    print(text, file=_terminal(), flush=True)


@cache
def warn(text: str) -> None:
    """Print a line where the bars go, once however often it is called."""
    print(text, file=_watched(), flush=True)


def _watched() -> TextIO:
    """The page if someone runs a notebook by hand, and otherwise the terminal."""
    # Jupyter and Colab offer to answer `input()`. Papermill, with nobody at the page, does not.
    by_hand = _cell_request().get("content", {}).get("allow_stdin")
    return sys.stderr if by_hand else _terminal()


def _terminal() -> TextIO:
    if not _cell_request():
        return sys.stderr
    try:
        # On Linux and macOS a kernel copies even `sys.__stderr__` to the page. This goes past it.
        return open(sys.stderr.fileno(), "w", errors="backslashreplace", closefd=False)
    except OSError:
        return sys.__stderr__ or sys.stderr


def _cell_request() -> dict[str, Any]:
    """The Jupyter message that asked for the running cell; empty outside a notebook."""
    ipython = sys.modules.get("IPython")  # a kernel has imported it, and a script need not
    shell = ipython.get_ipython() if ipython else None
    return getattr(shell, "parent_header", {})
